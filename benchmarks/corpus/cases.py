"""Pilots drawn from the data sets, each with its heights and the truth beyond it, kept on disk."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import curvecast as cc
from benchmarks.accuracy.truth import MEMORY
from benchmarks.corpus.sets import DataSet, Rows, in_whole_groups
from curvecast.beyond.extrapolator import hypotheses_of
from curvecast.inside.estimate import Estimate
from curvecast.inside.heights import Heights
from curvecast.learners.named import MODELS

_TRUTH_TEST_ROWS = 4000


class Job(NamedTuple):
    """A learner on a data set. It is "default", "least squares", "groups" or a named model."""

    data_set: DataSet
    learner: str

    def rows(self) -> Rows:
        if self.learner == "groups":
            return in_whole_groups(self.data_set)
        X, y, _ = self.data_set.load()
        return Rows(X, y)

    def options(self) -> dict[str, Any]:
        is_regression = self.data_set.task == "regression"
        options: dict[str, Any] = {"task": "regression" if is_regression else "classification"}
        if self.learner in MODELS:
            options["estimator"] = self.learner
        if self.learner == "least squares":
            options["loss"] = "square"
        return options

    def truth(self, n: int, lam: float | str = "best") -> float | None:
        """The test error of real training on n rows, if the set is large enough."""
        is_square = self.learner == "least squares" or self.data_set.task == "regression"
        published = self.data_set.trained.get("square" if is_square else "logistic")
        if published and lam == "best" and self.learner in ("default", "least squares"):
            return published.get(str(n))
        if len(self.rows().y) < 1.2 * n:
            return None
        return _trained(self.data_set.name, self.learner, n, lam, job=self)


@MEMORY.cache(ignore=["job"])
def _trained(name: str, learner: str, n: int, lam: float | str, job: Job) -> float:
    X, y, groups = job.rows()
    options = job.options() | {"groups": groups}
    trials = int(np.clip(12_000 // n, 2, 24))
    if learner in MODELS:
        rows = slice(n + _TRUTH_TEST_ROWS)
        return float(cc.measure(X[rows], y[rows], [n], trials=2, **options).test_error[0])
    if lam == "best":  # A search by training takes too long.
        rows = slice(int(1.3 * n))
        own = options | {"groups": None if groups is None else groups[rows]}
        lam = cc.forecast(X[rows], y[rows], [n], **own).lam[0]
    return float(cc.measure(X, y, [n], lam=lam, trials=trials, **options).test_error[0])


class Case:
    """One pilot. It stands in for its own heights, which it computes once."""

    def __init__(self, job: Job, labelled: int, index: int) -> None:
        self.job = job
        self.labelled = labelled
        self.key = (job.data_set.name, job.learner, labelled, index)
        X, y, groups = job.rows()
        rng = np.random.default_rng([labelled, index])
        order = rng.permutation(len(y))
        while np.all(y[order[:labelled]] == y[order[0]]):  # One class alone is no pilot.
            order = rng.permutation(len(y))
        if groups is not None:
            codes = np.unique(groups, return_inverse=True)[1]
            order = np.argsort(_ranks(codes, index), kind="stable")
        rows = order[:labelled]
        self.rows = Rows(X[rows].astype(float), y[rows], None if groups is None else groups[rows])
        forecaster = cc.Forecaster(
            self.rows.X, self.rows.y, groups=self.rows.groups, **job.options()
        )
        self._heights = forecaster.study.projection.heights
        self.problem = self._heights.problem
        self.pilot = self._heights.pilot
        self.hypotheses = hypotheses_of(self._heights)
        self.name = self._heights.name
        self.largest_size = self._heights.largest_size
        self.last_step = self._heights.last_step
        self.curvature = self._heights.curvature
        self.estimate: Callable[[float, float | None], Estimate] = cache(
            lambda n, lam: _height(self.key, float(n), lam, self._heights)
        )

    def estimates(self, n: np.ndarray, lam: np.ndarray | None) -> Iterator[Estimate]:
        return map(self.estimate, n, [None] * len(n) if lam is None else lam.tolist())


def _ranks(codes: np.ndarray, index: int) -> np.ndarray:
    """Each row's group's place in a random order."""
    return np.random.default_rng(index).permutation(codes.max() + 1)[codes]


@MEMORY.cache(ignore=["heights"])
def _height(key: tuple[Any, ...], n: float, lam: float | None, heights: Heights) -> Estimate:
    with np.errstate(all="ignore"):
        return heights.estimate(n, lam)
