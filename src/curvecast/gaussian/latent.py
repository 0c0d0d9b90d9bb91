"""What nonlinear features are made from. A learner that undoes the map sees no more than this."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.numerics.singular import thin_svd


class Latent(NamedTuple):
    """Uncorrelated variables of variance 1, in levels, and the teacher's weights on them."""

    weights: Floats
    """(levels,). Each is the norm over its level."""
    counts: Floats
    mixing: Floats | None = None
    """F, where the variables reach the features only through a given F·u."""

    def modes(self, *, alike: bool) -> tuple[Floats, Floats]:
        """The teacher's power in each level of what can be seen, and the levels' sizes.

        The levels of F·u are its principal axes, unless the weights on u are `alike` in law.
        """
        if self.mixing is None:
            return self.weights**2, self.counts
        if alike:
            return np.full(1, self.weights @ self.weights), np.full(1, self.counts.sum())
        _, _, axes = thin_svd(self.mixing)
        return (axes @ self.weights) ** 2, np.ones(len(axes))
