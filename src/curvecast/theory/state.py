"""The few numbers that describe a trained student."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices, Mask


class State(NamedTuple):
    """One entry a point. h is a new sample's score less the intercept, and ν the noisy field."""

    V: Floats
    q: Floats
    """E[h²]."""
    m: Floats
    """E[νh]."""
    doubt: Floats
    """Var(ν | h). Like `distance` it follows from q and m, but only by cancellation."""
    distance: Floats
    """E[(ν − h)²]."""
    norm: Floats
    """|w|²."""
    offset: Floats
    """The intercept."""

    def at(self, points: Indices | Mask | slice) -> "State":
        return State(*(part[points] for part in self))

    @property
    def alignment(self) -> Floats:
        """m/√q: the standard deviation of the part of the field that the score explains."""
        return np.where(self.q > 0, self.m / np.sqrt(self.q), 0)


class Hats(NamedTuple):
    """V̂, q̂ and m̂: all that the weights need to know of the samples."""

    V: Floats
    q: Floats
    m: Floats
