"""How far the logarithm of the error falls beyond the pilot, at the best penalty.

Two witnesses are heard. The theory knows how ridge's squared error falls on Gaussian rows with the
pilot's spectrum. The learner's own last step knows its loss, its metric and its rows' quirks.
"""

from typing import NamedTuple, Self

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.beyond.calibration import Blend, Calibration
from curvecast.beyond.posterior import Posterior
from curvecast.inside.heights import Heights
from curvecast.problem import Problem

_LAST_STEP = 2.0
"""The learner's own fall is measured from the largest size over this."""


class Falls(NamedTuple):
    """At each size."""

    expected: Floats
    variance: Floats
    hoped: Floats
    """If the labels are quiet, or the learner keeps its pace."""


class OwnCourse(NamedTuple):
    """The power law through the last step that levels off at the training error."""

    floor_share: float
    """Of the last height."""
    power: float

    @classmethod
    def of(cls, problem: Problem, heights: Heights, tuned: Calibration) -> Self:
        last = heights.estimate(heights.largest_size, None)
        before = heights.estimate(max(heights.largest_size / _LAST_STEP, 2), None)
        # A count of mistakes near zero says little of their rate.
        resolution = tuned.rate_resolution / len(problem.data) if problem.metric.is_rate else TINY

        def fall(first: float, second: float) -> float:
            ratio = (max(first, 0) + resolution) / (max(second, 0) + resolution)
            return float(np.log(ratio)) if 1 < ratio < np.inf else 0.0

        # The part of the error that comes from drift is no gap that more rows would close.
        lasting = problem.data.drift * last.test_error
        last_fall = fall(before.test_error - lasting, last.test_error - lasting)
        floor_share = np.nan_to_num(last.train_error / (last.test_error - lasting + TINY))
        if blend_name(problem) == "many_classes":
            # A class's scores grow with its count, so by chance some mask others. That fades.
            floor_share *= np.exp(-tuned.masking_rows * problem.task.outputs / heights.largest_size)
        # A model that its penalty holds back has a training error that still falls.
        train_fall = min(fall(before.train_error, last.train_error), last_fall)
        floor_share = np.clip(floor_share * np.exp(-tuned.train_fall_steps * train_fall), 0, 0.999)
        power = last_fall / np.log(_LAST_STEP) / (1 - floor_share)
        return cls(float(floor_share), float(min(power, tuned.steepest_power)))

    def fall(self, multiples: Floats) -> Floats:
        return -np.log(self.floor_share + (1 - self.floor_share) * multiples**-self.power)


class Shape:
    def __init__(
        self, problem: Problem, posteriors: list[Posterior], heights: Heights, tuned: Calibration
    ) -> None:
        self._problem = problem
        self._tuned = tuned
        self._blend: Blend = getattr(tuned, blend_name(problem))
        self._posteriors = posteriors
        self._own = OwnCourse.of(problem, heights, tuned)

    def falls(self, sizes: Floats) -> Falls:
        """From the first size."""
        blend = self._blend
        tuned = self._tuned
        own = self._own.fall(sizes / sizes[0])
        # Training rows that are all fitted exactly leave no sign of noise.
        exactness = np.exp(-self._own.floor_share / tuned.exact_fit_share)
        own_share = blend.own_share + blend.exact_own_share * exactness
        if self._problem.data.groups is not None:
            own_share += tuned.grouped_own_share
        if self._posteriors:
            each_modelled = [self._modelled(each, sizes) for each in self._posteriors]
            modelled = Falls(*np.mean(each_modelled, axis=0))
        else:
            modelled = Falls(*np.zeros((3, len(sizes))))
            own_share = tuned.unaided_own_share
        expected = modelled.expected + own_share * own
        # Where there is much room to fall, a small forecast fall may be wrong too.
        distance = 1 - np.sqrt(sizes[0] / sizes)
        room = tuned.gap_misfit_share * (1 - self._own.floor_share) * distance
        return Falls(
            expected,
            variance=modelled.variance + (blend.misfit_share * expected) ** 2 + room**2,
            hoped=np.maximum(modelled.hoped + own_share * own, blend.hoped_own_share * own),
        )

    def _modelled(self, posterior: Posterior, sizes: Floats) -> Falls:
        blend = self._blend
        falls = posterior.risk_falls(sizes)
        if blend.bend:
            falls = np.log1p(blend.bend * np.maximum(falls, 0)) / blend.bend
        falls = blend.theory_power * self._problem.metric.relative_fall * falls
        weights = posterior.weights.ravel()
        expected = weights @ falls
        quiet = -np.quantile(
            -falls,
            self._tuned.quiet_quantile,
            axis=0,
            weights=posterior.open_weights.ravel(),
            method="inverted_cdf",
        )
        return Falls(expected, weights @ (falls - expected) ** 2, quiet)


def blend_name(problem: Problem) -> str:
    """Its field in `Calibration`."""
    task = problem.task
    if problem.has_estimator:
        return "classifier" if task.is_classification else "regressor"
    if problem.is_softmax:
        return "softmax"
    if task.is_classification:
        return "many_classes" if task.has_many_classes else "two_classes"
    return "ridge" if problem.is_ridge else "other_regression"
