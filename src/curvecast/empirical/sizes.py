"""The sizes of a forecast that names none."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from curvecast.empirical.cautions import fewest_trusted
from curvecast.model.problem import Problem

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
    inside = [peak for peak in peaks if smallest < peak < largest]
    return np.unique([*sizes[np.abs(np.log(sizes / rows)) > 0.15], *inside, rows])
