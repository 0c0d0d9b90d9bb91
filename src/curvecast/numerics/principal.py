"""Principal axes of a data matrix, from one eigendecomposition on its smaller side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import svd

from curvecast.arrays import Floats, Indices
from curvecast.checks import as_array
from curvecast.errors import InputError
from curvecast.numerics.device import Device, eigenpairs
from curvecast.numerics.moments import Accumulator, Moments

_BLOCK_VALUES = 2**21
_WILD_SPREAD = 1e4
_FAINTEST_AXIS = 1e-15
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
        return self.along_axes(as_array("X", self.source[rows]))

    def along_axes(self, rows: NDArray[Any]) -> Floats:
        """The same, for rows of `source` that are already in hand."""
        if self.axes is None:
            return rows
        found = np.empty((len(rows), len(self.energies)))
        for part in blocks(*rows.shape):
            np.matmul(np.subtract(rows[part], self.mean, dtype=float), self.axes, out=found[part])
        return found


def principal_axes(X: NDArray[Any], y: Floats, *, centre: bool, device: Device = None) -> Principal:
    """X is read in blocks, in float64 whatever its dtype. y is a matrix, and already centred."""
    if X.shape[1] >= X.shape[0]:
        return _principal_of_wide(X, y, centre, device)
    accumulator = Accumulator(centre=centre, device=device)
    for rows in blocks(*X.shape):
        accumulator.add(X[rows], y[rows])
    return principal_of_moments(accumulator.moments(), X, device)


def principal_of_moments(moments: Moments, X: Any, device: Device) -> Principal:
    width = X.shape[1]
    energies, axes = _graded_eigenpairs(moments.scatter[:width, :width], device)
    projections = axes.T @ moments.scatter[:width, width:] / np.sqrt(energies)[:, None]
    return Principal(energies, projections, X, axes, moments.centre[:width])


def _row_gram(X: NDArray[Any], *, centre: bool, units: Floats | None = None) -> Floats:
    gram = np.zeros((len(X), len(X)))
    for columns in blocks(X.shape[1], len(X)):
        block = _columns(X, columns, centre)
        if units is not None:
            block /= units[columns]
        gram += block @ block.T
    return gram


def graded_svd(root: Floats) -> tuple[Floats, Floats, Floats]:
    """The full SVD of a matrix with rows of any scale, accurate in its small values too."""
    scale = np.linalg.norm(root, axis=1)
    order = np.argsort(-scale)
    # Divide and conquer is much faster, but accurate only relative to the largest value.
    driver = "gesdd" if _spread(scale) < 1e8 else "gesvd"
    left, singular, right = svd(root[order], lapack_driver=driver)
    return left[np.argsort(order)], singular, right


def blocks(length: int, width: int) -> Iterator[slice]:
    """Slices of at most a quarter of a large matrix, and small enough to stay near the cache."""
    step = max(min(_BLOCK_VALUES // width, length // 4), 256)
    return (slice(start, start + step) for start in range(0, length, step))


def _columns(X: NDArray[Any], columns: Indices | slice, centre: bool) -> Floats:
    block = X[:, columns].astype(float)
    if centre:
        block -= block[0].copy()
        block -= block.mean(axis=0)
    return block


def _spread(scale: Floats) -> float:
    """The largest scale over the smallest that is not zero."""
    return float(scale.max() / scale[scale > 0].min(initial=np.inf))


def _principal_of_wide(X: NDArray[Any], y: Floats, centre: bool, device: Device) -> Principal:
    energies, vectors = _eigenpairs(_row_gram(X, centre=centre), device)
    plain = Principal(energies, vectors.T @ y, vectors * np.sqrt(energies))
    if np.sum(plain.energies > 1e-8 * plain.energies.max(initial=0)) >= len(X) - centre:
        return plain
    parts = list(blocks(X.shape[1], len(X)))
    scale = np.hstack([np.linalg.norm(_columns(X, part, centre), axis=0) for part in parts])
    if _spread(scale) < _WILD_SPREAD:
        return plain
    # XXᵀ has rounded the small columns away. Find the rank with all columns in one unit, and the
    # axes by a QR that takes the largest first.
    gram = _row_gram(X, centre=centre, units=np.where(scale > 0, scale, 1))
    span = _eigenpairs(gram, device)[1]
    order = np.argsort(-scale)
    root: Any = np.empty((0, span.shape[1]))
    for part in parts:
        root = np.linalg.qr(np.vstack([root, _columns(X, order[part], centre).T @ span]), mode="r")
    _, singular, right = graded_svd(root)
    vectors = span @ right.T
    return Principal(singular**2, vectors.T @ y, vectors * singular)


def _eigenpairs(matrix: Floats, device: Device) -> tuple[Floats, Floats]:
    if not np.isfinite(matrix).all():
        raise InputError("The features are so large that their squares overflow. Rescale them.")
    values, vectors = eigenpairs(matrix, device)
    keep = values > max(len(values), 64) * _EPSILON * values.max(initial=0)
    return values[keep][::-1], np.ascontiguousarray(vectors[:, keep][:, ::-1])


def _graded_eigenpairs(scatter: Floats, device: Device) -> tuple[Floats, Floats]:
    """Eigenpairs that stay accurate when the columns are in wildly different units."""
    scale = np.sqrt(np.maximum(np.diag(scatter), 0))
    if _spread(scale) < _WILD_SPREAD:
        return _eigenpairs(scatter, device)
    # Find the rank on the correlations. An SVD of the root then loses half as many digits.
    divisor = np.where(scale > 0, scale, 1)
    values, vectors = _eigenpairs(scatter / np.outer(divisor, divisor), device)
    axes, singular, _ = graded_svd(scale[:, None] * vectors * np.sqrt(values))
    # Past this, an axis is lost in the round-off of the others, as an embedding's dead entries are.
    keep = np.flatnonzero(singular > _FAINTEST_AXIS * singular.max())
    return singular[keep] ** 2, axes[:, keep]
