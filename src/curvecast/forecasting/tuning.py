"""A costly method at the best penalty and at many sizes, from few of its estimates."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Protocol

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.forecasting.interpolation import interpolated
from curvecast.inside.estimate import Estimate
from curvecast.inside.pilot import Pilot

_STEP = 4.0
"""Between the penalties that are tried, and between the sizes at which they are."""
_TOP_SHARE = 0.85
_AMPLE_ROWS_A_FEATURE = 15
_AMPLE_ROWS = 3000
"""Past both, the penalty matters too little to be worth a search."""
_NEAR_BASELINE = 0.9
_MOST_EXACT_SIZES = 8


class Engine(Protocol):
    """The error at one size and one penalty."""

    name: str
    largest_size: float
    curvature: float
    is_costly: bool
    patience: int
    """After how many steps without a gain a search for the penalty ends. Noise calls for more."""
    least_gain: float
    """The relative fall in error that counts as one."""

    def estimate(self, n: float, lam: float, *, quick: bool = False) -> Estimate: ...

    def may_peak(self, n: Floats, lam: Floats) -> Mask: ...


class Tuned:
    """It searches at a few sizes and interpolates, since the error is flat about its minimum.

    The sizes stay below the pilot's. There the error is a mean over training sets, and smooth.
    """

    def __init__(self, pilot: Pilot, engine: Engine) -> None:
        self._pilot = pilot
        self._engine = engine
        self.name = engine.name
        self.curvature = engine.curvature
        self.largest_size = engine.largest_size
        self._at_size = cache(engine.estimate)
        self._top = min(max(_TOP_SHARE * (len(pilot) - 1), 1.8), engine.largest_size)
        if engine.is_costly:
            self._top = min(self._top, max(_AMPLE_ROWS_A_FEATURE * pilot.rank, _AMPLE_ROWS))
        self._at_rung = cache(self._search)

    def estimate(self, n: float, lam: float | None) -> Estimate:
        return self._at_size(n, self._best(n) if lam is None else lam)

    def estimates(self, n: Floats, lam: Floats | None) -> Iterator[Estimate]:
        """`n` rises, since one size is the next one's start."""

        def solve(index: int) -> Estimate:
            return self.estimate(n[index], None if lam is None else lam[index])

        if not self._engine.is_costly or (lam is not None and np.ptp(lam)):
            return map(solve, range(len(n)))
        rough = np.zeros(len(n), bool) if lam is None else self._engine.may_peak(n, lam)
        return interpolated(solve, n, self._guide(n, lam), rough)

    def _guide(self, n: Floats, lam: Floats | None) -> Floats:
        """A cheap curve of roughly the right shape. Ridge's shows where there is a peak."""
        ridge = self._pilot.ridge
        if lam is None or not self._pilot.problem.learner.loss.takes_real_labels:
            return ridge.errors(n, ridge.best_penalties(n))[0]
        return ridge.errors(n, lam / self.curvature)[0]

    def _best(self, n: float) -> float:
        if n > _STEP**0.2 * self._top:
            at_top, here = self._pilot.ridge.best_penalties(np.array([self._top, n]))
            return self._at_rung(0) * min(here / at_top, 1)
        depth = max(np.log(self._top / n) / np.log(_STEP), 0)
        rung = int(depth)
        part = depth - rung
        if part < 0.2 or self._top / _STEP ** (rung + 1) < 3:
            return self._at_rung(rung)
        if part > 0.8:
            return self._at_rung(rung + 1)
        return self._at_rung(rung) ** (1 - part) * self._at_rung(rung + 1) ** part

    def _search(self, rung: int) -> float:
        n = self._top / _STEP**rung
        energies = self._pilot.principal.energies
        unit = self._engine.curvature / len(self._pilot)
        # Outside these, the penalty matters to no direction, or has flattened them all.
        low = 0.01 * unit * energies.min()
        high = unit * max(30 * n * energies.max(), 1000 * energies.sum())
        guess = self._engine.curvature * self._pilot.ridge.best_penalties(np.array([n]))[0]
        start = float(np.clip(guess, low, 10 * unit * energies.sum()))

        @cache
        def error(step: int) -> float:
            found = self._engine.estimate(n, start * _STEP**step, quick=True).test_error
            return float(np.nan_to_num(found, nan=np.inf))

        lowest, highest = (int(end) for end in np.log([low / start, high / start]) / np.log(_STEP))
        origin = 0
        blind = _NEAR_BASELINE * self._pilot.problem.baseline
        if self._pilot.problem.data.task.classes and error(0) > blind:
            # While every row goes to the majority, the error is flat. A valley may lie far below.
            origin = min(range(0, max(lowest, -10) - 1, -2), key=error, default=0)
            if not error(origin) < 0.95 * error(0):
                origin = 0
        return start * _STEP ** _descend(error, origin, lowest, highest, self._engine)


class Untuned:
    """For a learner that has its own penalty."""

    def __init__(self, engine: Engine) -> None:
        self.name = engine.name
        self.curvature = engine.curvature
        self.largest_size = engine.largest_size
        self._at_size = cache(lambda n: engine.estimate(n, np.nan))

    def estimate(self, n: float, lam: float | None) -> Estimate:
        return self._at_size(round(n))

    def estimates(self, n: Floats, lam: Floats | None) -> Iterator[Estimate]:
        # An estimator's curve may have a step, as where its trees first have rows enough to split.
        is_exact = np.full(len(n), len(n) <= _MOST_EXACT_SIZES)
        return interpolated(lambda k: self.estimate(n[k], None), n, np.ones(len(n)), is_exact)


def _descend(
    error: Callable[[int], float], origin: int, lowest: int, highest: int, engine: Engine
) -> float:
    """The bottom of the valley that `origin` lies in, or the place where it has flattened out."""
    best = origin
    for direction, end in ((1, highest), (-1, lowest)):
        step = best
        while step != end and abs(step - best) < engine.patience:
            step += direction
            if error(best) == np.inf or error(step) < (1 - engine.least_gain) * error(best):
                best = step
        if best != origin:
            break
    if best in (lowest, highest):
        return best
    below = error(best - 1)
    above = error(best + 1)
    bend = below + above - 2 * error(best)
    if not 0 < bend < np.inf:
        return best
    promised_gain = (below - above) ** 2 / (8 * bend)
    if promised_gain < engine.least_gain * abs(error(best)):  # Less than a parabola's own error.
        return best
    return best + float(np.clip((below - above) / (2 * bend), -0.5, 0.5))
