"""A softmax forecast against scikit-learn's `learning_curve`: one thread's CPU time."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import curvecast as cc
from benchmarks import everyday
from benchmarks.forecast_speed import against, cpu_timed, trained
from benchmarks.timing import print_table

_LAM = 0.03
_DATA = (("mnist", 1000), ("mnist", 5000), ("banking77_minilm", 1000), ("banking77_minilm", 3000))


def rows(folder: Path) -> Iterator[list[str]]:
    for name, count in _DATA:
        X, y = everyday.load(folder, name, count)
        sizes = np.geomspace(count / 10, 0.79 * count, 8).astype(int)
        forecast = partial(cc.forecast, X, y, task="classification", loss="logistic")
        seconds, truth = trained(LogisticRegression(C=1 / _LAM), X, y, sizes)
        _, cells = against(seconds, truth, partial(forecast, sizes, lam=_LAM))
        shape = f"{name}, {count:,} × {X.shape[1]:,}"
        yield [shape, str(len(np.unique(y))), *cells, f"{cpu_timed(forecast)[0]:.1f} s"]


def run(options: Namespace) -> None:
    if options.data is None:
        print("\nSoftmax's speed needs --data.")
        return
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        print_table(
            "Softmax: 8 sizes at one lam, and then all defaults",
            ["Data", "Classes", "curvecast", "learning_curve", "Ratio", "Gap", "All defaults"],
            rows(options.data),
        )
