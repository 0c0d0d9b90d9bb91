"""Sizes inside 4000 rows, against training on subsamples of the same rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import curvecast as cc
from benchmarks.accuracy.tasks import TASKS
from benchmarks.accuracy.truth import trained
from benchmarks.timing import print_table

_ROWS, _SIZES = 4000, (100, 300, 1000, 3000)
_OUTLIERS = ("diamonds", "california_housing")


def run(folder: Path) -> None:
    table, gaps, allowed = [], [], []
    for name, X, y, lam, options in _cases(folder):
        curve = cc.forecast(X, y, _SIZES, lam=lam, **options)
        error, noise, _ = np.array([trained(X, y, n, lam, **options) for n in _SIZES]).T
        gaps.append(curve.test_error / error - 1)
        allowed.append(0.1 + 2 * noise / error)
        cells = (f"{gap:+.1%} ± {se:.1%}" for gap, se in zip(gaps[-1], noise / error, strict=True))
        table.append([name, *cells])
    print_table("Inside 4000 rows: forecast/trained − 1", ["task", *map(str, _SIZES)], table)
    beyond = int(np.sum(~(np.abs(gaps) <= allowed)))
    print(f"Mean deviation {np.abs(gaps).mean():.1%}; {beyond} points past 10% + 2 s.e.\n")


def _cases(folder: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray, float, dict[str, str]]]:
    for task in TASKS:
        X, y = (part[:_ROWS] for part in task.load(folder))
        yield task.name, X, y, 0.03, task.options
        if task.name in _OUTLIERS:
            standard = (X - X.mean(axis=0)) / X.std(axis=0)
            yield f"{task.name}, standardised, lam=0.01", standard, y, 0.01, task.options
