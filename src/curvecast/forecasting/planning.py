"""The size at which a forecast meets a goal."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import TINY, Floats, Progress
from curvecast.checks import as_number, as_whole_sizes
from curvecast.errors import InputError
from curvecast.forecasting import cautions
from curvecast.forecasting.cautions import farthest_trusted, warn_of_easy_goal
from curvecast.forecasting.floor import proven_floor
from curvecast.forecasting.forecaster import Forecaster, read_rows
from curvecast.forecasting.methods import checked_method, choose_heights
from curvecast.forecasting.sizes import default_sizes, peak_sizes
from curvecast.forecasting.study import Study
from curvecast.inside.estimate import Estimate
from curvecast.learners.problem import ROW_DEFAULTS, Problem, RowOptions, as_problem
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.curve import Curve
from curvecast.results.plan import Level, Plan, Status
from curvecast.results.trend import Trend
from curvecast.results.words import rough

_UNLIMITED = 1e7
"""This many times the pilot's size stands for unlimited labels."""
_LIKELY = 0.41
"""The share of the way to the band's edge that is its upper quartile."""
_FARTHEST_GAIN = 10
_LONGEST_STEP = 4
"""These two are multiples of the labels in hand."""
_SMALLEST_USEFUL_PILOT = 100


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
        plan, _ = plan_of(as_problem(X, y, options), goal, sizes, lam, advance)
        return plan


def plan_of(
    problem: Problem, goal: float, sizes: ArrayLike | None, lam: float | str, advance: Progress
) -> tuple[Plan, "Planner"]:
    goal = checked_goal(problem, goal, lam)
    n = None if sizes is None else as_whole_sizes(sizes, minimum=2)
    planner = Planner(read_rows(problem), lam)
    return planner.plan(goal, n, advance), planner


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


class _Search(NamedTuple):
    """The forecast from small sizes up to unlimited labels."""

    n: Floats
    estimates: list[Estimate]
    error: Floats
    low: Floats
    high: Floats


