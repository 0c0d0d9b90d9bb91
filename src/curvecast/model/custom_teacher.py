"""Label channels that the user defines."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_floats
from curvecast.errors import InputError
from curvecast.model.teachers import BinaryTeacher, Teacher
from curvecast.numerics.quadrature import GAUSSIAN_CUTS, normal_density, panels

_PROBES = np.linspace(-8, 8, 101)


class ClassChannel(BinaryTeacher):
    """Your own teacher of two classes.

    Args:
        probability: field -> P(label = +1), for each entry of an array.
        jumps: The fields at which it jumps or bends sharply.
    """

    name, random, symmetric = "custom", True, False

    def __init__(
        self, probability: Callable[[Floats], Any], *, jumps: Sequence[float] = (0.0,)
    ) -> None:
        self._probability, self.jumps = probability, tuple(as_floats("jumps", list(jumps) or [0]))
        values = np.asarray(probability(_PROBES), dtype=float)
        if values.shape != _PROBES.shape or not ((values >= 0) & (values <= 1)).all():
            raise InputError("probability must return a number from 0 to 1 for each field.")

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return np.where(rng.random(field.shape) < self._probability(field), 1.0, -1.0)

    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        centre, spread = (
            each.reshape(-1, 1) for each in np.broadcast_arrays(mean, np.sqrt(variance))
        )
        # The steps of 2 resolve a smooth passage, such as a sigmoid's, under a wide Gaussian.
        marks = np.add.outer(self.jumps, [-8, -2, 0, 2, 8]).ravel()
        cuts = np.hstack([GAUSSIAN_CUTS + 0 * centre, (marks - centre) / spread])
        x, weight = panels(np.clip(cuts, *GAUSSIAN_CUTS[[0, -1]]))
        weighted = weight * normal_density(x) * self._probability(centre + spread * x)
        slope = np.vecdot(weighted, x) / spread[:, 0]
        return weighted.sum(axis=1).reshape(mean.shape), slope.reshape(mean.shape)


class LabelChannel(Teacher):
    """Your own teacher of real labels.

    Args:
        label: (field, noise) -> the label, for each entry of two arrays. `noise` is standard
            normal, and independent of all else.
    """

    name, task, symmetric = "custom", "regression", False

    def __init__(self, label: Callable[[Floats, Floats], Any]) -> None:
        self._label = label
        quiet, noisy = (self.label(_PROBES, noise) for noise in (0 * _PROBES, _PROBES[::-1] / 2))
        if noisy.shape != _PROBES.shape or not np.isfinite([quiet, noisy]).all():
            raise InputError("label must return a finite number for each field and noise.")
        self.random = bool((quiet != noisy).any())

    def label(self, field: Floats, noise: Floats) -> Floats:
        return np.asarray(self._label(field, noise), dtype=float)

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return self.label(field, rng.standard_normal(field.shape))
