"""The sizes of a forecast that names none."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.beyond.calibration import CALIBRATION
from curvecast.data.dataset import Dataset
from curvecast.inside.heights import Heights
from curvecast.problem import Problem

_ROUND_NUMBERS = np.outer(10 ** np.arange(13), [1, 2, 5]).ravel()


def default_sizes(
    problem: Problem, peaks: Iterable[int] = (), reach: float = 10
) -> NDArray[np.int64]:
    """Round numbers on either side of the pilot's size, until past `reach` times it, and peaks."""
    rows = problem.data.in_hand
    smallest = min(max(np.clip(rows / 30, 5, 50), fewest_trusted(problem.data)), rows / 2)
    # Only a metric that is never negative can be carried beyond the pilot.
    largest = rows
    if problem.baseline > 0:
        largest = _ROUND_NUMBERS[np.searchsorted(_ROUND_NUMBERS, reach * rows)]
    sizes = _ROUND_NUMBERS[(max(smallest, 2) <= _ROUND_NUMBERS) & (largest >= _ROUND_NUMBERS)]
    apart_from_pilot = sizes[np.abs(np.log(sizes / rows)) > 0.15]
    peaks_in_range = [peak for peak in peaks if smallest < peak < largest]
    return np.unique([*apart_from_pilot, *peaks_in_range, rows])


def fewest_trusted(data: Dataset) -> float:
    """The training size at which the rarest class has enough rows."""
    if not data.task.is_classification or data.task.has_several_labels:
        return 0.0
    return CALIBRATION.rows_a_class * len(data) / data.class_counts.min()


def peak_sizes(heights: Heights, lam: ArrayLike | str) -> list[int]:
    return [] if isinstance(lam, str) or np.size(lam) > 1 else peaks_of(heights)


def peaks_of(heights: Heights) -> list[int]:
    """Where one fixed penalty may leave a peak: as many rows as weights."""
    pilot = heights.pilot
    if pilot is None:
        return []
    features: float = pilot.rank
    if pilot.rank >= len(pilot) - 1:
        features = max(heights.problem.data.dimension, pilot.rank)
    return [int(features) + heights.problem.learner.intercept] if math.isfinite(features) else []
