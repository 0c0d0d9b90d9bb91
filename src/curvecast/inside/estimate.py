"""A forecast at one size, with what its uncertainty is made of."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from curvecast.arrays import Floats

BAND_DEVIATIONS = 1.645
"""A 90% band reaches this many standard deviations to each side."""


class Estimate(NamedTuple):
    lam: float
    test_error: float
    train_error: float
    deviations: Floats
    """What each row, or group of rows, adds to the error. Their squares sum to its variance."""
    log_sd_below: float = 0.0
    """With `log_sd_above`, the method's own standard deviation in log error."""
    log_sd_above: float = 0.0
    failure: str = ""
    """Why the errors are NaN."""

    @classmethod
    def failed(cls, lam: float, reason: str) -> "Estimate":
        return cls(lam, np.nan, np.nan, np.full(1, np.nan), failure=reason)

    def widened(self, log_sd: float) -> "Estimate":
        below, above = np.hypot([self.log_sd_below, self.log_sd_above], log_sd)
        return self._replace(log_sd_below=below, log_sd_above=above)


class Heights(Protocol):
    """A method for the held-out error at the sizes inside the pilot. lam=None is the best one."""

    name: str
    largest_size: float
    curvature: float
    """A typical second derivative of the loss: λ acts as λ/curvature does on ridge."""

    def estimate(self, n: float, lam: float | None) -> Estimate: ...

    def estimates(self, n: Floats, lam: Floats | None) -> Iterable[Estimate]:
        """`n` rises."""
