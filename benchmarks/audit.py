"""The audit's false alarms on honest data, and its share of a forecast's time."""

import time
import warnings
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import curvecast as cc
from benchmarks.corpus.sets import corpus
from benchmarks.timing import print_table, timed
from curvecast.forecasting.auditing import audit_of
from curvecast.forecasting.options import DEFAULTS

_PILOTS = (300, 1000, 3000)
_RAW_TARGETS = {
    "adult.data": None,
    "diamonds.csv": "price",
    "hour.csv": "cnt",
    "housing.csv": "median_house_value",
    "winequality-white.csv": "quality",
}


def run(options: Namespace) -> None:
    with warnings.catch_warnings(action="ignore"):
        print_table("The audit's time", ["Frame", "Audit", "Forecast", "Share"], _costs())
        if options.data:
            header = ["Data", "Rows", "Finding", "Acts", "Columns"]
            print_table("Findings, but for units and rare classes", header, _findings(options.data))


def _costs() -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    for rows, columns, repeats in ((1000, 50, 7), (100_000, 200, 1)):
        X = pd.DataFrame(rng.standard_normal((rows, columns)) * rng.lognormal(0, 2, columns))
        field = (X / X.std()) @ rng.standard_normal(columns) / columns**0.5 + rng.normal(size=rows)
        for task, y in (("two classes", field > 0), ("regression", field)):
            cc.forecast(X[:200], y[:200])  # The imports.
            audit, _ = timed(lambda: audit_of(X, y, DEFAULTS), repeats, time.process_time)  # noqa: B023
            whole, _ = timed(lambda: cc.forecast(X, y), repeats, time.process_time)  # noqa: B023
            name = f"{rows:,} × {columns}, {task}"
            yield [name, f"{audit:.3f} s", f"{whole:.2f} s", f"{audit / whole:.0%}"]


def _findings(folder: Path) -> Iterator[list[Any]]:
    for name, X, y, task in _tables(folder):
        for rows in _PILOTS:
            for each in cc.Forecaster(X[:rows], y[:rows], task=task).study.audit.findings:
                if each.kind != "units":
                    yield [name, rows, each.kind, each.acts, ", ".join(each.columns[:6])]


def _tables(folder: Path) -> Iterator[tuple[str, pd.DataFrame, np.ndarray, str]]:
    for data_set in corpus(folder):
        X, y, _ = data_set.load()
        task = "regression" if data_set.task == "regression" else "classification"
        yield data_set.name, pd.DataFrame(X).add_prefix("x"), y, task
    for name, target in _RAW_TARGETS.items():
        rows = cc.read(folder / "raw" / name, target=target)
        task = "regression" if target else "classification"
        yield f"{name}, first rows", rows.X, rows.y, task
        order = np.random.default_rng(0).permutation(len(rows.y))
        yield f"{name}, random rows", rows.X.iloc[order], rows.y[order], task
