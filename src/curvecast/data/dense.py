"""Features as users pass them, checked and made a dense matrix with a row for each sample."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.linalg.lapack import dpstrf

from curvecast.arrays import Floats
from curvecast.checks import as_numeric, require_finite
from curvecast.data.matrices import semidefinite_eigenpairs
from curvecast.errors import InputError
from curvecast.resources import require_memory

_ALL_ZERO = "is zero throughout, so the features carry nothing to learn."
_COMMON_SHARE = 0.02
_NEGLIGIBLE = 1e-4
"""Of a usual entry's square. A row that others explain to within this adds no direction."""
_DEAD_SPAN = 1e-7
_TALL = 3
"""From this many rows a column, the sample's rank is the population's."""


def as_features(X: Any, name: str = "X") -> NDArray[Any]:
    """The dtype is kept, so that a large input is not copied."""
    if sparse.issparse(X):
        return _dense_equivalent(name, X)
    _refuse_text_columns(name, X)
    features = as_numeric(name, X)
    if features.ndim != 2 or features.size == 0:
        raise InputError(
            f"{name} must be a matrix with a row for each sample, but its shape is "
            f"{features.shape}. For a single feature, use {name}.reshape(-1, 1)."
        )
    require_finite(name, features)
    return features


def gram_features(name: str, gram: ArrayLike) -> Floats:
    """Rows with these inner products. A linear model on them is the kernel machine."""
    eigenvalues, vectors, _ = semidefinite_eigenpairs(name, gram)
    if not eigenvalues.any():
        raise InputError(f"{name} {_ALL_ZERO}")
    live = eigenvalues > 0
    return vectors[:, live] * np.sqrt(eigenvalues[live])


def can_stream(X: Any) -> bool:
    """Whether X is a tall array on disk or on a cluster, which can be read block by block."""
    if not (isinstance(X, np.memmap) or hasattr(X, "to_delayed")) or not hasattr(X, "dtype"):
        return False
    if np.isnan(X.shape).any():
        raise InputError("X has chunks of unknown size. Call X.compute_chunk_sizes() first.")
    return X.ndim == 2 and 0 < _TALL * X.shape[1] < X.shape[0] and X.dtype.kind in "biuf"


def count_dimensions(X: Any) -> float:
    """The number of distinct columns that vary, in the population that the rows come from."""
    rows, columns = X.shape
    if _TALL * columns < rows:
        return float(columns)
    mixer = np.random.default_rng(0).standard_normal(rows)
    if sparse.issparse(X):
        X = sparse.csc_array(X, dtype=float)
        varies = (X.max(axis=0) != X.min(axis=0)).toarray().ravel()
        filled = (X != 0).sum(axis=0)
        fingerprints = mixer @ X
    else:
        spans = X.max(axis=0) - X.min(axis=0).astype(float)
        # Some embeddings have entries that are all but zero, which no penalty lets a model see.
        varies = spans > _DEAD_SPAN * np.quantile(spans, 0.5)
        filled = np.count_nonzero(X, axis=0)
        fingerprints = np.einsum("i,ij->j", mixer, X)
    # Chao's estimate of the rare columns that no row has filled yet.
    unseen = np.sum(filled == 1) ** 2 / (2 * np.sum(filled == 2) + 2)
    return float(len(np.unique(fingerprints[varies])) + min(round(unseen), np.sum(filled == 0)))


def _refuse_text_columns(name: str, X: Any) -> None:
    for column in X.columns if hasattr(X, "select_dtypes") else ():
        if X[column].ndim == 1 and X[column].dtype.kind not in "biuf":
            try:
                as_numeric(name, X[column])
            except InputError:
                raise InputError(
                    f"{name} must hold only numbers, but its column {column!r} does not. Drop it, "
                    "or encode it with curvecast.TableEncoder."
                ) from None


def as_sparse(name: str, X: Any) -> Any:
    entries = sparse.coo_array(X, dtype=float)
    bad = np.flatnonzero(~np.isfinite(entries.data))
    if len(bad):
        raise InputError(
            f"{name} has {len(bad):,} NaN or infinite value(s), one at row {entries.row[bad[0]]}, "
            f"column {entries.col[bad[0]]}. Remove or replace them."
        )
    return entries.tocsr()


def _dense_equivalent(name: str, X: Any) -> NDArray[Any]:
    entries = as_sparse(name, X)
    rows, columns = X.shape
    work = f"{name}, a sparse matrix of {rows:,} × {columns:,},"
    needed = 9 * rows * columns if columns <= rows else 48 * rows**2
    require_memory(needed, work, "Use fewer rows, or reduce the columns with TruncatedSVD.")
    if columns <= rows:
        return as_features(entries.toarray(), name)
    # Columns that many rows fill are several times quicker to multiply as dense ones.
    is_common = np.bincount(entries.indices, minlength=columns) > _COMMON_SHARE * rows
    is_common &= is_common.sum() <= 2 * rows
    common = entries[:, is_common].toarray()
    rare = entries[:, ~is_common]
    gram = common @ common.T + (rare @ rare.T).toarray()
    return root_of(name, gram, _NEGLIGIBLE * np.median(entries.data**2) if entries.nnz else 0.0)


def root_of(name: str, gram: Floats, negligible: float) -> Floats:
    """Rows with these inner products, by a pivoted Cholesky factorisation."""
    round_off = len(gram) * np.finfo(float).eps * gram.max()
    factor, pivots, rank, _ = dpstrf(gram, tol=max(negligible, round_off), lower=True)
    if not rank:
        raise InputError(f"{name} {_ALL_ZERO}")
    return np.tril(factor)[np.argsort(pivots), :rank]
