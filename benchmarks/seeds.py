"""How far the seed alone moves a plan, on the same rows."""

from argparse import Namespace
from collections import Counter
from functools import partial
from typing import Any

from sklearn.neighbors import KNeighborsClassifier

import curvecast as cc
from benchmarks.corpus.sets import DataSet, corpus
from benchmarks.decisions import over
from benchmarks.timing import print_table

_PILOT = 500
_AIM = 1500
_SEEDS = range(10)
_CASES = {
    "pendigits": ("Softmax", "linear"),
    "sdss": ("Softmax", "linear"),
    "optdigits": ("Softmax", "linear"),
    "pole_telecom": ("Linear", "linear"),
    "tweet_emotion": ("Softmax", "linear"),
    "texture": ("An SVM", "rbf"),
    "melting_point": ("An SVM", "rbf"),
    "wives_insurance": ("Nearest neighbours", KNeighborsClassifier()),
}


def plans(data_set: DataSet, X: Any, y: Any, task: str) -> list[dict[str, Any]]:
    """The goal is what the first seed forecasts for three times the pilot."""
    name, estimator = _CASES[data_set.name]
    forecaster = partial(cc.Forecaster, X[:_PILOT], y[:_PILOT], task=task, estimator=estimator)
    forecasters = [forecaster(seed=seed) for seed in _SEEDS]
    goal = forecasters[0].curve([_AIM]).test_error[0]
    found = (each.plan(goal, sizes=[_PILOT]) for each in forecasters)
    return [{"learner": name, "status": plan.status, "even": plan.even} for plan in found]


def run(options: Namespace) -> None:
    if options.data is None:
        return
    sets = [each for each in corpus(options.data) if each.name in _CASES]
    rows = [
        [
            name,
            learner,
            ", ".join(f"{count} {status}" for status, count in Counter(own.status).items()),
            f"{own.even.min():,.0f} to {own.even.max():,.0f}",
            f"{own.even.max() / own.even.min():.2f}",
        ]
        for (name, learner), own in over(sets, plans, range(1)).groupby(["set", "learner"])
    ]
    header = ["Set", "Learner", "Statuses", "Labels for an even chance", "Largest over least"]
    print_table(f"Plans from {_PILOT} labels, over {len(_SEEDS)} seeds", header, rows)
