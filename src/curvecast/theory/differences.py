"""The Jacobians of many small systems at once, by finite differences."""

from collections.abc import Callable

import numpy as np

from curvecast.arrays import Floats, Indices


def by_differences(
    residual: Callable[[Floats, Indices], Floats], unknowns: Floats, step: float, *, central: bool
) -> tuple[Floats, Floats]:
    """The residuals, (points, unknowns), and their Jacobians, (points, unknowns, unknowns).

    `residual` takes moved copies of the rows of `unknowns`, and the row that each is a copy of.
    """
    count, size = unknowns.shape
    sides = [np.eye(size), -np.eye(size)] if central else [np.eye(size)]
    moves = step * np.vstack([np.zeros(size), *sides])
    moved = unknowns[:, None] + moves
    rows = np.repeat(np.arange(count), len(moves))
    residuals = residual(moved.reshape(-1, size), rows).reshape(moved.shape)
    ahead = residuals[:, 1 : size + 1]
    behind = residuals[:, size + 1 :] if central else residuals[:, :1]
    return residuals[:, 0], (ahead - behind).mT / (step * len(sides))
