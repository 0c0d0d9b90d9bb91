"""The scores on another test distribution (Canatar, Bordelon and Pehlevan 2021).

Training is as it was, and so is the law of the weights. Only q, m and the offset are taken anew.
"""

from collections.abc import Iterable

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.scenario import Scenario
from curvecast.theory.state import State
from curvecast.theory.students.base import WeightSpread


class Shift:
    def __init__(self, scenario: Scenario) -> None:
        assert scenario.test
        self._field_variance = scenario.test.scenario.field_variance
        self._beta = scenario.beta
        self._train = scenario.coordinates
        self._test = scenario.test.scenario.coordinates
        if scenario.learner.penalty or not self._train.is_aligned_with(self._test):
            self._train = self._train.expanded()
            self._test = self._test.expanded()
        self._mean_shift = scenario.test.mean_shift
        self._variances = _variances_along(self._train, self._test)
        trace = float(self._test.variances @ self._test.counts)
        self._unreached = max(trace - float(self._variances @ self._train.counts), 0.0)

    @property
    def space(self) -> Coordinates:
        """That in which the weights are to be given."""
        return self._train

    def of_draw(self, mean: WeightSpread, V_hat: float, lam: float) -> WeightSpread:
        """About its mean, the Gibbs measure has the covariance (λ + V̂Ω)⁻¹/β."""
        thermal = 1 / (self._beta * (lam + V_hat * self._train.variances))
        return WeightSpread(mean.centres, mean.variances + thermal, 1 / (self._beta * lam))

    def state(self, trained: State, weights: Iterable[WeightSpread]) -> State:
        """`weights` has an entry for each point."""
        q, m, moved = np.transpose([self._overlaps(each) for each in weights])
        rho = self._field_variance
        return trained._replace(
            q=q,
            m=m,
            conditional_variance=np.maximum(rho - m**2 / (q + TINY), 1e-16 * rho),
            residual_variance=np.maximum(rho - 2 * m + q, 0),
            offset=trained.offset + moved,
        )

    def _overlaps(self, weights: WeightSpread) -> tuple[float, float, float]:
        """q, m, and how far the features' new means move the score."""
        train = self._train
        test = self._test
        along = test.to_axes(weights.centres)
        q = float(np.mean(along**2 @ (test.variances * test.counts)))
        if np.isfinite(weights.variances).all():
            q += float(weights.variances @ (self._variances * train.counts))
        else:  # At a peak.
            q += np.inf
        q += weights.off_axes * self._unreached
        m = np.mean(along @ (test.cross * test.counts))
        if self._mean_shift is None:
            return float(q), float(m), 0.0
        moves = weights.centres @ self._mean_shift
        shift_along = train.to_axes(self._mean_shift)
        unreached = max(float(self._mean_shift @ self._mean_shift - shift_along @ shift_along), 0)
        # The move differs between training sets, which on average acts as noise.
        q += moves.var() + weights.variances @ shift_along**2 + weights.off_axes * unreached
        return float(q), float(m), float(moves.mean())


def _variances_along(train: Coordinates, test: Coordinates) -> Floats:
    """The test features' variance along each of the training features' axes."""
    if test.basis is None:
        return test.variances if train.basis is None else test.variances @ train.basis**2
    return test.variances @ train.to_axes(test.basis.T) ** 2
