"""Rows whose presence is drawn, since averaging over it would go wrong.

An outlier, or a row of a rare category, moves its few relatives' scores a long way. Their law is
then a mixture, far from normal, and the plain equations show a false peak.
"""

import numpy as np
from scipy.linalg import get_blas_funcs

from curvecast.arrays import Floats, Indices
from curvecast.empirical.rowwise.rows import Rows

_MOST_ROWS = 1000
_LEAST_LEVERAGE, _TIMES_TYPICAL, _KINSHIP = 0.2, 3.0, 0.2


def fragile_rows(rows: Rows, penalty: float, leverage: Floats) -> Indices:
    """Those that stand out by their leverage and have a close relative, the most fragile first.

    `penalty` is that of the ridge fit to all rows which is as flexible as the fit in question.
    """
    order = np.argsort(-leverage)[:_MOST_ROWS]
    order = order[
        leverage[order] > max(_LEAST_LEVERAGE, _TIMES_TYPICAL * float(np.median(leverage)))
    ]
    if len(order) < 2:
        return order[:0]
    directions = rows.basis[order] / np.sqrt(1 + penalty * rows.stiffness)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    cosines = get_blas_funcs("gemm", (directions,))(1.0, directions, directions, trans_b=True)
    np.fill_diagonal(cosines, 0)
    return order[(cosines**2).max(axis=1) > _KINSHIP]


def presences(count: int, draws: int, chance: float, seed: int) -> Floats:
    """Who is trained on, in each draw. Sobol points meet each combination at its true rate."""
    if not count:
        return np.zeros((1, 0))
    from scipy.stats.qmc import Sobol

    return 1.0 * (Sobol(count, rng=seed).random(draws) < chance)
