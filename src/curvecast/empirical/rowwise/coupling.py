"""How a force on one row moves the scores of the others. All the large products are here."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from curvecast.arrays import Floats, Indices
from curvecast.numerics.anderson import NotConvergedError
from curvecast.numerics.principal import Principal, blocks


@dataclass(frozen=True)
class Rows:
    """The features in orthonormal columns, which keeps float32 accurate in any units."""

    basis: Floats
    stiffness: Floats
    """The penalty on each column, for lam = 1. An intercept has none."""

    @classmethod
    def of(cls, principal: Principal, *, intercept: bool, dtype: type) -> Self:
        principal = replace(principal, source=np.asarray(principal.source))  # From Dask, at once.
        count, rank = len(principal.source), len(principal.energies)
        basis: Floats = np.full((count, rank + intercept), count**-0.5, dtype)
        for rows in blocks(count, rank):
            basis[rows, :rank] = principal.coordinates(rows) / np.sqrt(principal.energies)
        return cls(basis, np.r_[1 / principal.energies, np.zeros(int(intercept))])

    def __len__(self) -> int:
        return len(self.basis)

    def subset(self, rows: Indices) -> Self:
        return replace(self, basis=self.basis[rows])


class Coupling:
    """The response of a fit in which row i has the curvature aᵢ: H = X(λ + XᵀAX)⁻¹Xᵀ.

    What it returns for a row is for the fit without that row.
    """

    def __init__(self, rows: Rows, curvature: Floats, lam: float) -> None:
        dtype = rows.basis.dtype
        self._syrk, self._trmm, self._gemm = get_blas_funcs(("syrk", "trmm", "gemm"), dtype=dtype)
        self._potrf, trtri = get_lapack_funcs(("potrf", "trtri"), dtype=dtype)
        self._precision = float(np.finfo(dtype).eps)
        unit = max(float(curvature.mean()), lam * rows.stiffness[0] * 1e-6, 1e-300)
        used = slice(None) if curvature.all() else curvature > 0
        hessian = self._scatter(rows.basis[used].T, curvature[used] / unit)
        penalty = lam / unit * rows.stiffness
        # The floor holds an intercept that no row resists. The ceiling spares float32 its
        # subnormal numbers, which are very slow.
        floor, ceiling = 1e-10 * min(penalty[0], 1), 1e10 * max(penalty[0], 1)
        hessian[np.diag_indices_from(hessian)] += np.clip(penalty, floor, ceiling)
        inverse, _ = trtri(self._cholesky(hessian), lower=True, overwrite_c=True)
        self._root = self._trmm(1.0, inverse, rows.basis.T, lower=True)
        self._own = _column_norms(self._root)
        room = 1 - curvature / unit * self._own
        if not room.min() > 1e3 * self._precision:
            raise NotConvergedError
        self._gain = 1 / (room * unit)
        self.V: Floats = np.maximum(self._own * self._gain, 1e-300)
        """How far a unit of force on a row moves its own score."""
        self.room: Floats = room

    def scores(self, forces: Floats) -> Floats:
        """The scores that these forces give. Rows run along the first axis."""
        unit = np.abs(forces).max() or 1.0
        columns = forces.reshape(len(forces), -1) / unit
        weights = self._gemm(1.0, self._root, columns.astype(self._root.dtype).T, trans_b=True)
        moved = self._gemm(1.0, weights, self._root, trans_a=True).T - self._own[:, None] * columns
        return (moved * (unit * self._gain)[:, None]).reshape(forces.shape)

    def variances(self, jitter: Floats) -> Floats:
        """The scores' variances, under independent forces with the variances `jitter`."""
        unit = jitter.max()
        if unit <= 0:
            return np.zeros(len(jitter))
        used = slice(None) if jitter.all() else jitter > 0
        scatter = self._scatter(self._root[:, used], jitter[used] / unit)
        diagonal = np.diag(scatter)
        lift = 300 * self._precision * (diagonal + self._precision * diagonal.max())
        scatter[np.diag_indices_from(scatter)] += lift
        mixed = self._trmm(1.0, self._cholesky(scatter), self._root, lower=True, trans_a=True)
        others = _column_norms(mixed) - self._own**2 * jitter / unit
        return np.maximum(others, 0) * self._gain * (self._gain * unit)

    def _scatter(self, columns: Floats, weights: Floats) -> Any:
        roots = np.sqrt(np.maximum(weights, 1e-16)).astype(columns.dtype)
        return self._syrk(1.0, np.multiply(columns, roots, order="F"), lower=True)

    def _cholesky(self, matrix: Floats) -> Any:
        factor, failed = self._potrf(matrix, lower=True, overwrite_a=True, clean=False)
        if failed:
            raise NotConvergedError
        return factor


def _column_norms(matrix: Floats) -> Floats:
    return np.einsum("ki,ki->i", matrix, matrix).astype(float)
