"""How often two rows of a discrete table are equal by chance, and not as copies."""

from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import numbered

_MOST_ROWS = 5000
_MOST_VALUES = 3_000_000
_MOST_INDEPENDENT_COLUMNS = 200
_OVER_INDEPENDENCE = 5
_OVER_NEAR_MISSES = 2


def most_chance_matches(X: Any) -> float:
    """The largest share of all pairs of rows that chance explains."""
    rows, columns = X.shape
    values = X.nnz if sparse.issparse(X) else rows * columns
    sample = X[:: max(rows // _MOST_ROWS, values // _MOST_VALUES, 1)]
    if not sparse.issparse(sample):
        sample = np.nan_to_num(np.asarray(sample, float))
    return max(
        _OVER_INDEPENDENCE * _if_independent(sample),
        _OVER_NEAR_MISSES * _from_near_misses(sample),
    )


def _if_independent(X: Any) -> float:
    if X.shape[1] > _MOST_INDEPENDENT_COLUMNS:
        return 0.0
    rows = X.toarray() if sparse.issparse(X) else X
    shares = (np.unique(column, return_counts=True)[1] / len(rows) for column in rows.T)
    return float(np.prod([each @ each for each in shares]))


def _from_near_misses(X: Any) -> float:
    """Where chance makes rows equal, it makes many more that differ in one entry. Copying does not.

    Each such neighbour stands for a match, at the odds of the row's own value in that column.
    """
    entries = sparse.coo_array(X if sparse.issparse(X) else X - np.median(X, axis=0))
    value = numbered(entries.col + 1j * entries.data)
    marks = np.random.default_rng(0).integers(2**63, size=len(value), dtype=np.uint64)[value]
    row_marks = np.zeros(X.shape[0], np.uint64)
    np.add.at(row_marks, entries.row, marks)
    _, first, kind, equals = np.unique(
        row_marks, return_index=True, return_inverse=True, return_counts=True
    )
    # A family is the rows that become one row when at most one entry is blanked in each.
    family = numbered(np.r_[row_marks[entries.row] - marks, row_marks])
    neighbours = np.bincount(family)[family[: len(value)]] - equals[kind][entries.row]
    is_first = first[kind][entries.row] == entries.row
    shares = (np.bincount(value, is_first)[value] - 1) / len(first)
    return float(neighbours @ (shares / (1 - shares)) / X.shape[0] ** 2)
