"""The power laws with a floor that may pass through a few measured errors, each with its weight.

The error at m times the largest size is h·(1 − share + share·m^−power). Real curves stray from such
a law, and the more the further back, so the last points count most.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from curvecast.arrays import Floats
from curvecast.beyond.calibration import ScorePrior

_POWERS, _SHARES = (
    grid.ravel() for grid in np.meshgrid(np.geomspace(0.05, 2, 40), np.geomspace(0.003, 1, 100))
)
_LEAST_MISFIT = 0.002
"""In log error. It keeps a law that happens to fit exactly from taking all the weight."""


@dataclass(frozen=True)
class PowerLaws:
    weights: Floats
    height: float
    """The error at the largest size."""
    height_doubt: float
    """The standard deviation of its logarithm."""

    @classmethod
    def through(cls, sizes: Floats, errors: Floats, expected: ScorePrior) -> Self:
        """The sizes rise, and the errors are positive."""
        multiples = sizes / sizes[-1]
        trust = multiples**expected.recency_power
        residuals = np.log(errors) + _falls(multiples)
        log_heights = residuals @ trust / trust.sum()
        misfits = (residuals - log_heights[:, None]) ** 2 @ trust
        # With the misfit's scale unknown, the likelihood is Student's.
        misfits += _LEAST_MISFIT**2
        freedom = len(sizes)
        prior = (np.log(_POWERS / expected.usual_power) / expected.power_spread) ** 2
        prior += (np.log(_SHARES) / expected.floor_spread) ** 2
        weights = softmax(-freedom / 2 * np.log(misfits) - prior / 2)
        log_height = weights @ log_heights
        variance = weights @ ((log_heights - log_height) ** 2 + misfits / freedom / trust.sum())
        return cls(weights, float(np.exp(log_height)), float(np.sqrt(variance)))

    def fall(self, multiples: Floats) -> tuple[Floats, Floats]:
        """Its mean and its variance, in log error, from the largest size."""
        falls = _falls(multiples)
        mean = self.weights @ falls
        return mean, self.weights @ (falls - mean) ** 2


def _falls(multiples: Floats) -> Floats:
    """(laws, multiples)."""
    return -np.log1p(_SHARES[:, None] * np.expm1(-np.outer(_POWERS, np.log(multiples))))
