"""Features for a kernel on many rows, of which a penalised model sees only the leading ones."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from curvecast.arrays import Floats
from curvecast.data.kernels import Kernel
from curvecast.resources import require_memory

_FEWEST_ROWS = 1500
_STEP = 128
_MOST_SHARE = 0.4
"""Of the rows. With more columns, the whole Gram matrix is hardly slower."""
_MOST_ENERGY = 0.2
"""Of an axis that is left out, over the penalty. A fit would give it a sixth of its weight."""
_MOST_UNEXPLAINED = 0.05
"""Of a row's squared length outside the axes, over the penalty. It acts as a further penalty."""
_SHARE_FOR_BEST = 0.25
"""Of the rows: the columns from which the best penalty is trusted. Labels that only later axes
explain look like noise to the first, and so call for a large one."""

Penalty: TypeAlias = float | Callable[[Floats], float]
"""The least ridge penalty that will be used, or a function from features to the best one."""


def leading_features(kernel: Kernel, rows: Floats, penalty: Penalty) -> Floats | None:
    """By Cholesky's factorisation with random pivots. None if it would take too many columns.

    `rows` are the kernel's own, and then any others.
    """
    count = len(kernel.rows)
    if count < _FEWEST_ROWS:
        return None
    rng = np.random.default_rng(0)
    unexplained = kernel.diagonal(rows)
    round_off = 1e-12 * unexplained.max()
    features = np.empty((len(rows), 0))
    lam = np.inf if callable(penalty) else penalty
    while features.shape[1] < _MOST_SHARE * count:
        needed = 16.0 * len(rows) * (features.shape[1] + _STEP)
        require_memory(needed, "The kernel's features", "Use fewer rows, or fewer test rows.")
        chances = np.maximum(unexplained, round_off)
        pivots = np.unique(rng.choice(len(rows), _STEP, p=chances / chances.sum()))
        products = kernel.on(rows[pivots]).against(rows) - features @ features[pivots].T
        energies, axes = np.linalg.eigh(products[pivots])
        is_live = energies > _STEP * round_off
        if not is_live.any():
            return features if features.size else None
        new = products @ (axes[:, is_live] / np.sqrt(energies[is_live]))
        features = np.hstack([features, new])
        unexplained = unexplained - np.vecdot(new, new)
        energy = np.vdot(new, new) / len(pivots)
        least_lam = max(energy / _MOST_ENERGY, unexplained.mean() / _MOST_UNEXPLAINED)
        if callable(penalty):
            # It takes a decomposition, so it is asked for again only when the last would do.
            if features.shape[1] < _SHARE_FOR_BEST * count or least_lam >= lam:
                continue
            lam = penalty(features[:count])
        if least_lam < lam:
            return features
    return None
