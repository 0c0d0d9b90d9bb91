"""How a forecast's time and memory grow with the rows and with the columns."""

from argparse import Namespace
from functools import partial

import numpy as np

import curvecast as cc
from benchmarks.timing import peak_memory, print_table, timed

SHAPES = [(20_000, 300), (200_000, 300), (20_000, 3000)]
WORKS = {
    "Ridge, spectral": {"method": "spectral"},
    "Ridge, rowwise": {"method": "rowwise"},
    "Logistic": {"loss": "logistic"},
}


def measured(rows: int, columns: int, options: dict[str, str]) -> str:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, columns)) / np.sqrt(np.arange(1, columns + 1))
    y = X @ rng.standard_normal(columns) + rng.standard_normal(rows)
    sizes = np.geomspace(rows / 100, 0.8 * rows, 5).astype(int)
    work = partial(cc.forecast, X, y > 0 if "loss" in options else y, sizes, lam=1.0, **options)
    return f"{timed(work)[0]:.1f} s, {peak_memory(work) / X.nbytes:.2f} X"


def run(options: Namespace) -> None:
    measured(2000, 10, WORKS["Logistic"])  # The imports are not timed.
    print_table(
        "Time, and extra memory over that of X",
        ["Work", *(f"{rows:,} × {columns:,}" for rows, columns in SHAPES)],
        ([name, *(measured(*shape, work) for shape in SHAPES)] for name, work in WORKS.items()),
    )
