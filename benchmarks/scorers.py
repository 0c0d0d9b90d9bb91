"""For every scorer that scikit-learn names: is `curve.estimator`, really trained, in the band?"""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import get_scorer, get_scorer_names

import curvecast as cc
from benchmarks.corpus.sets import DataSet, corpus
from benchmarks.timing import print_table

PILOT = 300
SIZES = (200, 10 * PILOT)
_FITS = (12, 3)
_TEST_ROWS = 1500
_MOST_COLUMNS = 300
_TURNS = 3
"""Softmax is slow, so each set of many classes gets every third scorer."""


def run(options: Namespace) -> None:
    if options.data is None:
        return
    table = outcomes(corpus(options.data), pilot=2)  # The bands were set on 0 and 1.
    covered = table.pivot_table("is_covered", "scoring", "n")
    counts = table[table.n == SIZES[0]].groupby("scoring").size()
    rows = [[name, counts[name], *map("{:.0%}".format, row)] for name, row in covered.iterrows()]
    rows.append(["All", counts.sum(), *map("{:.0%}".format, table.groupby("n").is_covered.mean())])
    header = ["Scorer", "Pilots", *(f"In the band at {n:,}" for n in SIZES)]
    print_table(f"From {PILOT} labels", header, rows)


def outcomes(data_sets: list[DataSet], pilot: int) -> pd.DataFrame:
    chosen = [each for each in data_sets if each.load().X.shape[1] <= _MOST_COLUMNS]
    chosen.sort(key=lambda each: each.task != "many")
    names = get_scorer_names()
    tasks = (
        delayed(_of_set)(
            each, pilot, names[place % _TURNS :: _TURNS] if each.task == "many" else names
        )
        for place, each in enumerate(chosen)
    )
    table = pd.DataFrame([row for rows in Parallel(2)(tasks) for row in rows])
    return table.assign(is_covered=table.real.between(table.low - 1e-9, table.high + 1e-9))


def _of_set(data_set: DataSet, pilot: int, names: list[str]) -> list[dict[str, Any]]:
    X, y, _ = data_set.load()
    is_regression = data_set.task == "regression"
    y = y.astype(float) if is_regression else np.unique(y, return_inverse=True)[1]
    if data_set.task == "two" and y.mean() > 0.5:
        y = 1 - y
    fitted: dict[tuple[str, int], list[Any]] = {}
    rows = []
    with warnings.catch_warnings(action="ignore"):
        for name in names:
            found = _of_scorer(X.astype(float), y, is_regression, pilot, name, fitted)
            rows += [{"set": data_set.name, **each} for each in found]
    return rows


def _of_scorer(
    X: np.ndarray, y: np.ndarray, is_regression: bool, pilot: int, name: str, fitted: dict
) -> Iterator[dict[str, Any]]:
    """Nothing where curvecast refuses the scorer, or where the scorer refuses real predictions."""
    rows = slice(pilot * PILOT, (pilot + 1) * PILOT)
    task = "regression" if is_regression else "classification"
    try:
        curve = cc.forecast(X[rows], y[rows], SIZES, scoring=name, task=task)
    except cc.InputError:
        return
    pool = len(y) - _TEST_ROWS if len(y) < 8000 else len(y) - 3 * _TEST_ROWS
    for place, (n, fits) in enumerate(zip(SIZES, _FITS, strict=True)):
        if not curve.converged[place]:
            continue
        key = (repr(curve.estimator(n)), n)
        try:
            if key not in fitted:
                draws = (np.random.default_rng(k).permutation(pool)[:n] for k in range(fits))
                fitted[key] = [curve.estimator(n).fit(X[each], y[each]) for each in draws]
            real = np.mean([get_scorer(name)(model, X[pool:], y[pool:]) for model in fitted[key]])
        except ValueError:
            continue
        band = {"low": curve.score_low[place], "high": curve.score_high[place]}
        yield {"scoring": name, "n": n, "forecast": curve.score[place], "real": real, **band}
