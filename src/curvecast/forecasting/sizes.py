"""The sizes of a forecast that names none."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from curvecast.data.dataset import Dataset
from curvecast.inside.heights import Heights
from curvecast.problem import Problem

ROWS_A_CLASS = 8
"""With fewer training rows in some class, a forecast is rough."""
_ROUND_NUMBERS = np.outer(10 ** np.arange(15), [1, 2, 5]).ravel()


def default_sizes(problem: Problem, peaks: Iterable[int], reach: float) -> NDArray[np.int64]:
    """Round numbers on either side of the pilot's size, until past `reach` times it, and peaks."""
    rows = problem.data.in_hand
    smallest = min(max(np.clip(rows / 30, 5, 50), fewest_trusted(problem.data)), rows / 2)
    # Only a metric that is never negative can be carried beyond the pilot.
    sizes = round_sizes(rows, smallest, reach)
    if problem.baseline <= 0:
        sizes = sizes[sizes <= rows]
    peaks_in_range = [peak for peak in peaks if smallest < peak < sizes[-1]]
    return np.unique([*sizes, *peaks_in_range])


def round_sizes(rows: int, smallest: float, reach: float) -> NDArray[np.int64]:
    """From `smallest` until past `reach` times the rows. Those stand in for any next to them."""
    largest = _ROUND_NUMBERS[np.searchsorted(_ROUND_NUMBERS, reach * rows)]
    sizes = _ROUND_NUMBERS[(max(smallest, 2) <= _ROUND_NUMBERS) & (largest >= _ROUND_NUMBERS)]
    return np.unique([*sizes[np.abs(np.log(sizes / rows)) > 0.15], rows])


def fewest_trusted(data: Dataset) -> float:
    """The training size at which the rarest class has enough rows."""
    if not data.task.is_classification or data.task.has_several_labels:
        return 0.0
    return ROWS_A_CLASS * len(data) / data.class_counts.min()


def peaks_of(heights: Heights) -> list[int]:
    """Where one fixed penalty may leave a peak: as many rows as weights."""
    pilot = heights.pilot
    if pilot is None:
        return []
    features = pilot.dimension
    return [int(features) + heights.problem.learner.intercept] if math.isfinite(features) else []
