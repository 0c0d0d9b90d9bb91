"""The size at which a forecast meets a goal."""

import math
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import TINY, Floats, Progress
from curvecast.checks import as_number, as_penalties, as_whole_sizes
from curvecast.empirical.pilot import Pilot
from curvecast.errors import InputError
from curvecast.forecasting.cautions import farthest_trusted
from curvecast.forecasting.forecaster import Forecaster, read_pilot
from curvecast.forecasting.methods import choose_heights
from curvecast.forecasting.sizes import default_sizes, peak_sizes
from curvecast.learner.problem import ROW_DEFAULTS, Problem, RowOptions, as_problem
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.plan import Plan

_UNLIMITED = 1e7
"""This many times the pilot's size stands for unlimited labels."""
_LIKELY = 0.41
"""The share of the way to the band's edge that is its upper quartile."""


@with_options(ROW_DEFAULTS)
def samples_needed(
    X: Any,
    y: ArrayLike,
    goal: float,
    *,
    sizes: ArrayLike | None = None,
    lam: float | str = "best",
    progress: Progress | bool | None = None,
    **options: Unpack[RowOptions],
) -> Plan:
    """The total of labels from which the forecast stays at or below `goal`.

    It takes `forecast`'s arguments. `sizes` are those of the plan's curve, and do not affect the
    answer.
    """
    with reporting(progress, "Forecasting") as advance:
        problem = as_problem(X, y, options)
        goal = checked_goal(problem, goal, lam)
        n = None if sizes is None else as_whole_sizes(sizes, minimum=2)
        pilot = read_pilot(problem)
        grid = _search_sizes(pilot, lam)
        heights = choose_heights(pilot, grid, as_penalties(lam, len(grid)))
        return plan(Forecaster(pilot, heights), goal, lam, n, advance)


def checked_goal(problem: Problem, goal: float, lam: ArrayLike | str) -> float:
    goal = as_number("goal", goal)
    if problem.metric.is_rate and goal >= 1:
        raise InputError(f"goal is {goal:g}, but an error rate is a share. Write 0.05 for 5%.")
    if not isinstance(lam, str) and np.size(lam) > 1:
        raise InputError(
            'With a goal, lam must be one number or "best", since any size may be next.'
        )
    return goal


def plan(
    forecaster: Forecaster,
    goal: float,
    lam: ArrayLike | str,
    sizes: NDArray[np.int64] | None,
    progress: Progress | None,
) -> Plan:
    data = forecaster.problem.data
    grid = _search_sizes(forecaster.pilot, lam)
    while True:
        estimates = forecaster.estimates(grid, as_penalties(lam, len(grid)), progress)
        error = np.array([each.test_error for each in estimates])
        low, high = forecaster.bands(grid, estimates)
        # Small sizes are rough and slow, so they are tried only for a goal that is that easy.
        if grid[0] == 2 or not np.all(low <= goal):
            break
        grid = np.r_[max(grid[0] // 2, 2), grid]

    n = _settles(grid, error, goal)
    earliest = _settles(grid, low, goal)
    is_likely = _settles(grid, (1 - _LIKELY) * error + _LIKELY * high, goal) < math.inf
    status: Literal["reachable", "below_floor", "cannot_tell"]
    if is_likely and n <= farthest_trusted(data):
        status = "reachable"
    elif low[-1] > goal and farthest_trusted(data) > len(data):
        status = "below_floor"
    else:
        status = "cannot_tell"
        earliest = min(earliest, farthest_trusted(data))
    if sizes is None:
        reach = max(1.5 * n / len(data), 10) if status == "reachable" else 10
        sizes = default_sizes(forecaster.problem, peak_sizes(forecaster.pilot, lam), reach)
    shown = forecaster.estimates(sizes * 1.0, as_penalties(lam, len(sizes)))
    return Plan(
        status=status,
        goal=goal,
        n=int(n) if status == "reachable" else None,
        low=earliest,
        high=_settles(grid, high, goal),
        floor=float(error[-1]),
        floor_low=float(low[-1]),
        floor_high=float(high[-1]),
        curve=forecaster.curve(sizes, shown),
    )


def _search_sizes(pilot: Pilot, lam: ArrayLike | str) -> Floats:
    inside = default_sizes(pilot.problem, reach=0.6)
    beyond = len(pilot) * np.r_[np.geomspace(1, 1000, 55), 1e4, _UNLIMITED]
    past_peaks = np.outer(peak_sizes(pilot, lam), [1, 1.1, 1.3, 1.6, 2.2]).ravel()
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
    before, after, wanted = np.log(np.r_[ends, goal] - 0.99 * np.nanmin(error) + TINY)
    part = (before - wanted) / (before - after) if np.isfinite(ends[0]) else 1
    return math.ceil(round(n[last] * (n[last + 1] / n[last]) ** part, 6))
