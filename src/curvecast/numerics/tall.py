"""The products of a matrix X with many rows: by BLAS for an array, and by torch for a tensor.

Small matrices come as NumPy arrays of any precision. Results are of X's kind and precision. SciPy's
BLAS serves throughout, since NumPy's has its own threads, and the two would compete.
"""

from typing import Any

import numpy as np
from scipy.linalg import get_blas_funcs

from curvecast.arrays import Floats
from curvecast.numerics.device import beside, is_tensor


def scatter(X: Any, weights: Any) -> Any:
    """Xᵀ·diag(weights)·X, of which only the lower half is to be read."""
    # The floor spares float32 its subnormal numbers, which are very slow.
    floor = 1e-16 * float(weights.max()) if X.itemsize == 4 else 0.0
    scaled = X * weights.clip(min=floor)[:, None] ** 0.5
    if is_tensor(X):
        return scaled.T @ scaled
    return _blas("syrk", X)(1.0, scaled.T, lower=True)


def mapped(X: Any, triangle: Floats, *, transpose: bool = False) -> Any:
    """Each row x becomes Lx, or Lᵀx. Only the lower half of L is read."""
    lower = beside(X, triangle)
    if is_tensor(X):
        return X @ (lower.tril() if transpose else lower.tril().T)
    return _blas("trmm", X)(1.0, lower, X.T, lower=True, trans_a=transpose).T


def squared_lengths(X: Any) -> Any:
    return X.square().sum(1) if is_tensor(X) else np.einsum("ik,ik->i", X, X)


def gather(X: Any, columns: Any) -> Any:
    """Xᵀ·columns."""
    if is_tensor(X):
        return X.T @ columns
    if columns.shape[1] == 1:  # gemm would first copy all of X.
        return _blas("gemv", X)(1.0, X.T, columns[:, 0])[:, None]
    return _blas("gemm", X)(1.0, X.T, columns.T, trans_b=True)


def spread(X: Any, weights: Floats) -> Any:
    """X·weights."""
    weights = beside(X, weights)
    if is_tensor(X):
        return X @ weights
    if weights.shape[1] == 1:
        return _blas("gemv", X)(1.0, X.T, weights[:, 0], trans=True)[:, None]
    return _blas("gemm", X)(1.0, weights.T, X.T).T


def _blas(name: str, X: Any) -> Any:
    return get_blas_funcs(name, dtype=X.dtype)
