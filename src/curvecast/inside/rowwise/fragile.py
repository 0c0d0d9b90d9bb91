"""Rows whose presence is drawn, since averaging over it would go wrong.

An outlier, or a row of a rare category, moves its few relatives' scores a long way. Their law is
then a mixture, far from normal, and the plain equations show a false peak.
"""

import numpy as np
from scipy.linalg import get_blas_funcs

from curvecast.arrays import Floats, Indices
from curvecast.inside.rowwise.design import Design

_MOST_ROWS = 1000
_FEW_ROWS = 128
_LEAST_LEVERAGE = 0.2
_TIMES_TYPICAL = 3.0
_KINSHIP = 0.2
"""The squared cosine from which two rows are relatives."""


def outlying_rows(leverage: Floats) -> Indices:
    """The positions of those that stand out by their leverage, the highest first."""
    least = max(_LEAST_LEVERAGE, _TIMES_TYPICAL * float(np.median(leverage)))
    (outlying,) = np.nonzero(leverage > least)
    return outlying[np.argsort(-leverage[outlying])[:_MOST_ROWS]]


def with_relatives(rows: Design, outlying: Indices, penalty: float) -> Indices:
    """The fragile ones among them: those that have a close relative.

    `penalty` is that of the ridge fit to all rows which is as flexible as the fit in question.
    """
    if len(outlying) < 2:
        return outlying[:0]
    coordinates = rows.coordinates(np.sort(outlying))[np.argsort(np.argsort(outlying))]
    directions = coordinates / np.sqrt(1 + penalty * rows.penalties)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    directions = directions.astype(np.float32)
    cosines = get_blas_funcs("gemm", (directions,))(1.0, directions, directions, trans_b=True)
    np.fill_diagonal(cosines, 0)
    return outlying[(cosines**2).max(axis=1) > _KINSHIP]


def presences(drawn: Indices, draws: int, chance: float, seed: int) -> Floats:
    """Who is trained on, in each draw. Sobol points meet each combination at its true rate."""
    if not len(drawn):
        return np.zeros((1, 0))
    from scipy.stats.qmc import Sobol

    if len(drawn) <= _FEW_ROWS:
        return 1.0 * (Sobol(len(drawn), rng=seed).random(draws) < chance)
    # So many rows change with the size and the penalty. Each keeps its draws, for a smooth curve.
    return 1.0 * (Sobol(_MOST_ROWS, rng=seed).random(draws)[:, drawn % _MOST_ROWS] < chance)
