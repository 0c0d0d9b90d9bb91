"""Warnings about data on which a forecast misleads."""

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.errors import warn
from curvecast.model.dataset import Dataset
from curvecast.model.problem import Problem

_ROWS_A_CLASS, _SMALLEST_PILOT, _FARTHEST_REACH = 8, 30, 100


def fewest_trusted(data: Dataset) -> float:
    """The training size at which the rarest class has enough rows."""
    return _ROWS_A_CLASS * len(data) / data.class_counts.min() if data.classes else 0.0


def warn_of_scarce_classes(problem: Problem, n: NDArray[np.int64]) -> None:
    data, fewest = problem.data, fewest_trusted(problem.data)
    if min(n.min(), len(data)) >= fewest:
        return
    rarest = np.argsort(data.class_counts, kind="stable")[:4]
    counts = ", ".join(f"{data.classes[k]!r}: {data.class_counts[k]:,}" for k in rarest)
    where = "At any size" if fewest > len(data) else f"Below n = {np.ceil(fewest):,.0f}"
    warn(
        f"{where}, the forecast rests on fewer than {_ROWS_A_CLASS} rows of some class, and is "
        f"rough (rows by class: {counts}{', …' * (len(data.classes) > 4)}). The majority "
        f"baseline's {problem.metric.name} is {problem.baseline:.3g}."
    )


def too_small(data: Dataset) -> bool:
    """Whether the pilot says next to nothing about larger sizes."""
    return len(data) < _SMALLEST_PILOT or bool(
        data.classes and np.sort(data.class_counts)[-2] < _ROWS_A_CLASS
    )


def farthest_trusted(data: Dataset) -> int:
    return len(data) * (1 if too_small(data) else _FARTHEST_REACH)


def warn_of_long_reach(data: Dataset, n: NDArray[np.int64]) -> None:
    if n.max() > farthest_trusted(data):
        warn(
            f"This pilot of {len(data):,} rows cannot tell what happens beyond n = "
            f"{farthest_trusted(data):,}. Read the band there, not the forecast."
        )


def warn_of_twins(data: Dataset, prints: Floats) -> None:
    labels = data.labels.reshape(len(data), -1).sum(axis=1)
    twins = len(data) - len(np.unique(prints + 1j * labels))
    if twins > 0.02 * len(data):
        warn(
            f"{twins:,} of {len(data):,} rows are duplicates of another row, label included. A "
            "held-out row whose twin is trained on flatters the forecast. Unless new data will "
            "repeat in the same way, drop them (--drop-duplicates on the command line)."
        )
