"""The size at which a forecast meets a goal."""

import math
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import TINY, Floats, Progress
from curvecast.checks import as_number, as_whole_sizes
from curvecast.errors import InputError
from curvecast.forecasting.cautions import farthest_trusted, warn_of_easy_goal
from curvecast.forecasting.floor import proven_floor
from curvecast.forecasting.forecaster import Forecaster, read_rows
from curvecast.forecasting.methods import choose_heights
from curvecast.forecasting.sizes import default_sizes, peak_sizes
from curvecast.forecasting.study import Study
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
    answer. With `scoring`, the goal is a score, to be met or passed.
    """
    with reporting(progress, "Forecasting") as advance:
        problem = as_problem(X, y, options)
        goal = checked_goal(problem, goal, lam)
        n = None if sizes is None else as_whole_sizes(sizes, minimum=2)
        return plan(planner_of(read_rows(problem), lam), goal, lam, n, advance)


def checked_goal(problem: Problem, goal: float, lam: ArrayLike | str) -> float:
    metric = problem.metric
    goal = as_number("goal", goal, minimum=-math.inf if metric.score else 0.0)
    if metric.score and goal > metric.score.perfect:
        perfect = metric.score.perfect
        remedy = "Write 0.9 for 90%." if perfect else f"It is a negated error, so write {-goal:g}."
        raise InputError(
            f"goal is {goal:g}, but {metric.score.name} is at most {perfect:g}. {remedy}"
        )
    if metric.is_rate and goal >= 1 and not metric.score:
        raise InputError(
            f"goal is {goal:g}, but an error rate is a share. Write 0.05 for 5%, or for an "
            'accuracy add scoring="accuracy".'
        )
    if not isinstance(lam, str) and np.size(lam) > 1:
        raise InputError(
            'With a goal, lam must be one number or "best", since any size may be next.'
        )
    problem.penalties(lam, 1)
    warn_of_easy_goal(problem, goal)
    return goal


def planner_of(study: Study, lam: ArrayLike | str) -> Forecaster:
    """No plan rests on copies."""
    study = study.without_copies()
    grid = _search_sizes(study, lam)
    return Forecaster(study, choose_heights(study, grid, study.problem.penalties(lam, len(grid))))


def plan(
    forecaster: Forecaster,
    goal: float,
    lam: ArrayLike | str,
    sizes: NDArray[np.int64] | None,
    progress: Progress | None,
) -> Plan:
    problem = forecaster.problem
    data = problem.data
    score = problem.metric.score
    wanted = score.flipped(goal) if score else goal
    grid = _search_sizes(forecaster.study, lam)
    while True:
        estimates = forecaster.estimates(grid, problem.penalties(lam, len(grid)), progress)
        error = np.array([each.test_error for each in estimates])
        low, high = forecaster.bands(grid, estimates)
        # Small sizes are rough and slow, so they are tried only for a goal that is that easy.
        if grid[0] == 2 or not np.all(low <= wanted):
            break
        grid = np.r_[max(grid[0] // 2, 2), grid]

    n = _settles(grid, error, wanted)
    earliest = _settles(grid, low, wanted)
    floor_low = float(np.minimum(low[-1], proven_floor(forecaster.study)))
    is_likely = _settles(grid, (1 - _LIKELY) * error + _LIKELY * high, wanted) < math.inf
    status: Literal["reachable", "below_floor", "cannot_tell"]
    if is_likely and n <= farthest_trusted(data):
        status = "reachable"
    elif floor_low > wanted and farthest_trusted(data) > len(data):
        status = "below_floor"
    else:
        status = "cannot_tell"
        # A band that never meets the goal proves no more than that it is out of reach today.
        earliest = min(earliest, farthest_trusted(data) if earliest < math.inf else len(data))
    if sizes is None:
        reach = max(1.5 * n / len(data), 10) if status == "reachable" else 10
        sizes = default_sizes(problem, peak_sizes(forecaster.study, lam), reach)
    penalties = problem.penalties(lam, len(sizes))
    return Plan(
        status=status,
        goal=goal,
        n=int(n) if status == "reachable" else None,
        low=earliest,
        high=_settles(grid, high, wanted),
        floor=float(error[-1]),
        floor_low=floor_low,
        floor_high=float(high[-1]),
        curve=forecaster.curve(sizes, penalties, forecaster.estimates(sizes * 1.0, penalties)),
    )


def _search_sizes(study: Study, lam: ArrayLike | str) -> Floats:
    inside = default_sizes(study.problem, reach=0.6)
    beyond = len(study) * np.r_[np.geomspace(1, 1000, 55), 1e4, _UNLIMITED]
    past_peaks = np.outer(peak_sizes(study, lam), [1, 1.1, 1.3, 1.6, 2.2]).ravel()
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
