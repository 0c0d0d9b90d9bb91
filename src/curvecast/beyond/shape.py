"""How far the logarithm of the error falls beyond the pilot, at the best penalty.

The theory knows how ridge's squared error falls on Gaussian rows with the pilot's spectrum. The
learner's own errors know its loss, its metric and its rows' quirks. A `Blend` weighs the two.
"""

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.beyond.calibration import Blend, Calibration
from curvecast.beyond.own_course import OwnCourse
from curvecast.beyond.posterior import Posterior
from curvecast.inside.heights import Heights
from curvecast.problem import Problem
from curvecast.records.trend import BAND_DEVIATIONS

_USUAL_POWER = 0.3
"""With which the gap between the test and the training error is taken to close."""
_BEND = 2.5
"""Ridge's late gains on classes only bring scores nearer to ±1, and change few signs."""
_EXACT_FIT = 0.1
"""A training error below about this share of the test error counts as none."""
_LEAST_LEAD = 0.05
"""In log error. Leads over the baseline that are smaller have no ratio to speak of."""
_UNAIDED_OWN_SHARE = 0.8


class Shape:
    def __init__(self, heights: Heights, posteriors: list[Posterior], tuned: Calibration) -> None:
        """There are no posteriors where the rows cannot be turned into numbers."""
        self._heights = heights
        self._problem = heights.problem
        self._tuned = tuned
        self._blend: Blend = getattr(tuned, blend_name(self._problem))
        self._posteriors = posteriors
        self._own = OwnCourse.of(heights, tuned)

    def falls(self, sizes: Floats) -> tuple[Floats, Floats, Floats]:
        """The expected fall from the first size, and the log error's variances below and above."""
        blend = self._blend
        multiples = sizes / sizes[0]
        own = self._own.fall(multiples)
        closing = self._own._replace(power=_USUAL_POWER).fall(multiples)
        own_share = blend.own_share * self._own.trust
        quiet = blend.quiet_share * self._quietness() * own
        modelled, variance = np.zeros((2, len(sizes)))
        if self._posteriors:
            each_modelled = [self._modelled(each, sizes, own) for each in self._posteriors]
            modelled, variance = np.mean(each_modelled, axis=0)
        else:
            own_share = max(own_share, _UNAIDED_OWN_SHARE)
        expected = modelled + own_share * own + quiet + blend.gap_share * closing
        # Where there is much room to fall, a small forecast fall may be wrong too.
        room = self._tuned.gap_misfit_share * (1 - self._own.floor_share) * (1 - multiples**-0.5)
        variance += room**2 + (self._tuned.quiet_misfit_share * quiet) ** 2
        # The band always allows that the learner keeps its pace.
        below = np.hypot(
            blend.misfit_below * expected, np.maximum(own - expected, 0) / BAND_DEVIATIONS
        )
        above = blend.misfit_above * expected
        if self._problem.has_estimator:
            # It also allows that the training error falls no further, and is the noise.
            last = self._heights.estimate(self._heights.largest_size, None)
            gap = np.log((last.test_error + TINY) / (max(last.train_error, 0) + TINY))
            above = np.fmax(above, (expected - max(gap, 0)) / BAND_DEVIATIONS)
        return expected, variance + below**2, variance + above**2

    def _quietness(self) -> float:
        """Rows that are all fitted exactly show quiet labels, if they outnumber the columns."""
        pilot = self._heights.pilot
        if pilot is None:
            return 0.0
        rows = self._heights.largest_size
        exactness = np.exp(-self._own.floor_share / _EXACT_FIT)
        return float(exactness * (rows / (rows + pilot.dimension)) ** 2)

    def _modelled(self, posterior: Posterior, sizes: Floats, own: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of the theory's part."""
        problem = self._problem
        falls = np.maximum(posterior.risk_falls(sizes), 0)
        weights = posterior.weights.ravel()
        if problem.task.is_classification:
            falls = self._steepness(posterior, sizes) * np.log1p(_BEND * falls) / _BEND
        else:
            # Quiet labels are believed as far as the learner's own pace bears them out.
            weights = posterior.open_weights.ravel()
            falls = np.minimum(problem.metric.relative_fall * falls, self._tuned.pace_leeway * own)
        falls *= self._blend.theory_share
        expected = weights @ falls
        return expected, weights @ (falls - expected) ** 2

    def _steepness(self, posterior: Posterior, sizes: Floats) -> float:
        """How far the log error falls for each step of ridge's.

        With many classes it is as it has been so far, from the baseline down to the pilot.
        """
        problem = self._problem
        if not problem.task.has_many_classes or problem.has_estimator or problem.baseline <= 0:
            return problem.metric.relative_fall
        risk = np.sum(posterior.weights * posterior.least_risks(sizes)[..., 0])
        unexplained = risk / np.mean(posterior.hypotheses.pilot.targets**2)
        error = self._heights.estimate(self._heights.largest_size, None).test_error
        left = max(error, 0.5 / len(problem.data)) / (problem.baseline + TINY)
        own_lead, ridge_lead = _LEAST_LEAD - np.log(np.minimum([left, unexplained], 1))
        return float(own_lead / ridge_lead)


def blend_name(problem: Problem) -> str:
    """Its field in `Calibration`."""
    task = problem.task
    if problem.has_estimator:
        return "classifier" if task.is_classification else "regressor"
    if task.is_classification:
        return "many_classes" if task.has_many_classes else "two_classes"
    return "ridge" if problem.is_ridge else "other_regression"
