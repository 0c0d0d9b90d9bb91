"""A forecast at one size, with what its uncertainty is made of."""

from typing import NamedTuple, Self

import numpy as np

from curvecast.arrays import TINY, Floats

SHARED_ROWS = 1.2
"""The rows are the training sets' source too, which widens their noise as a test set."""
_MOST_HELD_OUT = 200_000


class HeldOut(NamedTuple):
    """Targets, and the scores that they got from models which had not seen them."""

    targets: Floats
    scores: Floats

    @classmethod
    def pooled(cls, parts: list["HeldOut"]) -> Self:
        """Of as many training sets as hold an ample number of scores."""
        kept = parts[: max(_MOST_HELD_OUT // parts[0].scores.size, 1)]
        return cls(*map(np.concatenate, zip(*kept, strict=True)))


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
    threshold: float = 0.0
    """The score from which the second of two classes is predicted."""
    held_out: HeldOut | None = None
    """A quick estimate's own scores, if it drew any."""

    @classmethod
    def failed(cls, lam: float, reason: str) -> "Estimate":
        return cls(lam, np.nan, np.nan, np.full(1, np.nan), failure=reason)

    @classmethod
    def quick(cls, lam: float, test_error: float, held_out: HeldOut | None = None) -> "Estimate":
        return cls(lam, test_error, np.nan, np.zeros(1), held_out=held_out)

    @property
    def noise(self) -> float:
        """The standard deviation of the test error between pilots."""
        return SHARED_ROWS * float(np.linalg.norm(self.deviations))

    @property
    def relative_noise(self) -> float:
        return self.noise / (abs(self.test_error) + TINY)

    def widened(self, log_sd: float) -> "Estimate":
        below, above = np.hypot([self.log_sd_below, self.log_sd_above], log_sd)
        return self._replace(log_sd_below=below, log_sd_above=above)
