"""A fixed point of a costly map on long vectors, by Anderson's acceleration."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from curvecast.arrays import TINY, Floats

Result = TypeVar("Result")

_MEMORY = 6
_MOST_STEPS = 80
_LONGEST_LEAP = 1.5


class NotConvergedError(ArithmeticError):
    """An iteration stalled, diverged or ran out of digits."""


def fixed_point(
    update: Callable[[Floats], tuple[Floats, Result]],
    start: Floats,
    tolerance: float,
    damping: float = 1.0,
    brisk: bool = False,
) -> Result:
    """What `update` returns beside the new vector, once that has settled.

    The entries should be of order one. A slow mode has a small residual while it is still far
    off, so the extrapolated step must be small as well. A `brisk` map is known to have none.
    """
    point = start
    least = np.inf
    points: list[Floats] = []
    residuals: list[Floats] = []
    for _ in range(_MOST_STEPS):
        image, result = update(point)
        residual: Floats = image - point
        size = _rms(residual)
        if not np.isfinite(size):
            break
        if size > 2 * least and len(points) > 1:
            # The extrapolation overshot: forget it, and tread more lightly.
            point = points[-1]
            residual = residuals[-1]
            least = 2 * least
            points = []
            residuals = []
            damping = max(0.8 * damping, 0.2)
        least = min(least, size)
        points = [*points[-_MEMORY:], point]
        residuals = [*residuals[-_MEMORY:], residual]
        leap = _leap(np.array(points), np.array(residuals), damping)
        step = damping * residual + leap / max(1, _rms(leap) / _LONGEST_LEAP)
        if max(size, _rms(step)) < (tolerance if brisk or len(points) > 1 else tolerance / 100):
            return result
        point = point + step
        del result  # It may be as large as the data.
    raise NotConvergedError


def _leap(points: Floats, residuals: Floats, damping: float) -> Floats:
    moves = np.diff(points, axis=0)
    changes = np.diff(residuals, axis=0)
    # einsum keeps NumPy's threads asleep, which would compete with SciPy's.
    gram = np.einsum("ik,jk->ij", changes, changes)
    gram += np.diag(1e-6 * np.diag(gram) + TINY)
    mix = np.linalg.solve(gram, np.einsum("ik,k->i", changes, residuals[-1]))
    return -np.einsum("i,ik->k", mix, moves + damping * changes)


def _rms(vector: Floats) -> float:
    return float(np.sqrt(np.mean(vector**2)))
