"""Label channels that the user defines."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_floats
from curvecast.errors import InputError
from curvecast.gaussian.teachers import BinaryTeacher, Teacher
from curvecast.numerics.quadrature import gaussian_cuts_with, normal_density, panels

_PROBES = np.linspace(-8, 8, 101)
_LEAST_JUMP = 1e-3
_MOST_JUMPS = 30


class ClassChannel(BinaryTeacher):
    """Your own teacher of two classes.

    Args:
        probability: field -> P(label = +1), for each entry of an array.
        jumps: The fields at which it bends sharply. Those at which it jumps are found anyway.
    """

    name = "custom"
    random = True
    symmetric = False

    def __init__(
        self, probability: Callable[[Floats], Any], *, jumps: Sequence[float] = ()
    ) -> None:
        self._probability = probability
        given = as_floats("jumps", np.append(jumps, 0.0))
        values = np.asarray(probability(_PROBES), dtype=float)
        if values.shape != _PROBES.shape or not ((values >= 0) & (values <= 1)).all():
            raise InputError("probability must return a number from 0 to 1 for each field.")
        self.jumps = tuple(np.unique(np.r_[given, _jumps(probability)].round(12)))

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return np.where(rng.random(field.shape) < self._probability(field), 1.0, -1.0)

    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        centre = mean.reshape(-1, 1)
        spread = np.broadcast_to(np.sqrt(variance), mean.shape).reshape(-1, 1)
        # The steps of 2 resolve a smooth passage, such as a sigmoid's, under a wide Gaussian.
        marks = np.add.outer(self.jumps, [-8, -2, 0, 2, 8]).ravel()
        x, weight = panels(gaussian_cuts_with((marks - centre) / spread))
        weighted = weight * normal_density(x) * self._probability(centre + spread * x)
        slope = np.vecdot(weighted, x) / spread[:, 0]
        return weighted.sum(axis=1).reshape(mean.shape), slope.reshape(mean.shape)


def _jumps(probability: Callable[[Floats], Any]) -> Floats:
    """Bisect the steep cells of a fine grid. Only a jump stays as high while its cell shrinks."""
    grid = 1e-3 * np.sinh(np.linspace(-20, 20, 40_000))
    with np.errstate(all="ignore"):
        steep = np.abs(np.diff(np.asarray(probability(grid), dtype=float))) > _LEAST_JUMP
        if not steep.any():
            return np.empty(0)
        low = grid[:-1][steep]
        high = grid[1:][steep]
        for _ in range(50):
            middle = (low + high) / 2
            left, at, right = (np.asarray(probability(x), dtype=float) for x in (low, middle, high))
            in_left_half = np.abs(at - left) > np.abs(right - at)
            low = np.where(in_left_half, low, middle)
            high = np.where(in_left_half, middle, high)
        found = middle[np.abs(right - left) > _LEAST_JUMP]
    if len(found) > _MOST_JUMPS:
        raise InputError(f"probability jumps at {len(found):,} fields; the limit is {_MOST_JUMPS}.")
    return found


class LabelChannel(Teacher):
    """Your own teacher of real labels.

    Args:
        label: (field, noise) -> the label, for each entry of two arrays. `noise` is standard
            normal, and independent of all else.
    """

    name = "custom"
    task = "regression"
    symmetric = False

    def __init__(self, label: Callable[[Floats, Floats], Any]) -> None:
        self._label = label
        noiseless = self.label(_PROBES, np.zeros_like(_PROBES))
        noisy = self.label(_PROBES, _PROBES[::-1] / 2)
        if noisy.shape != _PROBES.shape or not np.isfinite([noiseless, noisy]).all():
            raise InputError("label must return a finite number for each field and noise.")
        self.random = bool((noiseless != noisy).any())

    def label(self, field: Floats, noise: Floats) -> Floats:
        return np.asarray(self._label(field, noise), dtype=float)

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return self.label(field, rng.standard_normal(field.shape))
