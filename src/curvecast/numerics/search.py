"""The minimum of many functions of one positive argument, found together."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from curvecast.arrays import Floats, Indices

Objective: TypeAlias = Callable[[Floats, Indices], Floats]

_ZOOMS = 6
_ZOOM_POINTS = 13


def minimise_on_log_scale(objective: Objective, low: Floats, high: Floats) -> Floats:
    """For each point, the argument in [low, high] with the least objective(argument, point).

    A grid finds the deepest valley, since there can be several. NaN counts as no candidate.
    """
    from scipy.optimize.elementwise import find_minimum

    count = _first_count(low, high)
    grid, values, index = _on_grid(objective, np.log(low), np.log(high), count)
    best = grid[np.arange(len(low)), index]
    inner = np.flatnonzero((index > 0) & (index < count - 1))
    if len(inner):
        found = find_minimum(
            lambda log_argument, point: objective(np.exp(log_argument), point.astype(np.intp)),
            tuple(grid[inner, index[inner] + side] for side in (-1, 0, 1)),
            args=(inner,),
            tolerances={"xatol": 1e-5, "xrtol": 0, "frtol": 1e-12},
        )
        best[inner] = np.where(found.f_x <= values[inner, index[inner]], found.x, best[inner])
    return np.exp(best)


def zoom_on_log_scale(objective: Objective, low: Floats, high: Floats) -> Floats:
    """The same by ever finer grids, for an objective that costs less than a step of SciPy's."""
    points = np.arange(len(low))
    ends = np.log(low), np.log(high)
    for count in (_first_count(low, high), *[_ZOOM_POINTS] * _ZOOMS):
        grid, _, index = _on_grid(objective, *ends, count)
        ends = (
            grid[points, np.maximum(index - 1, 0)],
            grid[points, np.minimum(index + 1, count - 1)],
        )
    return np.exp(grid[points, index])


def _first_count(low: Floats, high: Floats) -> int:
    return int(np.ceil(1.5 * np.log10(high / low).max())) + 1


def _on_grid(
    objective: Objective, log_low: Floats, log_high: Floats, count: int
) -> tuple[Floats, Floats, Indices]:
    """A grid of logarithms for each point, the values there, and the place of the least."""
    grid = np.linspace(log_low, log_high, count, axis=1)
    points = np.repeat(np.arange(len(grid)), count)
    values = objective(np.exp(grid.ravel()), points).reshape(grid.shape)
    values = np.where(np.isnan(values), np.inf, values)
    # Of values equal but for rounding, the last has the largest and safest argument.
    least = values.min(axis=1, keepdims=True)
    tied = values <= least + 1e-11 * np.abs(least)
    return grid, values, count - 1 - tied[:, ::-1].argmax(axis=1)
