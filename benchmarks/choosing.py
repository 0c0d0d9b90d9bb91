"""`next_rows` against random rows and scikit-activeml's margin sampling, by real training."""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.linear_model import LogisticRegression, Ridge
from threadpoolctl import threadpool_limits

import curvecast as cc
from benchmarks.corpus.sets import DataSet, corpus
from benchmarks.decisions import over
from benchmarks.timing import print_table, timed

_RUNS = range(3)
_BATCHES = 4
_PILOT, _TOTAL = 300, 1000
_SMALL_PILOT, _SMALL_TOTAL = 40, 200
_RANDOM_DRAWS = 3
_WORTHS = np.array([0.5, 1, 2, 4, 8])
"""Random labels for each chosen one, at which the random curve is measured."""
_MOST_TEST_ROWS = 4000
_MOST_POOL_ROWS = 10_000


class Task(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    test: tuple[np.ndarray, np.ndarray]
    name: str

    def error(self, model: Any, rows: np.ndarray) -> float:
        guess = model.fit(self.X[rows], self.y[rows]).predict(self.test[0])
        truth = self.test[1]
        return float(np.mean((guess - truth) ** 2 if self.name == "regression" else guess != truth))

    def at_random(self, model: Any, pilot: int, total: int, draws: int = _RANDOM_DRAWS) -> float:
        """With the same pilot. NaN if there are too few rows."""
        if total > len(self.y):
            return np.nan
        more = (np.random.default_rng(k).permutation(len(self.y) - pilot) for k in range(draws))
        rows = (np.r_[:pilot, pilot + each[: total - pilot]] for each in more)
        return float(np.mean([self.error(model, each) for each in rows]))

    def chosen(self, pilot: int, total: int) -> tuple[np.ndarray, np.ndarray]:
        rows = np.arange(pilot)
        marks = np.ones(pilot, bool)
        for _ in range(_BATCHES):
            pool = np.delete(np.arange(len(self.y)), rows)
            count = (total - pilot) // _BATCHES
            batch = cc.next_rows(
                self.X[rows], self.y[rows], self.X[pool], count, marks, task=self.name
            )
            rows, marks = np.r_[rows, pool[batch.rows]], np.r_[marks, batch.at_random]
        return rows, marks

    def by_margin(self, model: Any, pilot: int, total: int) -> float:
        try:
            from skactiveml.classifier import SklearnClassifier
            from skactiveml.pool import UncertaintySampling
        except ImportError:
            return np.nan
        strategy = UncertaintySampling("margin_sampling", random_state=0)
        known = np.where(np.arange(len(self.y)) < pilot, self.y, np.nan)
        classifier = SklearnClassifier(model, classes=np.unique(self.y), random_state=0)
        for _ in range(_BATCHES):
            rows = strategy.query(self.X, known, classifier, batch_size=(total - pilot) // _BATCHES)
            known[rows] = self.y[rows]
        return self.error(model, np.flatnonzero(~np.isnan(known)))


def outcome(data_set: DataSet, X: Any, y: Any, name: str) -> list[dict[str, Any]]:
    """Every way to pick rows gets one model, with the penalty that the pilot forecasts."""
    tested = min(len(y) // 3, _MOST_TEST_ROWS)
    if name == "classification":
        y = np.unique(y, return_inverse=True)[1]
    pool = slice(tested, tested + _MOST_POOL_ROWS)
    task = Task(X[pool], y[pool], (X[:tested], y[:tested]), name)
    pilot = cc.Forecaster(task.X[:_PILOT], task.y[:_PILOT], unlabelled=task.X[_PILOT:], task=name)
    curve = pilot.curve([_SMALL_TOTAL, _TOTAL])
    plan = pilot.plan(curve.test_error[-1], sizes=[_PILOT])
    small, model = (
        Ridge(lam) if name == "regression" else LogisticRegression(C=1 / lam) for lam in curve.lam
    )
    rows, marks = task.chosen(_PILOT, _TOTAL)
    error = task.error(model, rows)
    found = {
        "task": name,
        "error": error,
        "today": plan.today.error,
        "baseline": curve.baseline,
        "low": plan.saving.low,
        "high": plan.saving.high,
        "alarms": sum(each.kind == "population" for each in plan.findings),
    }
    for worth in _WORTHS:
        total = int(_PILOT + worth * (_TOTAL - _PILOT))
        found[f"random {worth:g}"] = task.at_random(model, _PILOT, total, 1 + 2 * (worth <= 1))
    if name == "classification":
        found["margin"] = task.by_margin(model, _PILOT, _TOTAL)
    after = cc.forecast(task.X[rows], task.y[rows], [_TOTAL], at_random=marks, task=name)
    found["forecast"] = after.test_error[0]
    lam = after.lam[0]
    own = Ridge(lam) if name == "regression" else LogisticRegression(C=1 / lam, max_iter=300)
    found["truth"] = task.error(own, rows)
    if np.ptp(task.y[:_SMALL_PILOT]):
        error = task.error(small, task.chosen(_SMALL_PILOT, _SMALL_TOTAL)[0])
        found["from few"] = error / task.at_random(small, _SMALL_PILOT, _SMALL_TOTAL)
    return [found]


def holds_worth(row: Any, leeway: float) -> bool:
    """Whether random labels, at the two ends of the range, do worse and better than the chosen."""
    errors = row[[f"random {worth:g}" for worth in _WORTHS]].to_numpy(float)
    known = ~np.isnan(errors)
    worths = np.log(_WORTHS[known])
    falling = np.minimum.accumulate(errors[known])
    # Past the largest size that the set allows, the truth is only known to be larger still.
    at_low, at_high = np.interp(np.log([row.low, row.high]), worths, falling, right=0)
    return bool((1 - leeway) * at_high <= row.error <= (1 + leeway) * (at_low or falling[-1]))


def print_outcomes(table: pd.DataFrame) -> None:
    rows = []
    for name, runs in table.groupby("task"):
        sets = runs.drop(columns="task").groupby("set").mean()
        ours, margin = (sets[column] / sets["random 1"] for column in ("error", "margin"))
        few = runs.groupby("set")["from few"].agg(partial(gmean, nan_policy="omit"))
        rows.append(
            [
                f"{name}: {len(sets)}",
                f"{gmean(ours):.3f}",
                int((ours > 1.03).sum()),
                f"{gmean(margin):.3f}" if margin.notna().all() else "",
                f"{gmean(few):.3f}",
                f"{(runs.forecast / runs.truth - 1).abs().median():.1%}",
                *(f"{sets.apply(holds_worth, axis=1, leeway=k).mean():.0%}" for k in (0, 0.01)),
                int(runs.alarms.sum()),
            ]
        )
    header = ["Sets", "Error over random's", "Over 3% worse", "Margin sampling", "From 40 to 200"]
    header += ["Forecast's median miss", "The saving's range holds", "To 1% of the error"]
    header += ["False findings"]
    print_table(f"From {_PILOT} labels to {_TOTAL:,}", header, rows)


def print_speed() -> None:
    rng = np.random.default_rng(0)
    pool = rng.standard_normal((1_000_000, 384), np.float32)
    X = rng.standard_normal((1000, 384), np.float32)
    field = X @ rng.standard_normal((384, 10)) + 5 * rng.standard_normal((1000, 10))
    cpu_timed: Callable[..., Any] = partial(timed, repeats=3, clock=time.process_time)
    rows = []
    for name, y in (("Two classes", field[:, 0] > 0), ("Ten", field.argmax(axis=1).astype(str))):
        one_pass, _ = cpu_timed(partial(LogisticRegression().fit(X, y).predict, pool))
        seconds, _ = cpu_timed(partial(cc.next_rows, X, y, pool, 200))
        rows.append([name, f"{seconds:.2f} s", f"{one_pass:.2f} s", f"{seconds / one_pass:.1f}×"])
    header = ["Labels", "next_rows", "One pass of predictions", "Ratio"]
    print_table("200 rows from 1,000,000 × 384, with 1,000 labels", header, rows)


def run(options: Namespace) -> None:
    with threadpool_limits(1):
        print_speed()
    if options.data:
        print_outcomes(over(corpus(options.data), outcome, _RUNS))
