"""Second moments of rows that arrive in batches. Sums are in float64, and parts merge."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg.blas import dsyrk

from curvecast.arrays import Floats
from curvecast.numerics.device import Device, to_device, to_numpy


@dataclass(frozen=True)
class Moments:
    """Of the features and then the targets, as one row."""

    count: int
    centre: Floats
    """The mean, or zero if the moments are not centred."""
    scatter: Floats
    """Σ (row − centre)(row − centre)ᵀ."""

    def __add__(self, other: "Moments") -> "Moments":
        count = self.count + other.count
        step = other.centre - self.centre
        scatter = self.scatter + other.scatter
        if step.any():
            scatter += np.outer(step, step * (self.count * other.count / count))
        return Moments(count, self.centre + step * (other.count / count), scatter)


class Accumulator:
    """One rank-k update a batch. A last column of ones gathers the sums along with the squares."""

    def __init__(self, *, centre: bool, device: Device = None) -> None:
        self._centre = centre
        self._device = device
        self._sums: Any = None
        self._origin: Any = None

    def add(self, features: Any, targets: Any) -> None:
        """Both are matrices of any real dtype, from NumPy or torch."""
        features = to_device(features, self._device)
        targets = to_device(targets, self._device)
        rows, split = features.shape
        width = features.shape[1] + targets.shape[1] + 1
        block = self._empty(rows, width)
        block[:, :split] = features
        block[:, split:-1] = targets
        block[:, -1] = 1
        if self._sums is None:
            self._sums = self._empty(width, width).T
            self._origin = block[0] * int(self._centre)
            self._sums[:] = 0
            self._origin[-1] = 0
        if self._centre:
            # From the first row, a constant column is exactly zero and an offset costs no digits.
            block -= self._origin
        if self._device is None:
            self._sums = dsyrk(1.0, block.T, 1.0, self._sums, lower=True, overwrite_c=True)
        else:
            self._sums.addmm_(block.T, block)

    @property
    def finite(self) -> bool:
        """Any NaN, infinity or overflow so far has reached the diagonal."""
        return bool(np.isfinite(to_numpy(self._sums.diagonal())).all())

    def moments(self) -> Moments:
        sums = to_numpy(self._sums)
        count = round(sums[-1, -1])
        scatter = np.tril(sums[:-1, :-1])
        scatter += np.tril(scatter, -1).T
        shift = sums[-1, :-1] / count * self._centre
        if self._centre:
            scatter -= count * np.outer(shift, shift)
        return Moments(count, to_numpy(self._origin)[:-1] + shift, scatter)

    def _empty(self, *shape: int) -> Any:
        if self._device is None:
            return np.empty(shape)
        import torch

        return torch.empty(shape, dtype=torch.float64, device=self._device)
