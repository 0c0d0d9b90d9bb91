"""Unlabelled rows, checked against the pilot and put below it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.data.features import as_features
from curvecast.errors import InputError

_MOST_VALUES = 30_000_000
_MOST_WIDE_ROWS = 3000
_WIDE = 2000


def pool(X: Any, unlabelled: Any, kernel: str | None) -> NDArray[Any] | None:
    """The rows of X and of `unlabelled`, or None if the latter would add nothing."""
    if unlabelled is None:
        return None
    if kernel is not None:
        raise InputError(
            "unlabelled rows cannot be used with a precomputed kernel. Leave them out."
        )
    names = [list(getattr(each, "columns", ())) for each in (X, unlabelled)]
    if all(names) and names[0] != names[1]:
        raise InputError("unlabelled must have the columns of X, in the same order.")
    rows, columns = np.shape(X)
    extra = (
        sparse.csr_array(unlabelled)
        if sparse.issparse(unlabelled)
        else as_features(unlabelled, "unlabelled")
    )
    if extra.shape[1] != columns:
        raise InputError(f"X has {columns:,} columns, but unlabelled has {extra.shape[1]:,}.")
    if rows >= max(30 * columns, 4000):
        return None
    # More rows than these barely sharpen the spectrum. They may be sorted, so take them evenly.
    most = _MOST_WIDE_ROWS if columns > _WIDE else _MOST_VALUES // max(columns, 300)
    extra = extra[np.linspace(0, extra.shape[0] - 1, min(most, extra.shape[0])).astype(int)]
    if sparse.issparse(X) or sparse.issparse(extra):
        return as_features(
            sparse.vstack([sparse.csr_array(X), sparse.csr_array(extra)]), "unlabelled"
        )
    return np.vstack([as_features(X), extra])
