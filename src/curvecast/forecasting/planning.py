"""The size at which a forecast meets a goal."""

import math
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from curvecast.arrays import TINY, Floats, Progress
from curvecast.forecasting.cautions import warn_of_no_signal
from curvecast.forecasting.projection import Projection
from curvecast.forecasting.score_projection import ScoreProjection
from curvecast.inside.estimate import Estimate
from curvecast.records.curve import Level
from curvecast.records.plan import FARTHEST_REACH, Status
from curvecast.records.trend import BAND_DEVIATIONS, Trend
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.words import rough

AnyProjection: TypeAlias = Projection | ScoreProjection

_LIKELY = 0.41
"""The share of the way to the band's edge that is its upper quartile."""
_UNLIKELY = 0.1
_FARTHEST_GAIN = 10
_SHORTEST_STEP = 1.5
_LONGEST_STEP = 4
"""These three are multiples of the labels in hand."""
_SMALLEST_USEFUL_PILOT = 100


class _Search(NamedTuple):
    """The forecast from small sizes up to the farthest that a pilot can speak of."""

    n: Floats
    estimates: list[Estimate]
    error: Floats
    low: Floats
    high: Floats


class Planner:
    """It answers any number of goals from one search. `wanted` is a goal as an error."""

    def __init__(self, projection: AnyProjection, lam: ArrayLike | str, duplicates: int) -> None:
        self.projection = projection
        self._lam = lam
        self._duplicates = duplicates
        self._searches: dict[float, _Search] = {}
        self.level = cache(self._level)
        self._sizes = _search_sizes(projection, lam)

    def curve(
        self, goal: float, sizes: NDArray[np.int64] | None, progress: Progress | None
    ) -> Curve:
        """The curve of a plan. By default it reaches past the size that the goal needs."""
        projection = self.projection
        wanted = projection.metric.flipped(goal)
        search = self._search_for(wanted, progress)
        rows = projection.rows
        n = self.crossing(wanted) if self._status(wanted) == "reachable" else rows
        if sizes is None:
            sizes = projection.default_sizes(self._lam, reach=max(1.2 * n / rows, _FARTHEST_GAIN))
        penalties = self._penalties(sizes)
        estimates = projection.estimates(sizes * 1.0, penalties)
        curve = projection.curve(sizes, penalties, estimates)
        if sizes.max() <= rows:
            warn_of_no_signal(projection.shows_learning)
        # The model at the planned size, and the gains, must be known whatever sizes are shown.
        known = curve.between_sizes.n
        if known[0] > min(n, rows) or known[-1] < max(n, _FARTHEST_GAIN * rows):
            both = np.r_[sizes, search.n]
            curve = replace(curve, trend=self._trend(both, estimates + search.estimates))
        return curve

    def with_whole_trend(self, curve: Curve) -> Curve:
        """For one that stops short of the sizes that `gain` is wanted at."""
        search = self._search(self._sizes)
        return replace(curve, trend=self._trend(search.n, search.estimates))

    def _trend(self, n: Floats, estimates: list[Estimate]) -> Trend:
        return self.projection.trend(n, self._penalties(n), estimates)

    def plan(self, goal: float, curve: Curve) -> Plan:
        """The verdict on a goal. `curve` is the one that the plan shows, and plays no part."""
        wanted = self.projection.metric.flipped(goal)
        search = self._search_for(wanted)
        status = self._status(wanted)
        if curve.alarms:
            status = "cannot_tell"
        earliest = _settles(search.n, search.low, wanted)
        if status == "cannot_tell":
            # A band that never meets the goal proves no more than that it is out of reach today.
            earliest = min(
                earliest, self.projection.farthest if earliest < math.inf else self.projection.rows
            )
        is_reachable = status == "reachable"
        even = int(n) if (n := self.crossing(wanted)) <= self.projection.farthest else None
        return Plan(
            status=status,
            goal=goal,
            n=even if is_reachable else None,
            low=earliest,
            high=_settles(search.n, search.high, wanted),
            floor=self._far.error,
            floor_low=self._floor_low,
            floor_high=self._far.high,
            curve=replace(curve, shows_learning=self.projection.shows_learning),
            likely=int(self._likely_crossing(wanted)) if is_reachable else None,
            today=self.level(self.projection.rows),
            ahead=self.level(_FARTHEST_GAIN * self.projection.rows),
            odds=self._odds(wanted),
            even=even,
            next_look=self._next_look(wanted, earliest) if status == "cannot_tell" else None,
            duplicates=self._duplicates,
        )

    def crossing(self, wanted: float) -> float:
        """The size from which the forecast itself meets the goal, however doubtful it is."""
        search = self._search_for(wanted)
        return _settles(search.n, search.error, wanted)

    def _level(self, n: int) -> Level:
        size = np.array([n * 1.0])
        estimates = self.projection.estimates(size, self._penalties(size))
        (low,), (high,) = self.projection.bands(size, estimates)
        return Level(n, float(estimates[0].test_error), float(low), float(high))

    def _status(self, wanted: float) -> Status:
        farthest = self.projection.farthest
        is_shown = wanted >= self.projection.shown_error
        is_likely = is_shown and self._likely_crossing(wanted) <= self.projection.farthest_promised
        # Where nothing is learnt, a dip below the baseline is luck.
        if is_likely and (self.projection.shows_learning or wanted >= self.projection.baseline):
            return "reachable"
        if self._floor_low > wanted and farthest > self.projection.rows:
            return "below_floor"
        odds = self._odds(wanted)
        return "unlikely" if odds is not None and odds < _UNLIKELY else "cannot_tell"

    def _odds(self, wanted: float) -> float | None:
        """A pilot that is tiny, or that shows no learning yet, cannot give them."""
        if self.projection.farthest == self.projection.rows or not self.projection.shows_learning:
            return None
        deviations = self._deviations_to(wanted)
        if wanted < self.projection.shown_error:
            deviations = min(deviations, 0.0)
        return None if math.isnan(deviations) else float(ndtr(deviations))

    def _deviations_to(self, wanted: float) -> float:
        """By how many the goal lies above the forecast, at the largest size that is trusted."""
        far = self._far
        edge = far.high if wanted > far.error else far.low
        with np.errstate(all="ignore"):
            # A band that reaches zero is even on a plain scale, and any other on a logarithmic one.
            if min(edge, wanted) > 0:
                return float(
                    BAND_DEVIATIONS * np.log(wanted / far.error) / abs(np.log(edge / far.error))
                )
            return float(BAND_DEVIATIONS * np.divide(wanted - far.error, abs(edge - far.error)))

    def _likely_crossing(self, wanted: float) -> float:
        search = self._search_for(wanted)
        # As for the odds, the band is even on a logarithmic scale, unless it starts from zero.
        plain = (1 - _LIKELY) * search.error + _LIKELY * search.high
        with np.errstate(all="ignore"):
            geometric = search.error ** (1 - _LIKELY) * search.high**_LIKELY
        upper_quartile = np.where(search.error > 0, geometric, plain)
        return _settles(search.n, upper_quartile, wanted)

    def _next_look(self, wanted: float, earliest: float) -> Level:
        """The size that should decide the matter.

        Two courses lie ahead: the forecast, and one that just meets the goal. It is decided where
        they have parted by more than a pilot of that size would blur.
        """
        rows = self.projection.rows
        deciding = 2.0 * rows
        if self._odds(wanted) is not None:
            sizes = rows * np.geomspace(_SHORTEST_STEP, _LONGEST_STEP, 7)
            today, *later = (self.level(round(n)) for n in (rows, *sizes))
            parting = abs(self._deviations_to(wanted)) * np.array(
                [each.high - each.low for each in later]
            )
            blur = -ndtri(_UNLIKELY) * (today.high - today.low) * np.sqrt(rows / sizes)
            # A goal so near the forecast that no such size decides it is approached by steps.
            deciding = min(sizes[parting > blur], default=deciding)
        # Where the forecast meets the goal soon, that size decides it as well as any.
        deciding = min(deciding, max(self.crossing(wanted), _SHORTEST_STEP * rows))
        # Labels that the goal needs anyway are not wasted, unless it is more likely out of reach.
        is_doubtful = (self._odds(wanted) or 1) < 0.5
        total = deciding if is_doubtful else np.clip(earliest, deciding, _LONGEST_STEP * rows)
        trusted = min(2 * self.projection.fewest, _LONGEST_STEP * rows)
        total = max(total, _SMALLEST_USEFUL_PILOT, trusted)
        return self.level(rows + rough(total - rows))

    @property
    def _far(self) -> Level:
        return self.level(FARTHEST_REACH * self.projection.rows)

    @cached_property
    def _floor_low(self) -> float:
        return float(np.minimum(self._far.low, self.projection.floor))

    def _search_for(self, wanted: float, progress: Progress | None = None) -> _Search:
        search = self._search(self._sizes, progress)
        # Small sizes are rough and slow, so they are tried only for a goal that is that easy.
        while search.n[0] > 2 and np.all(search.low <= wanted):
            search = self._search(np.r_[max(search.n[0] // 2, 2), search.n], progress)
        return search

    def _search(self, n: Floats, progress: Progress | None = None) -> _Search:
        if n[0] not in self._searches:
            estimates = self.projection.estimates(n, self._penalties(n), progress)
            error = np.array([each.test_error for each in estimates])
            low, high = self.projection.bands(n, estimates)
            self._searches[n[0]] = _Search(n, estimates, error, low, high)
        return self._searches[n[0]]

    def _penalties(self, sizes: NDArray[Any]) -> Floats | None:
        return self.projection.penalties(self._lam, len(sizes))


def _search_sizes(projection: AnyProjection, lam: ArrayLike | str) -> Floats:
    inside = projection.default_sizes(reach=0.6)
    beyond = projection.rows * np.geomspace(1, FARTHEST_REACH, 37)
    past_peaks = np.outer(projection.peaks(lam), [1, 1.1, 1.3, 1.6, 2.2]).ravel()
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
