"""Warnings about data on which a forecast misleads."""

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.beyond.calibration import CALIBRATION
from curvecast.data.dataset import Dataset
from curvecast.errors import FlatteryWarning, warn
from curvecast.forecasting.study import Study
from curvecast.inside.estimate import Estimate
from curvecast.learners.problem import Problem
from curvecast.results.curve import Alarm
from curvecast.results.gauge import Gauge

NO_SIGNAL = (
    "These rows show no clear sign that the labels can be learnt from these features, so "
    "even with more of them the model is forecast to stay near the baseline of guessing."
)
_LISTED_CLASSES = 4
_PEAK_REACH = 1.5
_PEAK_HEIGHT = 3
"""Times the baseline."""


def fewest_trusted(data: Dataset) -> float:
    """The training size at which the rarest class has enough rows."""
    if not data.task.is_classification:
        return 0.0
    return CALIBRATION.rows_a_class * len(data) / data.class_counts.min()


def farthest_trusted(data: Dataset) -> int:
    """A tiny pilot, or one that is nearly all of one class, says nothing about larger sizes."""
    if len(data) < CALIBRATION.smallest_pilot:
        return len(data)
    if data.task.is_classification and np.sort(data.class_counts)[-2] < CALIBRATION.rows_a_class:
        return len(data)
    return CALIBRATION.farthest_reach * len(data)


def warn_of_scarce_classes(problem: Problem, n: NDArray[np.int64]) -> None:
    data = problem.data
    fewest = fewest_trusted(data)
    if min(n.min(), len(data)) >= fewest:
        return
    rarest = np.argsort(data.class_counts, kind="stable")[:_LISTED_CLASSES]
    counts = ", ".join(f"{data.task.classes[k]!r}: {data.class_counts[k]:,}" for k in rarest)
    if len(data.task.classes) > _LISTED_CLASSES:
        counts += ", …"
    where = "At any size" if fewest > len(data) else f"Below n = {np.ceil(fewest):,.0f}"
    warn(
        f"{where}, the forecast rests on fewer than {CALIBRATION.rows_a_class} rows of some class, "
        f"and is rough (rows by class: {counts}). The majority baseline is "
        f"{Gauge.of(problem.metric.name, problem.metric.score).phrase(problem.baseline)}."
    )


def warn_of_long_reach(data: Dataset, n: NDArray[np.int64]) -> None:
    if n.max() > farthest_trusted(data):
        warn(
            f"From {len(data):,} rows, a forecast cannot tell what happens beyond n = "
            f"{farthest_trusted(data):,}. Read the range there, from low to high, not the figure."
        )


def shows_learning(belief: float) -> bool:
    return belief >= 0.5


def warn_of_no_signal(belief: float) -> None:
    if not shows_learning(belief):
        warn(NO_SIGNAL)


def warn_of_copies(count: int, rows: int) -> None:
    warn(FlatteryWarning(*_alarm_of_copies(count, rows)))


def alarms(study: Study) -> tuple[Alarm, ...]:
    return (_alarm_of_copies(study.copies.repeats, len(study)),) if study.copies else ()


def _alarm_of_copies(count: int, rows: int) -> Alarm:
    return Alarm(
        f"{count:,} of {rows:,} rows are duplicates of another row, or nearly, label included.",
        "A model that is tested on a copy of what it learnt looks better than it is, so a plan "
        "counts each only once. Drop them (--drop-duplicates on the command line), or name the "
        "rows that belong together in groups (--group).",
    )


def warn_of_lost_fits(estimates: list[Estimate]) -> None:
    """Those of a size that failed as a whole are reported with it."""
    if causes := {each.failure for each in estimates if not np.isnan(each.test_error)} - {""}:
        warn(f"Some fits failed, and were left out. The cause: {'; '.join(sorted(causes))}.")


def warn_of_peak(study: Study, n: NDArray[np.int64], test_error: Floats) -> None:
    problem = study.problem
    for peak in study.peaks():
        is_near = np.abs(np.log(n / peak)) < np.log(_PEAK_REACH)
        if problem.baseline > 0 and np.any(test_error[is_near] > _PEAK_HEIGHT * problem.baseline):
            warn(
                f"The error peaks near n = {peak:,}, where there are as many rows as weights, and "
                'so small a lam lets the model fit the noise. A larger lam, or "best", has no peak.'
            )


def warn_of_easy_goal(problem: Problem, goal: float) -> None:
    """`goal` is an error."""
    if (
        problem.metric.is_rate
        and problem.metric.score is None
        and goal > max(problem.baseline, 0.5)
    ):
        warn(
            f"The goal is {problem.metric.phrase} of {goal:g}, which guessing already meets. "
            f'For an accuracy of {goal:g}, add scoring="accuracy" (--scoring accuracy).'
        )
