"""What every method for the heights shares: the best penalty, the threshold, and many sizes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.inside.estimate import Estimate, HeldOut
from curvecast.inside.interpolation import interpolated
from curvecast.inside.pilot import Pilot
from curvecast.inside.tuning import PenaltySearch
from curvecast.metrics.confusion import best_threshold
from curvecast.metrics.metric import Metric
from curvecast.problem import Problem

_MOST_EXACT_SIZES = 4
_SMOOTH_SIZE = 100


class Heights(ABC):
    """The held-out error at sizes inside the pilot. A lam of None is the best one."""

    name: str
    largest_size: float
    curvature = 1.0
    """A typical second derivative of the loss: λ acts as λ/curvature does on ridge."""
    last_step = 2.0
    """The learner's own slope is measured from the largest size over this."""
    is_costly = False
    """Whether a curve is solved at a few sizes, and interpolated."""
    patience = 1
    """After how many steps without a gain a search for the penalty ends. Noise calls for more."""
    least_gain = 1.5e-3
    """The relative fall in error that counts as a gain."""

    def __init__(self, problem: Problem, pilot: Pilot | None) -> None:
        """An estimator has no `pilot`, and its own penalty."""
        self.problem = problem
        self.pilot = pilot
        self._at = cache(self._at_threshold)

    @abstractmethod
    def solve(self, n: float, lam: float, metric: Metric, *, quick: bool = False) -> Estimate:
        """`quick` gives only a test error, good enough to compare penalties, and the scores."""

    def may_peak(self, n: Floats, lam: Floats) -> Mask:
        """The sizes that must be solved, since the curve may not be smooth there."""
        return np.zeros(len(n), bool)

    def hurried(self) -> "Heights":
        """Rougher heights from fewer fits, to tell whether a model deserves more."""
        return self

    def method_at(self, n: Floats, lam: Floats | None) -> str:
        return self.name

    def estimate(self, n: float, lam: float | None) -> Estimate:
        if self.pilot is None:
            return self._at(round(n), np.nan)
        return self._at(n, self.best_penalty(n) if lam is None else lam)

    def best_penalty(self, n: float) -> float:
        return self._search.best(n)

    def settings(self, lam: float | None) -> tuple[float, float]:
        """The penalty and the threshold at the largest size, with no more work than they take."""
        if self.pilot is None:
            return np.nan, 0.0
        lam = self.best_penalty(self.largest_size) if lam is None else lam
        is_tuned = self.problem.tunes_threshold
        return lam, self.estimate(self.largest_size, lam).threshold if is_tuned else 0.0

    def estimates(self, n: Floats, lam: Floats | None) -> Iterator[Estimate]:
        """`n` rises, since one size is the next one's start."""

        def solve(index: int) -> Estimate:
            return self.estimate(n[index], None if lam is None else lam[index])

        if self.pilot is None:
            # An estimator's curve may have a step, as where its trees first have rows to split.
            is_exact = (n < _SMOOTH_SIZE) | (len(n) <= _MOST_EXACT_SIZES)
            return interpolated(solve, n, np.ones(len(n)), is_exact)
        if not self.is_costly or (lam is not None and np.ptp(lam)):
            return map(solve, range(len(n)))
        rough = np.zeros(len(n), bool) if lam is None else self.may_peak(n, lam)
        return interpolated(solve, n, self._rough_curve(self.pilot, n, lam), rough)

    def held_out(self, n: float, lam: float, metric: Metric) -> HeldOut | None:
        """The scores that `metric` asks for. None if the method failed."""
        return self.solve(n, lam, metric, quick=True).held_out

    def _at_threshold(self, n: float, lam: float) -> Estimate:
        metric = self.problem.metric
        if not self.problem.tunes_threshold:
            return self.solve(n, lam, metric)
        assert metric.of_counts
        scores = self.held_out(n, lam, self.problem.penalty_guide)
        threshold = 0.0 if scores is None else best_threshold(metric.of_counts, *scores)
        return self.solve(n, lam, metric.with_threshold(threshold))._replace(threshold=threshold)

    def _rough_curve(self, pilot: Pilot, n: Floats, lam: Floats | None) -> Floats:
        """A cheap curve of about the right shape. Ridge's shows where there is a peak."""
        n = np.minimum(n, len(pilot))
        if lam is None or not self.problem.learner.loss.takes_real_labels:
            return pilot.ridge.errors(n, pilot.ridge.best_penalties(n))[0]
        return pilot.ridge.errors(n, lam / self.curvature)[0]

    @cached_property
    def _search(self) -> PenaltySearch:
        assert self.pilot
        guide = self.problem.penalty_guide
        return PenaltySearch(
            self.pilot,
            lambda n, lam: self.solve(n, lam, guide, quick=True).test_error,
            rows=len(self.problem.data),
            largest_size=self.largest_size,
            curvature=self.curvature,
            is_costly=self.is_costly,
            patience=self.patience,
            least_gain=self.least_gain,
        )
