"""What the learner's own errors inside the pilot say of its course beyond."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import boxcox

from curvecast.arrays import TINY, Floats
from curvecast.beyond.calibration import Calibration
from curvecast.inside.heights import Heights

_STEEPEST_POWER = 1.2
_MASKING_ROWS = 14
"""With fewer rows a class, least squares' training error is mostly from unequal counts."""
_RATE_RESOLUTION = 0.5
"""This many mistakes are added to both ends of the last step. Few say little of their rate."""


class OwnCourse(NamedTuple):
    """The power law through the last step that levels off at the training error.

    An estimator's pace fades too: one that fits its rows exactly shows no floor, but has one.
    """

    floor_share: float
    """Of the last height."""
    power: float
    trust: float
    """From 0 to 1. A slope through a handful of mistakes is mostly their luck."""
    fading: float
    """The power of the size with which the pace fades."""

    @classmethod
    def of(cls, heights: Heights, tuned: Calibration) -> Self:
        problem = heights.problem
        step = heights.last_step
        last = heights.estimate(heights.largest_size, None)
        before = heights.estimate(max(heights.largest_size / step, 2), None)
        resolution = _RATE_RESOLUTION / len(problem.data) if problem.metric.is_rate else TINY

        def fall(first: float, second: float) -> float:
            ratio = (max(first, 0) + resolution) / (max(second, 0) + resolution)
            return float(np.log(ratio)) if 1 < ratio < np.inf else 0.0

        # The part of the error that comes from drift is no gap that more rows would close.
        lasting = problem.data.drift * last.test_error
        last_fall = fall(before.test_error - lasting, last.test_error - lasting)
        floor_share = np.nan_to_num(last.train_error / (last.test_error - lasting + TINY))
        if problem.task.has_many_classes and problem.learner.loss.quadratic and heights.pilot:
            # A class's scores grow with its count, so by chance some mask others. That fades.
            floor_share *= np.exp(-_MASKING_ROWS * problem.task.outputs / heights.largest_size)
        # A model that its penalty holds back has a training error that still falls.
        train_fall = min(fall(before.train_error, last.train_error), last_fall) / np.log2(step)
        floor_share = np.clip(floor_share * np.exp(-tuned.train_fall_steps * train_fall), 0, 0.999)
        power = np.log1p(np.expm1(last_fall) / (1 - floor_share)) / np.log(step)
        noise = np.nan_to_num(last.relative_noise)
        trust = 1 / (1 + (noise / tuned.trusted_noise) ** 2)
        power = min(power, _STEEPEST_POWER)
        fading = tuned.pace_fading * problem.has_estimator
        return cls(float(floor_share), float(power), float(trust), fading)

    def fall(self, multiples: Floats) -> Floats:
        way = boxcox(multiples, -self.fading)  # Their logarithm, without fading.
        return -np.log(self.floor_share + (1 - self.floor_share) * np.exp(-self.power * way))
