"""The products of a matrix with many rows, through BLAS or, given a device, through torch."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy.linalg import get_blas_funcs

from curvecast.arrays import Floats, Indices
from curvecast.numerics.device import Device, to_device, to_numpy

_BLOCK_VALUES = 2**20


class Tall:
    """X, in row order. Whatever else goes in or comes out is a NumPy array.

    A triangle L is square, and only its lower half is read.
    """

    def __init__(self, values: Any, dtype: np.dtype[Any]) -> None:
        self._values, self.dtype = values, dtype

    @staticmethod
    def of(values: Floats, device: Device) -> "Tall":
        return (_TorchTall if device else Tall)(to_device(values, device), values.dtype)

    def scatter(self, weights: Floats) -> Floats:
        """The lower half of Xᵀ·diag(weights)·X."""
        width = self._values.shape[1]
        total = np.zeros((width, width), self.dtype, order="F")
        # The floor spares float32 its subnormal numbers, which are very slow.
        floor = 1e-16 if self.dtype == np.float32 else 0
        roots = np.sqrt(np.maximum(weights, floor)).astype(self.dtype)
        for rows, block in self._copies(np.flatnonzero(weights)):
            block *= roots[rows, None]
            total = self._blas("syrk")(1.0, block.T, 1.0, total, lower=True, overwrite_c=True)
        return total

    def mapped(self, triangle: Floats) -> Self:
        """Each row x becomes Lx."""
        return type(self)(self._blas("trmm")(1.0, triangle, self._values.T, lower=1).T, self.dtype)

    def lengths(self) -> Floats:
        """Each row's squared length."""
        return _lengths(self._values)

    def mapped_lengths(self, triangle: Floats, *, transpose: bool) -> Floats:
        """The squared length of Lx, or of Lᵀx, without a copy of X."""
        trmm, options = self._blas("trmm"), {"lower": 1, "trans_a": transpose, "overwrite_b": 1}
        mapped = (trmm(1.0, triangle, block.T, **options).T for _, block in self._copies())
        return np.hstack(list(map(_lengths, mapped)))

    def gather(self, columns: Floats) -> Floats:
        """Xᵀ·columns."""
        if columns.shape[1] == 1:  # gemm would first copy all of X.
            return self._blas("gemv")(1.0, self._values.T, columns[:, 0])[:, None]
        return self._blas("gemm")(1.0, self._values.T, columns.astype(self.dtype).T, trans_b=True)

    def spread(self, weights: Floats) -> Floats:
        """X·weights."""
        if weights.shape[1] == 1:
            return self._blas("gemv")(1.0, self._values.T, weights[:, 0], trans=True)[:, None]
        return self._blas("gemm")(1.0, weights.astype(self.dtype), self._values.T, trans_a=True).T

    def _blas(self, name: str) -> Any:
        return get_blas_funcs(name, dtype=self.dtype)

    def _copies(self, rows: Indices | None = None) -> Iterator[tuple[Indices, Any]]:
        rows = np.arange(len(self._values)) if rows is None else rows
        step = max(_BLOCK_VALUES // self._values.shape[1], 1024)
        for start in range(0, len(rows), step):
            yield rows[start : start + step], self._values[rows[start : start + step]]


class _TorchTall(Tall):
    def scatter(self, weights: Floats) -> Floats:
        total = self._values.new_zeros(2 * self._values.shape[1:])
        for rows, block in self._copies(np.flatnonzero(weights)):
            total.addmm_(block.T, block * self._beside(weights[rows, None]))
        return to_numpy(total)

    def mapped(self, triangle: Floats) -> Self:
        return type(self)(self._values @ self._beside(triangle).tril().T, self.dtype)

    def lengths(self) -> Floats:
        return to_numpy(self._values.norm(dim=1)).astype(float) ** 2

    def mapped_lengths(self, triangle: Floats, *, transpose: bool) -> Floats:
        lower = self._beside(triangle).tril()
        right = lower if transpose else lower.T
        norms = (to_numpy((block @ right).norm(dim=1)) for _, block in self._copies())
        return np.hstack(list(norms)).astype(float) ** 2

    def gather(self, columns: Floats) -> Floats:
        return to_numpy(self._values.T @ self._beside(columns))

    def spread(self, weights: Floats) -> Floats:
        return to_numpy(self._values @ self._beside(weights))

    def _beside(self, values: Floats) -> Any:
        return to_device(values.astype(self.dtype), str(self._values.device))


def _lengths(rows: Floats) -> Floats:
    return np.einsum("ik,ik->i", rows, rows).astype(float)
