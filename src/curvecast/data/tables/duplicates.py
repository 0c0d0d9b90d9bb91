"""Rows that agree in the label and in every feature."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from curvecast.arrays import Indices
from curvecast.data.tables.columns import read_columns


def first_of_equal(X: Any, y: Any, drop: Sequence[Hashable] = (), **reading: Any) -> Indices:
    """The position of the first row of each such set, in order.

    X is a frame, or a dense or sparse array. A frame's features are those that `read_columns`
    finds, given `drop` and any of its other arguments.
    """
    if isinstance(X, pd.DataFrame):
        columns = read_columns(X, drop=drop, **reading)
        # NaN has many spellings in bytes, and a table holds no infinity of its own.
        numbers = [np.nan_to_num(each, nan=np.inf) for each in columns.numbers.values()]
        words = (*columns.levels.values(), *columns.items.values())
        features: list[Any] = [*numbers, *(pd.factorize(each)[0] for each in words)]
        # Without a feature, nothing shows that two rows are the same.
        X = np.column_stack(features or [np.arange(len(X))])
    first: dict[tuple[Any, bytes], int] = {}
    for position, key in enumerate(zip(np.asarray(y).tolist(), _as_bytes(X), strict=True)):
        first.setdefault(key, position)
    return np.array(list(first.values()), np.intp)


def _as_bytes(X: Any) -> Iterator[bytes]:
    if not sparse.issparse(X):
        # Adding zero turns -0.0, whose bytes differ, into 0.0.
        return ((row + 0).tobytes() for row in np.asarray(X))
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    rows = map(slice, X.indptr[:-1], X.indptr[1:])
    return (X.indices[row].tobytes() + X.data[row].tobytes() for row in rows)
