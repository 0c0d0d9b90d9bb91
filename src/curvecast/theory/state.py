"""The few numbers that describe a trained student."""

from typing import NamedTuple

from curvecast.arrays import Floats


class State(NamedTuple):
    """One entry a point. h is the student's score on a new sample, and ν the noisy field."""

    V: Floats
    q: Floats
    """E[h²]."""
    m: Floats
    """E[νh]."""
    doubt: Floats
    """Var(ν | h). Like `distance` it follows from q and m, but only by cancellation."""
    distance: Floats
    """E[(ν − h)²]."""
