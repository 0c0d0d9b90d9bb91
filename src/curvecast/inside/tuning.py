"""The best penalty at any size, from searches at a few."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, cached_property

import numpy as np

from curvecast.inside.pilot import Pilot

_STEP = 4.0
"""Between the penalties that are tried, and between the sizes at which they are."""
_TOP_SHARE = 0.85
_AMPLE_ROWS_A_FEATURE = 15
_AMPLE_ROWS = 3000
"""Past both, the penalty matters too little to be worth a search."""
_NEAR_BASELINE = 0.9
_LEAST_OF_OWN_VARIANCE = 0.003
"""Of what a row has beyond the axes that half of the training rows could span."""


@dataclass(frozen=True)
class PenaltySearch:
    """It searches at a few sizes, the rungs, and interpolates: the error is flat about its least.

    The rungs stay below the pilot's size. There the error is a mean over training sets, and smooth.
    The keywords are those of the `Heights` that `error_at` belongs to.
    """

    pilot: Pilot
    error_at: Callable[[float, float], float]
    """(n, lam) -> the error."""
    _: KW_ONLY
    rows: int
    """Those in hand, of which the pilot may be a sample."""
    largest_size: float
    curvature: float
    is_costly: bool
    patience: int
    least_gain: float
    _found: dict[int, float] = field(default_factory=dict)

    def best(self, n: float) -> float:
        if n > _STEP**0.2 * self._top:
            at_top, here = self.pilot.best_ridge_penalties(np.array([self._top, n]))
            return self._at_rung(0) * min(here / at_top, 1)
        depth = max(np.log(self._top / n) / np.log(_STEP), 0)
        rung = int(depth)
        part = depth - rung
        if part < 0.2 or self._top / _STEP ** (rung + 1) < 3:
            return self._at_rung(rung)
        if part > 0.8:
            return self._at_rung(rung + 1)
        return self._at_rung(rung) ** (1 - part) * self._at_rung(rung + 1) ** part

    def has_found(self, n: float, lam: float) -> bool:
        """Whether a search has given this penalty for this size. Before any, it starts none."""
        return bool(self._found) and lam == self.best(n)

    @cached_property
    def _top(self) -> float:
        top = min(max(_TOP_SHARE * (self.rows - 1), 1.8), self.largest_size)
        ample = max(_AMPLE_ROWS_A_FEATURE * self.pilot.rank, _AMPLE_ROWS)
        return min(top, ample) if self.is_costly else top

    @cached_property
    def _blind_error(self) -> float:
        problem = self.pilot.problem
        return _NEAR_BASELINE * problem.judged_by(problem.penalty_guide).baseline

    def _at_rung(self, rung: int) -> float:
        if rung not in self._found:
            self._found[rung] = self._search(rung)
        return self._found[rung]

    def _search(self, rung: int) -> float:
        n = self._top / _STEP**rung
        energies = self.pilot.principal.energies
        unit = self.curvature / len(self.pilot)
        # Outside these, the penalty matters to no direction, or has flattened them all.
        low = 0.01 * unit * energies.min()
        if not self.pilot.problem.learner.loss.takes_real_labels:
            # Wide rows are separable. A weaker penalty then only scales the scores, and slowly.
            own_variance = energies[int(n) // 2 :].sum() / len(self.pilot)
            low = max(low, _LEAST_OF_OWN_VARIANCE * own_variance * self.pilot.problem.mean_weight)
        high = unit * max(30 * n * energies.max(), 1000 * energies.sum())
        guess = self.curvature * self.pilot.best_ridge_penalties(np.array([n]))[0]
        start = float(max(min(guess, 10 * unit * energies.sum()), low))

        @cache
        def error(step: int) -> float:
            found = self.error_at(n, start * _STEP**step)
            return float(np.nan_to_num(found, nan=np.inf))

        lowest, highest = (int(end) for end in np.log([low / start, high / start]) / np.log(_STEP))
        origin = 0
        if self.pilot.problem.data.task.classes and error(0) > self._blind_error:
            # While every row goes to the majority, the error is flat. A valley may lie far below.
            origin = min(range(0, max(lowest, -10) - 1, -2), key=error, default=0)
            if not error(origin) < 0.95 * error(0):
                origin = 0
        return start * _STEP ** self._descend(error, origin, lowest, highest)

    def _descend(
        self, error: Callable[[int], float], origin: int, lowest: int, highest: int
    ) -> float:
        """The bottom of the valley that `origin` lies in, or where it has flattened out."""
        best = origin
        for direction, end in ((1, highest), (-1, lowest)):
            step = best
            while step != end and abs(step - best) < self.patience:
                step += direction
                if error(best) == np.inf or error(step) < (1 - self.least_gain) * error(best):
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
        if promised_gain < self.least_gain * abs(error(best)):  # Within a parabola's error.
            return best
        return best + float(np.clip((below - above) / (2 * bend), -0.5, 0.5))
