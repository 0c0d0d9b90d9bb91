"""Warnings about data on which a forecast misleads."""

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.data.dataset import Dataset
from curvecast.errors import warn
from curvecast.forecasting.sizes import ROWS_A_CLASS, fewest_trusted, peaks_of
from curvecast.inside.estimate import Estimate
from curvecast.inside.heights import Heights
from curvecast.metrics.metric import Metric
from curvecast.problem import Problem
from curvecast.records.plan import FARTHEST_REACH

NO_SIGNAL = (
    "These rows show no clear sign that this model can learn the labels from these features, so "
    "even with more of them it is forecast to stay near the baseline of guessing."
)
_SMALLEST_PILOT = 30
_LISTED_CLASSES = 4
_PEAK_REACH = 1.5
_PEAK_HEIGHT = 3
"""Times the baseline."""


def farthest_trusted(data: Dataset) -> int:
    """A tiny pilot, or one that is nearly all of one class, says nothing about larger sizes."""
    if len(data) < _SMALLEST_PILOT:
        return data.in_hand
    if data.task.is_classification and np.sort(data.random_part.class_counts)[-2] < ROWS_A_CLASS:
        return data.in_hand
    return FARTHEST_REACH * data.in_hand


def warn_of_scarce_classes(problem: Problem, n: NDArray[np.int64]) -> None:
    data = problem.data
    fewest = fewest_trusted(data)
    if min(n.min(), len(data)) >= fewest:
        return
    rarest = np.argsort(data.class_counts, kind="stable")[:_LISTED_CLASSES]
    counts = ", ".join(f"{data.task.classes[k]!r} has {data.class_counts[k]:,}" for k in rarest)
    if len(data.task.classes) > _LISTED_CLASSES:
        counts += ", …"
    where = "At any size" if fewest > len(data) else f"Below n = {np.ceil(fewest):,.0f}"
    warn(
        f"{where}, the forecast rests on fewer than {ROWS_A_CLASS} rows of some class, "
        f"and is rough. The majority baseline is {problem.metric.phrase(problem.baseline)}.",
        private=f"Rows by class: {counts}.",
    )


def warn_of_long_reach(rows: int, farthest: int, n: NDArray[np.int64]) -> None:
    if n.max() > farthest:
        warn(
            f"From {rows:,} rows, a forecast cannot tell what happens beyond n = {farthest:,}. "
            "Read the range there, from low to high, not the figure."
        )


def warn_of_no_signal(shows_learning: bool) -> None:
    if not shows_learning:
        warn(NO_SIGNAL)


def warn_of_lost_fits(estimates: list[Estimate]) -> None:
    """Those of a size that failed as a whole are reported with it."""
    if causes := {each.failure for each in estimates if not np.isnan(each.test_error)} - {""}:
        private = f"The cause: {'; '.join(sorted(causes))}."
        warn("Some fits failed, and were left out.", private=private)


def warn_of_peak(heights: Heights, n: NDArray[np.int64], test_error: Floats) -> None:
    problem = heights.problem
    for peak in peaks_of(heights):
        is_near = np.abs(np.log(n / peak)) < np.log(_PEAK_REACH)
        if problem.baseline > 0 and np.any(test_error[is_near] > _PEAK_HEIGHT * problem.baseline):
            warn(
                f"The error peaks near n = {peak:,}, where there are as many rows as weights, and "
                'so small a lam lets the model fit the noise. A larger lam, or "best", has no peak.'
            )


def warn_of_easy_goal(metric: Metric, baseline: float, goal: float) -> None:
    """`goal` is an error."""
    if metric.is_rate and metric.scoring is None and goal > max(baseline, 0.5):
        warn(
            f"The goal is {metric.goal_phrase(goal)}, which guessing already meets. "
            f'For an accuracy of {goal:g}, add scoring="accuracy" (--scoring accuracy).'
        )
