"""A forecast at one size, with what its uncertainty is made of."""

from typing import NamedTuple, Protocol

import numpy as np

from curvecast.arrays import Floats

BAND_DEVIATIONS = 1.645
# The rows are the training sets' source too, which adds to their noise as a test set.
_SHARED_ROWS = 1.2
_FEW_ROWS = 1.5


class Estimate(NamedTuple):
    lam: float
    test_error: float
    train_error: float
    deviations: Floats
    """What each row, or group of rows, adds to the error. Their squares sum to its variance."""
    doubt_below: float = 0.0
    """With `doubt_above`, the model's own standard deviation in log error."""
    doubt_above: float = 0.0

    @classmethod
    def failed(cls, lam: float) -> "Estimate":
        return cls(lam, np.nan, np.nan, np.full(1, np.nan))

    @property
    def noise(self) -> float:
        """The standard deviation of `test_error` between pilots."""
        return _SHARED_ROWS * float(np.linalg.norm(self.deviations))

    def blurred(self, doubt: float) -> "Estimate":
        below, above = np.hypot([self.doubt_below, self.doubt_above], doubt)
        return self._replace(doubt_below=below, doubt_above=above)

    def band(self, n: float, *, skewed: bool) -> tuple[float, float]:
        """90% limits. `skewed` costs have a heavy tail, of which a pilot sees too little."""
        error, noise = self.test_error, self.noise
        if not np.isfinite(error):
            return error, error
        if error <= noise:
            reach = BAND_DEVIATIONS * noise
            return (error - reach if error < 0 else 0.0), error + reach * (1 + skewed)
        # The method itself errs with few rows, and by a little of the gap to the training error.
        gap = np.clip(1 - self.train_error / error, 0, 1)
        noise = float(np.hypot(noise / error, _FEW_ROWS / n + 0.02 * gap))
        above = np.hypot(noise * (1 + skewed * min(2 * noise, 0.5)), self.doubt_above)
        below = np.hypot(noise, self.doubt_below)
        return error * np.exp(-BAND_DEVIATIONS * below), error * np.exp(BAND_DEVIATIONS * above)

    def differs_from(self, other: "Estimate", n: float) -> bool:
        """Beyond the noise. Both were scored on the same rows, so what they share cancels."""
        gap = abs(self.test_error - other.test_error)
        if not np.isfinite(gap):
            return bool(gap > 0)
        noise = _SHARED_ROWS * np.linalg.norm(self.deviations - other.deviations)
        # Half of the models' variance is taken to be shared as well.
        doubts = [
            each.test_error * np.hypot(each.doubt_above, _FEW_ROWS / n) / np.sqrt(2)
            for each in (self, other)
        ]
        return bool(gap > 1.96 * np.linalg.norm([noise, *doubts]) + 0.005 * abs(self.test_error))


class Estimator(Protocol):
    """A method for the sizes inside the pilot."""

    name: str
    largest_size: float
    curvature: float
    """A typical second derivative of the loss: λ acts as λ/curvature does on ridge."""

    def estimate(self, n: float, lam: float | None) -> Estimate:
        """None stands for the best penalty."""
