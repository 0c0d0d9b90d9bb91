"""The rows in the form that the row-wise equations take."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.numerics.device import Device, to_device, to_numpy
from curvecast.numerics.principal import Principal, blocks
from curvecast.numerics.tall import Tall

_MOST_CANCELLATION = 1e6


@dataclass(frozen=True)
class Rows:
    """The features in orthonormal columns, which keeps float32 accurate in any units."""

    basis: Floats
    stiffness: Floats
    """The penalty on each column, for lam = 1. An intercept has none."""
    device: Device = None

    @classmethod
    def of(cls, principal: Principal, *, intercept: bool, dtype: type, device: Device) -> Self:
        source, energies = np.asarray(principal.source), principal.energies  # From Dask, at once.
        count, rank = len(source), len(energies)
        basis: Floats = np.full((count, rank + intercept), count**-0.5, dtype)
        if principal.axes is None:
            np.divide(source, np.sqrt(energies), out=basis[:, :rank])
        else:
            whitening = principal.axes / np.sqrt(energies)
            working = dtype if _fits_float32(principal.axes, energies) else np.float64
            whitening = to_device(whitening.astype(working), device)
            for rows in blocks(count, rank):
                block: Floats = np.empty(source[rows].shape, working)
                np.subtract(source[rows], principal.mean, out=block, dtype=float)
                basis[rows, :rank] = to_numpy(to_device(block, device) @ whitening)
        return cls(basis, np.r_[1 / energies, np.zeros(int(intercept))], device)

    def __len__(self) -> int:
        return len(self.basis)

    @cached_property
    def tall(self) -> Tall:
        return Tall.of(self.basis, self.device)

    def subset(self, rows: Indices) -> Self:
        return replace(self, basis=self.basis[rows])


def _fits_float32(axes: Floats, energies: Floats) -> bool:
    """No axis is a small difference of large columns, and nothing is near the range's ends."""
    squares = axes**2
    cancellation = (squares @ energies) @ squares / energies
    return bool(cancellation.max() < _MOST_CANCELLATION and np.abs(np.log10(energies)).max() < 40)
