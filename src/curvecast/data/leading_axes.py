"""Features for a kernel on many rows, of which a penalised model sees only the leading ones."""

from collections.abc import Callable

import numpy as np

from curvecast.arrays import Floats
from curvecast.data.kernels import Kernel

_FEWEST_ROWS = 1500
_STEP = 128
_MOST_SHARE = 0.4
"""Of the rows. With more columns, the whole Gram matrix is hardly slower."""
_UNSEEN = 0.2
"""A direction whose energy is this share of the penalty gets about this share of its weight."""
_UNEXPLAINED = 0.05
"""What is left of a row's squared length adds to the penalty. This share of it may be."""


def leading_features(
    kernel: Kernel, rows: Floats, penalty_for: Callable[[Floats], float]
) -> Floats | None:
    """By Cholesky's factorisation with random pivots. None if it would take too many columns.

    `penalty_for` gives the least ridge penalty that will be used on such features.
    """
    if len(kernel.rows) < _FEWEST_ROWS:
        return None
    rng = np.random.default_rng(0)
    unexplained = kernel.lengths(rows)
    round_off = 1e-12 * unexplained.max()
    features = np.empty((len(rows), 0))
    wanted = np.inf
    while features.shape[1] < _MOST_SHARE * len(kernel.rows):
        chances = np.maximum(unexplained, round_off)
        pivots = np.unique(rng.choice(len(rows), _STEP, p=chances / chances.sum()))
        products = kernel.on(rows[pivots]).against(rows) - features @ features[pivots].T
        energies, axes = np.linalg.eigh(products[pivots])
        is_live = energies > _STEP * round_off
        new = products @ (axes[:, is_live] / np.sqrt(energies[is_live]))
        features = np.hstack([features, new])
        unexplained = unexplained - np.vecdot(new, new)
        if not is_live.any():
            return features if features.size else None
        needed = max(np.vdot(new, new) / len(pivots) / _UNSEEN, unexplained.mean() / _UNEXPLAINED)
        # The best penalty takes a decomposition, so it is only asked for when the last would do.
        if needed < wanted and needed < (wanted := penalty_for(features[: len(kernel.rows)])):
            return features
    return None
