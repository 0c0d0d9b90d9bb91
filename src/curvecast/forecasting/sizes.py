"""The sizes of a forecast that names none."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.forecasting.cautions import fewest_trusted
from curvecast.forecasting.study import Study
from curvecast.learners.problem import Problem

_ROUND_NUMBERS = np.outer(10 ** np.arange(13), [1, 2, 5]).ravel()


def default_sizes(
    problem: Problem, peaks: Iterable[int] = (), reach: float = 10
) -> NDArray[np.int64]:
    """Round numbers on either side of the pilot's size, up to about `reach` times it, and peaks."""
    rows = len(problem.data)
    smallest = min(max(np.clip(rows / 30, 5, 50), fewest_trusted(problem.data)), rows / 2)
    # Only a metric that is never negative can be carried beyond the pilot.
    largest = 1.7 * reach * rows if problem.baseline > 0 else rows
    sizes = _ROUND_NUMBERS[(max(smallest, 2) <= _ROUND_NUMBERS) & (largest >= _ROUND_NUMBERS)]
    apart_from_pilot = sizes[np.abs(np.log(sizes / rows)) > 0.15]
    peaks_in_range = [peak for peak in peaks if smallest < peak < largest]
    return np.unique([*apart_from_pilot, *peaks_in_range, rows])


def peak_sizes(study: Study, lam: ArrayLike | str) -> list[int]:
    return [] if isinstance(lam, str) or np.size(lam) > 1 else study.peaks()
