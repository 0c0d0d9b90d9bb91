"""The minimum of many functions of one positive argument, found together."""

from collections.abc import Callable

import numpy as np

from curvecast.arrays import Floats, Indices


def minimise_on_log_scale(
    objective: Callable[[Floats, Indices], Floats], low: Floats, high: Floats
) -> Floats:
    """For each point, the argument in [low, high] with the least objective(argument, point).

    A grid finds the deepest valley, since there can be several. NaN counts as no candidate.
    """
    from scipy.optimize.elementwise import find_minimum

    points = np.arange(len(low))
    count = int(np.ceil(1.5 * np.log10(high / low).max())) + 1
    grid = np.linspace(np.log(low), np.log(high), count, axis=1)
    values = objective(np.exp(grid.ravel()), np.repeat(points, count)).reshape(grid.shape)
    values = np.where(np.isnan(values), np.inf, values)
    # Of values equal but for rounding, the last has the largest and safest argument.
    least = values.min(axis=1, keepdims=True)
    tied = values <= least + 1e-11 * np.abs(least)
    index = count - 1 - tied[:, ::-1].argmax(axis=1)
    best = grid[points, index]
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
