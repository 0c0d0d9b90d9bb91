"""The few numbers that describe a trained student. Each array has the shape (points,)."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices, Mask
from curvecast.gaussian.teachers import LEAST_VARIANCE


class State(NamedTuple):
    """The overlaps of (2.7). h is a new sample's score less the offset, and ν the noisy field."""

    V: Floats
    """How far a unit of force moves a training sample's own score."""
    q: Floats
    """E[h²]."""
    m: Floats
    """E[νh]."""
    conditional_variance: Floats
    """Var(ν | h) = ρ − m²/q. This and the next are kept since those differences lose digits."""
    residual_variance: Floats
    """E[(ν − h)²] = ρ + q − 2m."""
    squared_norm: Floats
    """|w|²."""
    offset: Floats
    """The constant b in the score."""

    def at(self, points: Indices | Mask | slice) -> "State":
        return State(*(part[points] for part in self))

    def floored(self, least: float = LEAST_VARIANCE) -> "State":
        """With variances that can be divided by."""
        return self._replace(
            conditional_variance=self.conditional_variance + least,
            residual_variance=self.residual_variance + least,
        )

    @property
    def alignment(self) -> Floats:
        """m/√q: the standard deviation of the part of the field that the score explains."""
        return np.where(self.q > 0, self.m / np.sqrt(self.q), 0)


class Hats(NamedTuple):
    """V̂, q̂ and m̂: all that the weights need to know of the samples."""

    V: Floats
    q: Floats
    m: Floats
