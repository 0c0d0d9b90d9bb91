"""The size at which a forecast meets a goal."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_number, as_penalties, as_whole_sizes
from curvecast.empirical.cautions import farthest_trusted
from curvecast.empirical.forecaster import Forecaster
from curvecast.empirical.sizes import default_sizes
from curvecast.errors import InputError
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan

_UNLIMITED = 1e7
"""This many times the pilot's size stands for unlimited labels."""
_LIKELY = 0.41
"""The share of the way to the band's edge that is its upper quartile."""


def samples_needed(
    X: ArrayLike,
    y: ArrayLike,
    goal: float,
    *,
    sizes: ArrayLike | None = None,
    lam: float | str = "best",
    progress: Progress | None = None,
    **options: Any,
) -> Plan:
    """The total of labels from which the forecast stays at or below `goal`.

    It takes `forecast`'s arguments. `sizes` are those of the plan's curve, and do not affect the
    answer.
    """
    forecaster = Forecaster.of(X, y, **options)
    n = None if sizes is None else as_whole_sizes(sizes, minimum=2)
    return plan(forecaster, goal, lam, n, progress)


def plan(
    forecaster: Forecaster,
    goal: float,
    lam: ArrayLike | str,
    sizes: NDArray[np.int64] | None,
    progress: Progress | None,
) -> Plan:
    goal, data = as_number("goal", goal), forecaster.problem.data
    if forecaster.problem.metric.rate and goal >= 1:
        raise InputError(f"goal is {goal:g}, but an error rate is a share. Write 0.05 for 5%.")
    if not isinstance(lam, str) and np.size(lam) > 1:
        raise InputError(
            'With a goal, lam must be one number or "best", since any size may be next.'
        )

    def forecast(n: NDArray[np.int64]) -> Curve:
        return forecaster.curve(n, forecaster.estimates(n * 1.0, as_penalties(lam, len(n))))

    grid = _search_sizes(forecaster, lam)
    while True:
        estimates = forecaster.estimates(grid, as_penalties(lam, len(grid)), progress)
        error = np.array([each.test_error for each in estimates])
        low, high = forecaster.bands(grid, estimates)
        # Small sizes are rough and slow, so they are tried only for a goal that is that easy.
        if grid[0] == 2 or not np.all(low <= goal):
            break
        grid = np.r_[max(grid[0] // 2, 2), grid]

    n, earliest, latest = (_settles(grid, each, goal) for each in (error, low, high))
    likely = _settles(grid, (1 - _LIKELY) * error + _LIKELY * high, goal) < math.inf
    status: Literal["reachable", "below_floor", "cannot_tell"] = "cannot_tell"
    if likely and n <= farthest_trusted(data):
        status = "reachable"
    elif low[-1] > goal and farthest_trusted(data) > len(data):
        status = "below_floor"
    if status == "cannot_tell":
        earliest = min(earliest, farthest_trusted(data))
    if sizes is None:
        reach = 1.5 * n / len(data) if status == "reachable" else 0
        sizes = default_sizes(forecaster.problem, forecaster.peaks(lam), max(reach, 10))
    return Plan(
        status=status,
        goal=goal,
        n=int(n) if status == "reachable" else None,
        low=earliest,
        high=latest,
        floor=float(error[-1]),
        floor_low=float(low[-1]),
        floor_high=float(high[-1]),
        curve=forecast(sizes),
    )


def _search_sizes(forecaster: Forecaster, lam: ArrayLike | str) -> Floats:
    rows, inside = len(forecaster.pilot), default_sizes(forecaster.problem, reach=0.6)
    beyond = rows * np.r_[np.geomspace(1, 1000, 55), 1e4, _UNLIMITED]
    past_peaks = np.outer(forecaster.peaks(lam), [1, 1.1, 1.3, 1.6, 2.2]).ravel()
    return np.unique(np.maximum(np.round(np.r_[inside, beyond, past_peaks]), 2))


def _settles(n: Floats, error: Floats, goal: float) -> float:
    """The size from which the error stays at or below the goal. Unknown errors count as above."""
    (above,) = np.nonzero(~(error <= goal))
    if not len(above):
        return int(n[0])
    last = above[-1]
    if last == len(n) - 1:
        return math.inf
    ends = error[last : last + 2]
    # Near the floor, a curve is close to a straight line in 1/n; far from it, to a power law.
    excess = np.log(np.r_[ends, goal] - 0.99 * np.nanmin(error) + 1e-300)
    part = (excess[0] - excess[2]) / (excess[0] - excess[1]) if np.isfinite(ends[0]) else 1
    return math.ceil(round(n[last] * (n[last + 1] / n[last]) ** part, 6))
