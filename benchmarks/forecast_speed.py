"""`forecast` against scikit-learn's `learning_curve`, on MNIST."""

from argparse import Namespace
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, learning_curve

import curvecast as cc
from benchmarks.timing import peak_memory, print_table, timed

FOLDS = KFold(5, shuffle=True, random_state=0)


def even_against_odd(data: Path) -> tuple[np.ndarray, np.ndarray]:
    archive = np.load(data / "mnist.npz")
    X = archive["X"].astype(float)
    X -= X.mean(axis=0)
    X /= np.linalg.norm(X) / np.sqrt(len(X))
    return X, 1.0 - 2 * (archive["y"] % 2)


def run(options: Namespace) -> None:
    if options.data is None:
        print("\nThe forecast's speed needs --data.")
        return
    X, y = even_against_odd(options.data)
    sizes = np.geomspace(100, 0.8 * len(X), 20).astype(int)

    def ours() -> cc.Curve:
        return cc.forecast(X, y, sizes, task="regression", lam=0.1, method="spectral")

    def theirs() -> np.ndarray:
        scoring = "neg_mean_squared_error"
        return learning_curve(
            Ridge(alpha=0.1), X, y, train_sizes=sizes, cv=FOLDS, scoring=scoring, shuffle=True
        )[2]

    their_seconds, _ = timed(theirs)
    seconds, curve = timed(ours, repeats=3)
    peak = peak_memory(ours)
    large = sizes >= 1000
    real = cc.measure(X, y, sizes[large], task="regression", lam=0.1, trials=10)
    gap = np.abs(curve.test_error[large] / real.test_error - 1).max()
    print_table(
        f"Ridge on MNIST, {len(X):,} × {X.shape[1]}, 20 sizes",
        ["Method", "curvecast", "learning_curve", "Ratio", "Gap from n = 1000", "Memory over X"],
        [
            [
                "spectral",
                f"{seconds:.2f} s",
                f"{their_seconds:.1f} s",
                f"{their_seconds / seconds:.1f}×",
                f"{gap:.1%}",
                f"{peak / X.nbytes:.2f}",
            ]
        ],
    )
