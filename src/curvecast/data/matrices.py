"""Checks on the covariance and Gram matrices that users bring."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from curvecast.arrays import Floats
from curvecast.checks import as_floats, as_numeric
from curvecast.errors import InputError
from curvecast.numerics.device import Device, eigenpairs
from curvecast.resources import require_memory

# A float64 matrix may have passed through float32, or through text with about seven digits.
_ROUNDED = 1e-6


def precision_of(*arrays: ArrayLike) -> float:
    """The relative round-off of the coarsest of these."""
    dtypes = [as_numeric("the matrix", array).dtype for array in arrays]
    return max(float(np.finfo(dtype if dtype.kind == "f" else float).eps) for dtype in dtypes)


def as_symmetric(name: str, values: Any) -> tuple[Floats, float]:
    """A symmetric float64 matrix, and the relative round-off that it came with."""
    given = as_numeric(name, values.toarray() if sparse.issparse(values) else values)
    require_memory(40.0 * given.size, f"Diagonalising {name}", "Use a smaller one.")
    matrix = as_floats(name, given, ndim=2)
    precision = precision_of(given)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} must be a square matrix, but its shape is {matrix.shape}.")
    gap = np.abs(matrix - matrix.T)
    if gap.max() > max(np.sqrt(precision), 10 * _ROUNDED) * np.abs(matrix).max():
        i, j = np.unravel_index(gap.argmax(), gap.shape)
        raise InputError(
            f"{name} must be symmetric, but {name}[{i}, {j}] is {matrix[i, j]:g} and "
            f"{name}[{j}, {i}] is {matrix[j, i]:g}."
        )
    return (matrix + matrix.T) / 2, precision


def semidefinite_eigenpairs(name: str, values: ArrayLike) -> tuple[Floats, Floats, float]:
    """Eigenvalues, largest first and with round-off set to zero; eigenvectors; that round-off."""
    return _eigenpairs(name, *as_symmetric(name, values))


def rescaled_eigenpairs(
    name: str, values: ArrayLike, device: Device
) -> tuple[Floats, Floats, float, Floats]:
    """The same for covariance / outer(scale, scale), and that scale.

    Round-off is judged against the largest eigenvalue, which would drown the columns in small
    units. So unequal columns are scaled to correlations. Otherwise the scale is 1.
    """
    matrix, precision = as_symmetric(name, values)
    variances = np.diag(matrix)
    if variances[variances > 0].min(initial=np.inf) > 1e-4 * variances.max():
        return *_eigenpairs(name, matrix, precision, device), np.ones(len(matrix))
    scale = np.sqrt(np.where(variances > 0, variances, variances.max()))
    correlations = matrix / np.outer(scale, scale)
    name = f"{name}, scaled to a unit diagonal,"
    eigenvalues, vectors, floor = _eigenpairs(name, correlations, precision, device)
    vectors[np.ix_(variances <= 0, eigenvalues > 0)] = 0  # Their scale would magnify round-off.
    return eigenvalues, vectors, floor, scale


def _eigenpairs(
    name: str, matrix: Floats, precision: float, device: Device = None
) -> tuple[Floats, Floats, float]:
    eigenvalues, vectors = eigenpairs(matrix, device)
    largest = np.abs(eigenvalues).max()
    if eigenvalues[0] < -max(min(len(matrix) * precision, 1e-4), precision, _ROUNDED) * largest:
        raise InputError(
            f"{name} is not positive semidefinite: it has the eigenvalue {eigenvalues[0]:.3g}, "
            f"against a largest of {eigenvalues[-1]:.3g}. Check how it was computed."
        )
    # Round-off is symmetric about zero, so the negative eigenvalues show how far it reaches.
    floor = max(-2 * eigenvalues[0], 8 * np.finfo(float).eps * largest)
    if precision > np.finfo(float).eps:  # With a small null space, none need be negative.
        floor = max(floor, 4 * precision * np.abs(matrix).max())
    return np.where(eigenvalues > floor, eigenvalues, 0)[::-1], vectors[:, ::-1], float(floor)
