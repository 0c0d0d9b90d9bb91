"""Warnings about data on which a forecast misleads."""

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.data.dataset import Dataset
from curvecast.errors import warn
from curvecast.forecasting.beyond.calibration import CALIBRATION
from curvecast.learner.problem import Problem

_LISTED_CLASSES = 4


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
        f"and is rough (rows by class: {counts}). The majority baseline's {problem.metric.name} "
        f"is {problem.baseline:.3g}."
    )


def warn_of_long_reach(data: Dataset, n: NDArray[np.int64]) -> None:
    if n.max() > farthest_trusted(data):
        warn(
            f"This pilot of {len(data):,} rows cannot tell what happens beyond n = "
            f"{farthest_trusted(data):,}. Read the band there, not the forecast."
        )


def warn_of_no_signal(belief: float) -> None:
    if belief < 0.5:
        warn(
            "The pilot shows no clear sign that the labels can be learnt from these features, "
            "so beyond it the forecast stays near the baseline."
        )


def warn_of_twins(data: Dataset, fingerprints: Floats) -> None:
    labels = data.task.plain_labels(data.targets).reshape(len(data), -1).sum(axis=1)
    twins = len(data) - len(np.unique(fingerprints + 1j * labels))
    if twins > CALIBRATION.twin_share * len(data):
        warn(
            f"{twins:,} of {len(data):,} rows are duplicates of another row, label included. A "
            "held-out row whose twin is trained on flatters the forecast. Unless new data will "
            "repeat in the same way, drop them (--drop-duplicates on the command line)."
        )
