"""Unlabelled rows, checked against the pilot and put below it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.checks import with_dense_chunks
from curvecast.data.dense import as_features
from curvecast.errors import InputError
from curvecast.resources import require_memory

_MOST_VALUES = 30_000_000
_MOST_WIDE_ROWS = 3000
_WIDE = 2000


def pool(X: Any, unlabelled: Any) -> NDArray[Any] | None:
    """The rows of X and of `unlabelled`, or None if the latter would add nothing."""
    if unlabelled is None:
        return None
    X = _as_rows("X", X)
    extra = _as_rows("unlabelled", unlabelled)
    rows, columns = X.shape
    if extra.shape[1] != columns:
        raise InputError(f"X has {columns:,} columns, but unlabelled has {extra.shape[1]:,}.")
    if rows >= max(30 * columns, 4000):
        return None
    # More rows than these barely sharpen the spectrum. They may be sorted, so take them evenly.
    most = _MOST_WIDE_ROWS if columns > _WIDE else _MOST_VALUES // max(columns, 300)
    extra = extra[np.linspace(0, extra.shape[0] - 1, min(most, extra.shape[0])).astype(int)]
    if not sparse.issparse(extra):
        size = (rows + 2 * len(extra)) * columns
        require_memory(8.0 * size, "Pooling the unlabelled rows with X", "Use fewer of them.")
        extra = as_features(extra, "unlabelled")
    if sparse.issparse(X) or sparse.issparse(extra):
        labelled = X if sparse.issparse(X) else as_features(X)
        return as_features(
            sparse.vstack([sparse.csr_array(labelled), sparse.csr_array(extra)]), "unlabelled"
        )
    return np.vstack([as_features(X), extra])


def _as_rows(name: str, rows: Any) -> Any:
    """A matrix. One on disk or on a cluster is left unread, since few of its rows are needed."""
    if sparse.issparse(rows):
        return sparse.csr_array(rows)
    is_elsewhere = isinstance(rows, np.memmap) or hasattr(rows, "compute_chunk_sizes")
    if not is_elsewhere or rows.ndim != 2 or rows.size == 0:
        return as_features(rows, name)
    return with_dense_chunks(rows.compute_chunk_sizes() if np.isnan(rows.size) else rows)
