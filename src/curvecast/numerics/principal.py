"""Principal axes of a data matrix, from one eigendecomposition on its smaller side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, svd
from scipy.linalg.blas import dsyrk

from curvecast.arrays import Floats, Indices
from curvecast.errors import InputError

_BLOCK_VALUES = 2**21
_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Principal:
    """X = U·diag(√energies)·axesᵀ, about its mean if it was centred, without the null space."""

    energies: Floats
    """The non-zero eigenvalues of XᵀX."""
    projections: Floats
    """Uᵀy, with a column for each column of y."""
    source: NDArray[Any]
    """X, or U·diag(√energies) itself when `axes` is None."""
    axes: Floats | None = None
    mean: Floats | float = 0.0

    def coordinates(self, rows: Indices | slice = slice(None)) -> Floats:
        """Rows of X along the principal axes."""
        if self.axes is None:
            return self.source[rows]
        return np.subtract(self.source[rows], self.mean, dtype=float) @ self.axes


def principal_axes(X: NDArray[Any], y: Floats, *, centre: bool) -> Principal:
    """X is read in blocks, in float64 whatever its dtype. y is a matrix, and already centred."""
    if X.shape[1] > X.shape[0]:
        return principal_of_gram(row_gram(X, centre=centre), y)
    # Measured from the first row, a constant column is exactly zero and an offset costs no digits.
    origin = X[0].astype(float) if centre else np.zeros(X.shape[1])
    scatter = np.zeros((X.shape[1],) * 2, order="F")
    cross, total = np.zeros((X.shape[1], y.shape[1])), np.zeros(X.shape[1])
    for rows in blocks(*X.shape):
        block = np.subtract(X[rows], origin, dtype=float, order="C")
        scatter = dsyrk(1.0, block.T, beta=1.0, c=scatter, lower=True, overwrite_c=True)
        cross += np.einsum("ij,ik->jk", block, y[rows])
        total += block.sum(axis=0)
    shift = total / len(X) if centre else origin
    scatter += np.tril(scatter, -1).T - len(X) * np.outer(shift, shift)
    energies, axes = _graded_eigenpairs(scatter)
    return Principal(energies, axes.T @ cross / np.sqrt(energies)[:, None], X, axes, origin + shift)


def principal_of_gram(gram: Floats, y: Floats, *, floor: float = 0.0) -> Principal:
    """The same from XXᵀ. Eigenvalues up to `floor` are round-off."""
    energies, vectors = _eigenpairs(gram, floor)
    return Principal(energies, vectors.T @ y, vectors * np.sqrt(energies))


def row_gram(X: NDArray[Any], *, centre: bool) -> Floats:
    gram = np.zeros((len(X), len(X)))
    for columns in blocks(X.shape[1], len(X)):
        block = X[:, columns].astype(float)
        if centre:
            block -= block[0].copy()
            block -= block.mean(axis=0)
        gram += block @ block.T
    return gram


def blocks(length: int, width: int) -> Iterator[slice]:
    """Slices of at most a quarter of a large matrix, and small enough to stay near the cache."""
    step = max(min(_BLOCK_VALUES // width, length // 4), 256)
    return (slice(start, start + step) for start in range(0, length, step))


def _eigenpairs(matrix: Floats, floor: float = 0.0) -> tuple[Floats, Floats]:
    if not np.isfinite(matrix).all():
        raise InputError("The features are so large that their squares overflow. Rescale them.")
    values, vectors = eigh(matrix, driver="evd", check_finite=False)
    keep = values > max(floor, max(len(values), 64) * _EPSILON * values.max(initial=0))
    return values[keep][::-1], np.ascontiguousarray(vectors[:, keep][:, ::-1])


def _graded_eigenpairs(scatter: Floats) -> tuple[Floats, Floats]:
    """Eigenpairs that stay accurate when the columns are in wildly different units."""
    scale = np.sqrt(np.maximum(np.diag(scatter), 0))
    if scale.max() == 0 or scale[scale > 0].min() > 1e-4 * scale.max():
        return _eigenpairs(scatter)
    # Find the rank on the correlations. An SVD of the root then loses half as many digits.
    divisor = np.where(scale > 0, scale, 1)
    values, vectors = _eigenpairs(scatter / np.outer(divisor, divisor))
    order = np.argsort(-scale)
    root = (scale[:, None] * vectors * np.sqrt(values))[order]
    axes, singular, _ = svd(root, full_matrices=False, lapack_driver="gesvd")
    keep = singular > 0
    return singular[keep] ** 2, axes[np.argsort(order)][:, keep]