class Planner:
    """It answers any number of goals from one search. No plan rests on copies."""

    def __init__(self, study: Study, lam: ArrayLike | str, ready: Forecaster | None = None) -> None:
        """A forecaster that is `ready` for the same study saves work."""
        self._lam = lam
        self._duplicates = study.copies.repeats if study.copies else 0
        self._searches: dict[float, _Search] = {}
        study = study.without_copies()
        self._sizes = _search_sizes(study, lam)
        # Only ridge's "auto" chooses its method by the sizes.
        if ready is None or self._duplicates or checked_method(study.problem) == "auto":
            penalties = study.problem.penalties(lam, len(self._sizes))
            ready = Forecaster(study, choose_heights(study, self._sizes, penalties))
        self.forecaster = ready
        self._problem = study.problem

    def plan(
        self, goal: float, sizes: NDArray[np.int64] | None, progress: Progress | None = None
    ) -> Plan:
        forecaster = self.forecaster
        search = self._search_for(goal, progress)
        rows = len(self._problem.data)
        n = self.crossing(goal) if self._status(goal) == "reachable" else rows
        if sizes is None:
            peaks = peak_sizes(forecaster.study, self._lam)
            sizes = default_sizes(self._problem, peaks, reach=max(1.5 * n / rows, _FARTHEST_GAIN))
        penalties = self._penalties(sizes)
        estimates = forecaster.estimates(sizes * 1.0, penalties)
        curve = forecaster.curve(sizes, penalties, estimates)
        if curve.shows_learning is None:
            cautions.warn_of_no_signal(forecaster.belief)
        # The model at the planned size, and the gains, must be known whatever sizes are shown.
        known = curve.between_sizes.n
        if known[0] > min(n, rows) or known[-1] < max(n, _FARTHEST_GAIN * rows):
            both = np.r_[sizes, search.n]
            curve = replace(curve, trend=self._trend(both, estimates + search.estimates))
        return self.answer(goal, curve)

    def with_whole_trend(self, curve: Curve) -> Curve:
        """For one that stops short of the sizes that `gain` is wanted at."""
        search = self._search(self._sizes)
        return replace(curve, trend=self._trend(search.n, search.estimates))

    def _trend(self, n: Floats, estimates: list[Estimate]) -> Trend:
        return self.forecaster.trend(n, self._penalties(n), estimates)

    def answer(self, goal: float, curve: Curve) -> Plan:
        """With a curve that is at hand."""
        search = self._search_for(goal)
        wanted = self._error_of(goal)
        data = self._problem.data
        status = self._status(goal)
        earliest = _settles(search.n, search.low, wanted)
        if status == "cannot_tell":
            # A band that never meets the goal proves no more than that it is out of reach today.
            earliest = min(earliest, farthest_trusted(data) if earliest < math.inf else len(data))
        is_reachable = status == "reachable"
        return Plan(
            status=status,
            goal=goal,
            n=int(self.crossing(goal)) if is_reachable else None,
            low=earliest,
            high=_settles(search.n, search.high, wanted),
            floor=float(search.error[-1]),
            floor_low=self._floor_low,
            floor_high=float(search.high[-1]),
            curve=replace(curve, shows_learning=self.shows_learning),
            likely=int(self._likely_crossing(goal)) if is_reachable else None,
            today=self.level(len(data)),
            next_look=self._next_look(earliest) if status == "cannot_tell" else None,
            duplicates=self._duplicates,
        )

    def crossing(self, goal: float) -> float:
        """The size from which the forecast itself meets the goal, however doubtful it is."""
        search = self._search_for(goal)
        return _settles(search.n, search.error, self._error_of(goal))

    def level(self, n: int) -> Level:
        size = np.array([n * 1.0])
        estimates = self.forecaster.estimates(size, self._penalties(size))
        (low,), (high,) = self.forecaster.bands(size, estimates)
        return Level(n, float(estimates[0].test_error), float(low), float(high))

    @property
    def shows_learning(self) -> bool:
        return cautions.shows_learning(self.forecaster.belief)

    def _status(self, goal: float) -> Status:
        data = self._problem.data
        wanted = self._error_of(goal)
        farthest = farthest_trusted(data)
        is_likely = self._likely_crossing(goal) < math.inf and self.crossing(goal) <= farthest
        # Where nothing is learnt, a dip below the baseline is luck.
        if is_likely and (self.shows_learning or wanted >= self._problem.baseline):
            return "reachable"
        if self._floor_low > wanted and farthest > len(data):
            return "below_floor"
        return "cannot_tell"

    def _likely_crossing(self, goal: float) -> float:
        search = self._search_for(goal)
        upper_quartile = (1 - _LIKELY) * search.error + _LIKELY * search.high
        return _settles(search.n, upper_quartile, self._error_of(goal))

    def _next_look(self, earliest: float) -> Level:
        """Labels that the goal needs anyway are not wasted, but it may prove out of reach first."""
        data = self._problem.data
        rows = len(data)
        total = np.clip(earliest, 2 * rows, _LONGEST_STEP * rows)
        total = max(total, _SMALLEST_USEFUL_PILOT, 2 * cautions.fewest_trusted(data))
        return self.level(rows + rough(total - rows))

    @cached_property
    def _floor_low(self) -> float:
        lowest = self._search(self._sizes).low[-1]
        return float(np.minimum(lowest, proven_floor(self.forecaster.study)))

    def _search_for(self, goal: float, progress: Progress | None = None) -> _Search:
        search = self._search(self._sizes, progress)
        # Small sizes are rough and slow, so they are tried only for a goal that is that easy.
        while search.n[0] > 2 and np.all(search.low <= self._error_of(goal)):
            search = self._search(np.r_[max(search.n[0] // 2, 2), search.n], progress)
        return search

    def _search(self, n: Floats, progress: Progress | None = None) -> _Search:
        if n[0] not in self._searches:
            estimates = self.forecaster.estimates(n, self._penalties(n), progress)
            error = np.array([each.test_error for each in estimates])
            low, high = self.forecaster.bands(n, estimates)
            self._searches[n[0]] = _Search(n, estimates, error, low, high)
        return self._searches[n[0]]

    def _error_of(self, goal: float) -> float:
        score = self._problem.metric.score
        return score.flipped(goal) if score else goal

    def _penalties(self, sizes: NDArray[Any]) -> Floats | None:
        return self._problem.penalties(self._lam, len(sizes))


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
