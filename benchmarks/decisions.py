"""Doing as the answer says: round after round, in the choice of a model, at an operating point."""

import warnings
from argparse import Namespace
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import curvecast as cc
from benchmarks.corpus.sets import WIDE, DataSet, corpus
from benchmarks.timing import print_table

_START = 300
_MOST_ROUNDS = 10
_RUNS = range(2, 4)
"""The rules were set on runs 0 and 1."""
_FALLING = 0.8
"""Of the error at 270 rows, at 3,000. On a flatter curve, no count of labels is the right one."""
_MODELS = ["linear", "boosting"]
_POINTS = ("recall@specificity=0.9", "recall@precision=0.8", "precision@recall=0.8")


def run(options: Namespace) -> None:
    if options.data is None:
        return
    sets = corpus(options.data)
    print_rounds(over(sets, rounds, _RUNS))
    tables = [each for each in sets if each.load().X.shape[1] < WIDE]
    picks = over(tables, pick, _RUNS[:1])
    row = [
        len(picks),
        f"{picks.is_best.mean():.0%}",
        f"{picks.regret.mean():.1%}",
        f"{picks.regret.max():.0%}",
    ]
    header = [
        "Tables",
        "Picked the better",
        "Mean excess over the better",
        "Largest",
        "Linear's mean",
    ]
    print_table(
        "A model for 3,000 labels, from 500", header, [[*row, f"{picks.linear.mean():.1%}"]]
    )
    points = over([each for each in sets if each.task == "two"], operating_points, _RUNS[:1])
    rows = [
        [
            name,
            len(own),
            f"{own.miss.abs().mean():.1%}",
            f"{own.miss.abs().median():.1%}",
            f"{own.held.mean():.1%}",
        ]
        for name, own in points.groupby("scoring")
    ]
    header = ["Score", "Sets", "Mean miss", "Median", "What was held, on new rows"]
    print_table("Operating points at 1,000 of 3,000 rows", header, rows)


def over(sets: list[DataSet], work: Callable[..., list[dict[str, Any]]], runs: range) -> Any:
    def quietly(data_set: DataSet, seed: int) -> list[dict[str, Any]]:
        X, y, _ = data_set.load()
        order = np.random.default_rng(seed).permutation(len(y))
        task = "regression" if data_set.task == "regression" else "classification"
        with warnings.catch_warnings(action="ignore"):
            found = work(data_set, X[order].astype(float), y[order], task)
        return [{"set": data_set.name, "run": seed, **each} for each in found]

    parts = Parallel(2)(delayed(quietly)(each, seed) for each in sets for seed in runs)
    return pd.DataFrame([row for part in parts for row in part])


def rounds(data_set: DataSet, X: Any, y: Any, task: str) -> list[dict[str, Any]]:
    """It buys what the plan says until it advises no purchase, or 3,000 labels are passed."""
    real = data_set.trained["square" if task == "regression" else "logistic"]
    goals = {"fair": real["1000"], "hard": real["3000"], "hopeless": real["3000"] / 4}
    forecasters: dict[int, Any] = {}
    found = []
    for name, goal in goals.items():
        n = _START
        statuses = []
        while n <= 3000 and len(statuses) < (2 if name == "hard" else _MOST_ROUNDS):
            if n not in forecasters:
                forecasters[n] = cc.Forecaster(X[:n], y[:n], task=task)
            plan = forecasters[n].plan(goal, sizes=[n])
            statuses.append(plan.status)
            more = plan.next_look.n - plan.rows if plan.next_look else plan.more
            if not more:
                break
            n += more
        is_falling = real["3000"] < _FALLING * real["270"]
        found.append(
            {
                "goal": name,
                "stop": n,
                "statuses": statuses,
                "is_falling": is_falling,
            }
        )
    return found


def print_rounds(table: pd.DataFrame) -> None:
    rows = []
    for name, own in (("All", table), ("Those that fall", table[table.is_falling])):
        fair, hopeless = (own[own.goal == each] for each in ("fair", "hopeless"))
        reached = own[own.goal != "hopeless"].statuses
        rows.append(
            [
                f"{name}: {own.set.nunique()}",
                f"{fair.stop.between(500, 2000).mean():.0%}",
                f"{fair.statuses.map(len).mean():.1f}",
                f"{(hopeless.stop <= 1200).mean():.0%}",
                f"{reached.map(lambda each: 'unlikely' in each).mean():.0%}",
            ]
        )
    header = ["Sets", "Fair goal: stops in 500 to 2,000", "Rounds", "Hopeless: stops by 1,200"]
    print_table("Following the plan", [*header, "Reachable, called unlikely"], rows)


def pick(data_set: DataSet, X: Any, y: Any, task: str) -> list[dict[str, Any]]:
    result = cc.compare(X[:500], y[:500], [3000], models=_MODELS, task=task)
    real = {}
    for name, curve in result.curves.items():
        errors = []
        for seed in range(3):
            trained, tested = np.split(np.random.default_rng(seed).permutation(len(y)), [3000])
            guess = curve.estimator(3000).fit(X[trained], y[trained]).predict(X[tested])
            is_real = task == "regression"
            errors.append(np.mean((guess - y[tested]) ** 2 if is_real else guess != y[tested]))
        real[name] = np.mean(errors)
    excess = {name: error / min(real.values()) - 1 for name, error in real.items()}
    regret = excess[result.best[0]]
    return [{"is_best": regret == 0, "regret": regret, **excess}]


def operating_points(data_set: DataSet, X: Any, y: Any, task: str) -> list[dict[str, Any]]:
    """The model sets its threshold on its own training rows, and is judged by its predictions."""
    X = X[:3000]
    y = y[:3000] == min(np.unique(y), key=lambda label: np.sum(y == label))
    found = []
    for scoring in _POINTS:
        curve = cc.forecast(X, y, [1000], scoring=scoring)
        rates = []
        for draw in range(12):
            ring = np.roll(np.random.default_rng(draw // 3).permutation(3000), 1000 * draw)
            trained, tested = np.split(ring, [1000])
            guess = curve.estimator(1000).fit(X[trained], y[trained]).predict(X[tested])
            truth = y[tested]
            rates.append(
                {
                    "recall": guess[truth].mean(),
                    "specificity": 1 - guess[~truth].mean(),
                    "precision": truth[guess].mean() if guess.any() else np.nan,
                }
            )
        real = pd.DataFrame(rates).mean()
        scored, held = scoring.partition("=")[0].split("@")
        # Where the model all but never reaches the precision, there is no figure to miss.
        if real[scored] > 0.05:
            miss = curve.score[0] / real[scored] - 1
            found.append(
                {"scoring": scoring, "real": real[scored], "miss": miss, "held": real[held]}
            )
    return found
