"""`forecast` against scikit-learn's `learning_curve`, on MNIST."""

import warnings
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg.blas import dsyrk
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, learning_curve

import curvecast as cc
from benchmarks.timing import print_table, timed

FOLDS = KFold(5, shuffle=True, random_state=0)


def even_against_odd(data: Path, rows: int = 70_000) -> tuple[np.ndarray, np.ndarray]:
    archive = np.load(data / "mnist.npz")
    X = archive["X"][:rows].astype(float)
    X -= X.mean(axis=0)
    X /= np.linalg.norm(X) / np.sqrt(len(X))
    return X, 1.0 - 2 * (archive["y"][:rows] % 2)


def trained(model: Any, X: np.ndarray, y: np.ndarray, sizes: np.ndarray) -> tuple[float, Any]:
    """The seconds that `learning_curve` takes, and its test errors."""
    is_ridge = isinstance(model, Ridge)
    scoring = "neg_mean_squared_error" if is_ridge else "accuracy"
    options = {"cv": FOLDS, "scoring": scoring, "shuffle": True, "random_state": 0}
    seconds, found = timed(partial(learning_curve, model, X, y, train_sizes=sizes, **options))
    return seconds, (0 if is_ridge else 1) - found[2].mean(axis=1)


def gap(errors: np.ndarray, truth: np.ndarray, sizes: np.ndarray) -> str:
    """Five folds are too noisy a truth at the small sizes."""
    return f"{np.abs(errors / truth - 1)[sizes >= 1000].max():.1%}"


def rows_for(X: np.ndarray, cases: list[tuple[str, Any, float, str]]) -> list[list[str]]:
    floor, _ = timed(partial(dsyrk, 1.0, X.T), repeats=3)
    return [
        [
            name,
            f"{ours:.1f} s",
            f"{theirs:.1f} s",
            f"{theirs / ours:.1f}×",
            miss,
            f"{ours / floor:.1f}",
        ]
        for name, ours, theirs, miss in cases
    ]


def ridge(data: Path) -> list[list[str]]:
    X, y = even_against_odd(data)
    sizes, cases = np.geomspace(100, 0.8 * len(X), 20).astype(int), []
    forecast = partial(cc.forecast, X, y, sizes, task="regression")
    theirs, truth = trained(Ridge(alpha=0.1), X, y, sizes)
    for method in ("rowwise", "spectral"):
        ours, curve = timed(partial(forecast, lam=0.1, method=method), repeats=3)
        cases.append((f"Ridge, {method}", ours, theirs, gap(curve.test_error, truth, sizes)))
    grid = np.array([trained(Ridge(lam), X, y, sizes) for lam in np.geomspace(1e-3, 10, 20)], "O")
    theirs, truth = grid[:, 0].sum(), np.min(grid[:, 1].tolist(), axis=0)
    for method in ("rowwise", "spectral"):
        ours, curve = timed(partial(forecast, method=method), repeats=3)
        name = f"Ridge, {method}, best lam against 20"
        cases.append((name, ours, theirs, gap(curve.test_error, truth, sizes)))
    return rows_for(X, cases)


def logistic(data: Path) -> list[list[str]]:
    X, y = even_against_odd(data, 20_000)
    sizes, lam = np.geomspace(30, 16_000, 10).astype(int), 0.003
    ours, curve = timed(partial(cc.forecast, X, y, sizes, lam=lam), repeats=3)
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        tight, truth = trained(LogisticRegression(C=1 / lam, tol=1e-6, max_iter=10**5), X, y, sizes)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        loose, rough = trained(LogisticRegression(C=1 / lam), X, y, sizes)
    own_error = f"its own: {gap(rough, truth, sizes)}"
    return rows_for(
        X,
        [
            ("Logistic, tol=1e-6", ours, tight, gap(curve.test_error, truth, sizes)),
            ("Logistic, scikit-learn's defaults", ours, loose, own_error),
        ],
    )


def run(options: Namespace) -> None:
    if options.data is None:
        print("\nThe forecast's speed needs --data.")
        return
    print_table(
        "A forecast against training",
        ["Work", "curvecast", "learning_curve", "Ratio", "Gap from n = 1000", "Over one XᵀX"],
        (row for part in (logistic, ridge) for row in part(options.data)),
    )
