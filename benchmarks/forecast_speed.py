"""`forecast` against scikit-learn's `learning_curve` as people call it: one thread's CPU time."""

import time
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer_names
from sklearn.model_selection import learning_curve
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import curvecast as cc
from benchmarks import everyday
from benchmarks.timing import peak_memory, print_table, timed

_LAM = 0.03
_MOST_KERNEL_ROWS = 20_000
_SEVEN_C = np.geomspace(0.1, 1000, 7)
cpu_timed = partial(timed, clock=time.process_time)


def trained(
    model: Any, X: np.ndarray, y: np.ndarray, sizes: np.ndarray, scoring: str | None = None
) -> tuple[float, Any]:
    """The seconds that `learning_curve` takes, and its test errors."""
    is_ridge = isinstance(model, Ridge)
    scoring = "neg_mean_squared_error" if is_ridge else scoring
    seconds, found = cpu_timed(
        partial(learning_curve, model, X, y, train_sizes=sizes, scoring=scoring)
    )
    return seconds, (0 if is_ridge else 1) - found[2].mean(axis=1)


def against(theirs: float, truth: np.ndarray, forecast: Any) -> tuple[float, list[str]]:
    """The ratio, and its cells. Five folds are too noisy a truth at the small sizes."""
    ours, curve = cpu_timed(forecast, repeats=3)
    gap = np.mean((curve.test_error / truth - 1)[-3:])
    return theirs / ours, [
        f"{ours:.2f} s",
        f"{theirs:.1f} s",
        f"{theirs / ours:.1f}×",
        f"{gap:+.0%}",
    ]


def two_classes(folder: Path) -> Iterator[list[str]]:
    ratios = []
    for name, (X, y) in everyday.two_class_shapes(folder):
        sizes = _eight_sizes(len(X))
        forecast = partial(cc.forecast, X, y, sizes)
        seconds, truth = trained(LogisticRegression(C=1 / _LAM), X, y, sizes)
        one, one_cells = against(seconds, truth, partial(forecast, lam=_LAM))
        grid = [trained(LogisticRegression(C=C), X, y, sizes) for C in _SEVEN_C]
        seconds, truths = zip(*grid, strict=True)
        best, best_cells = against(sum(seconds), np.min(truths, axis=0), forecast)
        ratios.append([one, best])
        yield [f"{name}, {len(X):,} × {X.shape[1]:,}", *one_cells, *best_cells]
    one, best = gmean(ratios)
    yield ["Geometric mean", "", "", f"{one:.1f}×", "", "", "", f"{best:.1f}×", ""]


def ridge(folder: Path) -> Iterator[list[str]]:
    for name in ("mnist", "fashion_mnist"):
        X, y = everyday.even_against_odd(folder, name, 70_000)
        sizes = np.geomspace(100, 0.8 * len(X), 20).astype(int)
        seconds, truth = trained(Ridge(alpha=0.1), X, y, sizes)
        for method in ("rowwise", "spectral"):
            forecast = partial(cc.forecast, X, y, sizes, task="regression", lam=0.1, method=method)
            yield [f"{name}, {method}", *against(seconds, truth, forecast)[1]]


def other_learners() -> Iterator[list[str]]:
    """With the memory, and the growth of both at ten times the rows."""
    hinge = {"kernel": "rbf", "loss": "hinge", "lam": 1.0}
    cases: list[tuple[str, int, int, Any, dict[str, Any]]] = [
        ("Precision", 2000, 28, LogisticRegression(), {"scoring": "precision", "lam": 1.0}),
        ("An RBF kernel with the hinge", 4000, 10, SVC(), hinge),
        ("Boosting", 1000, 10, HistGradientBoostingClassifier(), {"estimator": "boosting"}),
    ]
    for name, rows, columns, model, options in cases:
        X, y = everyday.gaussian(rows, columns)
        forecast = partial(cc.forecast, X, y, _eight_sizes(rows), **options)
        seconds, truth = trained(model, X, y, _eight_sizes(rows), options.get("scoring"))
        cells = against(seconds, truth, forecast)[1]
        ours, memory = cpu_timed(forecast)[0], peak_memory(forecast)
        more = _MOST_KERNEL_ROWS if "kernel" in options else 10 * rows
        larger = partial(
            cc.forecast, *everyday.gaussian(more, columns), _eight_sizes(more), **options
        )
        growth = f"{cpu_timed(larger)[0] / ours:.1f}×, {peak_memory(larger) / memory:.1f}×"
        yield [
            f"{name}, {rows:,} × {columns}",
            *cells,
            f"{memory / 1e9:.2f} GB",
            f"{more:,}: {growth}",
        ]


def scorers() -> Iterator[list[str]]:
    X, y = everyday.gaussian(2000, 28)
    seconds = {}
    for name in ["accuracy", *get_scorer_names()]:
        with suppress(cc.InputError):
            forecast = partial(cc.forecast, X, y, _eight_sizes(len(X)), scoring=name, lam=1.0)
            seconds[name] = cpu_timed(forecast, repeats=3)[0]
    times = pd.Series(seconds) / seconds["accuracy"]
    slow = ", ".join(f"{name} {ratio:.1f}×" for name, ratio in times[times > 2].items())
    yield [str(len(times)), f"{times.median():.1f}×", slow]


def _eight_sizes(rows: int) -> np.ndarray:
    return np.geomspace(max(rows / 50, 100), 0.79 * rows, 8).astype(int)


def run(options: Namespace) -> None:
    if options.data is None:
        print("\nThe forecast's speed needs --data.")
        return
    columns = ["curvecast", "learning_curve", "Ratio", "Gap"]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        print_table(
            "Two classes, 8 sizes: one lam, and then the best against seven values of C",
            ["Data", *columns, *columns],
            two_classes(options.data),
        )
        more = ["Memory", "Time and memory with more rows"]
        print_table("Other learners, 8 sizes", ["Work", *columns, *more], other_learners())
        header = ["Scorers", "Median time over the error rate's", "Over twice"]
        print_table("Named scorers, 2,000 × 28", header, scorers())
        print_table("Ridge, 70,000 × 784, 20 sizes", ["Data", *columns], ridge(options.data))
