"""How a force on one row moves the scores of the others: exactly, or by a sketch."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from curvecast.arrays import Floats, Indices
from curvecast.empirical.rowwise.rows import Rows
from curvecast.numerics.anderson import NotConvergedError
from curvecast.numerics.principal import blocks

_PROBES = 32


class Coupling(ABC):
    """The response of a fit in which row i has the curvature aᵢ: H = X(λ + XᵀAX)⁻¹Xᵀ.

    What it returns for a row is for the fit without that row.
    """

    def __init__(self, rows: Rows, curvature: Floats, lam: float) -> None:
        self._rows, self._precision = rows, float(np.finfo(rows.basis.dtype).eps)
        unit = max(float(curvature.mean()), lam * rows.stiffness[0] * 1e-6, 1e-300)
        hessian = rows.tall.scatter(curvature / unit)
        penalty = lam / unit * rows.stiffness
        # The floor holds an intercept that no row resists. The ceiling spares float32 its
        # subnormal numbers, which are very slow.
        floor, ceiling = 1e-10 * min(penalty[0], 1), 1e10 * max(penalty[0], 1)
        hessian[np.diag_indices_from(hessian)] += np.clip(penalty, floor, ceiling)
        trtri = get_lapack_funcs("trtri", (hessian,))
        self._inverse_root, _ = trtri(_cholesky(hessian), lower=True, overwrite_c=True)
        self._own = self._diagonal()
        self.room: Floats = 1 - curvature / unit * self._own
        if not self.room.min() > 1e3 * self._precision:
            raise NotConvergedError
        self._unit, self._gain = unit, 1 / (self.room * unit)

    @property
    def V(self) -> Floats:
        """How far a unit of force on a row moves its own score."""
        return np.maximum(self._own * self._gain, 1e-300)

    def scores(self, forces: Floats) -> Floats:
        """The scores that these forces give. Rows run along the first axis."""
        unit = np.abs(forces).max() or 1.0
        columns = forces.reshape(len(forces), -1) / unit
        moved = self._product(columns) - self._own[:, None] * columns
        return (moved * (unit * self._gain)[:, None]).reshape(forces.shape)

    def variances(self, jitter: Floats) -> Floats:
        """The scores' variances, under independent forces with the variances `jitter`."""
        unit = jitter.max()
        if unit <= 0:
            return np.zeros(len(jitter))
        return self._from_others(jitter / unit) * self._gain * (self._gain * unit)

    @abstractmethod
    def _diagonal(self) -> Floats:
        """Hᵢᵢ."""

    @abstractmethod
    def _product(self, columns: Floats) -> Floats:
        """H·columns."""

    @abstractmethod
    def _from_others(self, jitter: Floats) -> Floats:
        """The sum of Hᵢⱼ²·jitterⱼ over j ≠ i."""


class ExactCoupling(Coupling):
    def _diagonal(self) -> Floats:
        self._root = self._rows.tall.mapped(self._inverse_root)
        return self._root.lengths()

    def _product(self, columns: Floats) -> Floats:
        return self._root.spread(self._root.gather(columns))

    def _from_others(self, jitter: Floats) -> Floats:
        scatter = self._root.scatter(jitter)
        diagonal = np.diag(scatter)
        lift = 300 * self._precision * (diagonal + self._precision * diagonal.max())
        scatter[np.diag_indices_from(scatter)] += lift
        everyone = self._root.mapped_lengths(_cholesky(scatter), transpose=True)
        others = np.maximum(everyone - self._own**2 * jitter, 0)
        # A row that alone holds a direction would magnify that round-off. Sum its terms outright.
        alone = np.flatnonzero(self.room**2 < 3e4 * self._precision)
        for part in blocks(len(alone), len(jitter)):
            own = np.arange(len(jitter))[:, None] == alone[part]
            others[alone[part]] = np.einsum(
                "i,ij->j", jitter, (self._product(own * 1.0) * ~own) ** 2
            )
        return others


class SketchedCoupling(Coupling):
    """For many rows and columns. It holds no copy of them, and the means are still exact.

    A variance is the mean square under a few random forces. That is rough for one row, but without
    bias. The forces are the same at every step, so that an iteration can settle.
    """

    def _diagonal(self) -> Floats:
        return self._rows.tall.mapped_lengths(self._inverse_root, transpose=False)

    def _product(self, columns: Floats) -> Floats:
        half = self._whitened(self._pull(columns), transpose=False)
        return self._rows.tall.spread(self._whitened(half, transpose=True))

    def _pull(self, columns: Floats) -> Floats:
        return self._rows.tall.gather(columns)

    def _from_others(self, jitter: Floats) -> Floats:
        forces = self._probes * np.sqrt(jitter).astype(np.float32)[:, None]
        moved = self._product(forces)
        moved -= self._own.astype(moved.dtype)[:, None] * forces
        return np.einsum("ik,ik->i", moved, moved, dtype=float) / _PROBES

    @cached_property
    def _probes(self) -> Any:
        shape = len(self._rows), _PROBES
        return 2 * np.random.default_rng(0).integers(2, size=shape, dtype=np.int8) - 1

    def _whitened(self, columns: Floats, *, transpose: bool) -> Floats:
        trmm = get_blas_funcs("trmm", (self._inverse_root,))
        return trmm(1.0, self._inverse_root, columns, lower=True, trans_a=transpose)


class ReachingCoupling(SketchedCoupling):
    """A fit to the rows of `pool`, carried to all rows without another factorisation.

    It leaves out the other rows' V, which bears only on the training error.
    """

    def __init__(self, inner: Coupling, everyone: Rows, pool: Indices) -> None:
        self._rows, self._pool, self._trained = everyone, pool, inner._rows
        self._inverse_root, self._unit = inner._inverse_root, inner._unit
        self._own, self.room = np.zeros(len(everyone)), np.ones(len(everyone))
        self._own[pool], self.room[pool] = inner._own, inner.room
        self._gain = 1 / (self.room * self._unit)

    def _pull(self, columns: Floats) -> Floats:
        return self._trained.tall.gather(columns[self._pool])


def _cholesky(matrix: Floats) -> Any:
    potrf = get_lapack_funcs("potrf", (matrix,))
    factor, failed = potrf(matrix, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise NotConvergedError
    return factor
