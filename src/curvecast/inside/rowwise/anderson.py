"""A fixed point of a costly map on blocks of rows, by Anderson's acceleration."""

from collections.abc import Callable
from operator import sub
from typing import Any, TypeVar

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.errors import NotConvergedError
from curvecast.numerics.device import namespace
from curvecast.sampling.blocks import Blocks

Result = TypeVar("Result")

_MEMORY = 6
_LONGEST_LEAP = 1.5
_USUAL_STEPS = 10
_MOST_STEPS = 80


def fixed_point(
    update: Callable[[Blocks], tuple[Blocks, Result]],
    start: Blocks,
    *,
    tolerance: float,
    damping: float = 1.0,
    may_turn: bool = False,
) -> Result:
    """What `update` returns beside the new point, once that has settled.

    The entries should be of order one. A slow mode has a small residual while it is still far
    off, so the extrapolated step must be small as well.

    The acceleration can be caught in a dip of the residual that is no fixed point. With `may_turn`,
    a slow search reverses each step that opposes the residual, which leads out of such a dip.
    """
    point = start
    least = np.inf
    points: list[Blocks] = []
    residuals: list[Blocks] = []
    gram = np.empty((0, 0))
    for steps in range(_MOST_STEPS):
        image, result = update(point)
        residual = image.map(sub, point)
        products = _mean_products(residual, *residuals, residual)
        size = np.sqrt(products[-1])
        if not np.isfinite(size):
            raise NotConvergedError("the iteration diverged")
        if size > 2 * least and len(points) > 1:
            # The extrapolation overshot: forget it, and tread more lightly.
            points = points[-1:]
            residuals = residuals[-1:]
            gram = gram[-1:, -1:]
            least *= 2
            damping = max(0.8 * damping, 0.2)
        else:
            least = min(least, size)
            points = [*points[-_MEMORY:], point]
            residuals = [*residuals[-_MEMORY:], residual]
            gram = np.pad(gram, (0, 1))
            gram[-1] = gram[:, -1] = products
            gram = gram[-len(points) :, -len(points) :]
        shares = _best_shares(gram)
        moves = np.r_[shares - np.eye(len(shares))[-1], damping * shares]
        step = points[0].map(_combined, moves, *points[1:], *residuals)
        squared_length, agreement = _mean_products(step, step, residuals[-1])
        length = np.sqrt(squared_length)
        if max(size, length) < (tolerance if len(points) > 1 else tolerance / 100):
            return result
        longest = _LONGEST_LEAP + damping * np.sqrt(gram[-1, -1])
        stride = min(longest / length, 1)
        if may_turn and steps >= _USUAL_STEPS and agreement < 0:
            stride = -stride
        point = points[-1].map(_combined, np.array([1, stride]), step)
        del result  # It may be as large as the data.
    raise NotConvergedError(f"the iteration had not settled after {_MOST_STEPS} steps")


def _best_shares(gram: Floats) -> Floats:
    """The mix of the residuals, with shares that sum to one, whose length is least."""
    differences = np.diff(np.eye(len(gram)), axis=0)
    normal = differences @ gram @ differences.T
    normal += np.diag(1e-5 * (np.abs(np.diag(normal)) + 0.1 * np.diag(gram)[1:]) + TINY)
    return np.eye(len(gram))[-1] - np.linalg.solve(normal, differences @ gram[-1]) @ differences


def _mean_products(first: Blocks, *others: Blocks) -> Floats:
    *sums, count = first.sum(_products, *others)
    return np.array(sums) / count


def _products(first: Any, *others: Any) -> Floats:
    # einsum keeps NumPy's threads asleep, which would compete with SciPy's.
    sums = [float(namespace(first).einsum("ij,ij->", first, other)) for other in others]
    return np.array([*sums, first.shape[0] * first.shape[1]])


def _combined(first: Any, shares: Floats, *others: Any) -> Any:
    total = float(shares[0]) * first
    for share, other in zip(shares[1:].tolist(), others, strict=True):
        total += share * other
    return total
