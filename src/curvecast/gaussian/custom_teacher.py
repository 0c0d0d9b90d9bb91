"""Label channels that the user defines."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_floats, as_numeric
from curvecast.errors import InputError
from curvecast.gaussian.jumps import find_jumps, jumping_labels
from curvecast.gaussian.teachers import BinaryTeacher, LabelNodes, Teacher
from curvecast.numerics.quadrature import gaussian_cuts_with, normal_density, panels

_PROBES = np.linspace(-8, 8, 101)
_FAR_PROBES = np.geomspace(1e-6, 1e6, 49)
_NOISE_REACH = 8.0
"""Beyond this the normal distribution function rounds to 1, and a quantile of it is infinite."""
_BISECTIONS = 50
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
        values = _probed("probability", probability, _PROBES)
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


def _probed(name: str, function: Callable[..., Any], *arrays: Floats) -> Floats:
    """The first call of a user's function, which shows whether it is one that works on arrays."""
    takes = "an array of fields" if len(arrays) == 1 else "two arrays, of fields and of noises"
    if not callable(function):
        raise InputError(f"{name} must be a function of {takes}, but it is {function!r}.")
    try:
        values = function(*arrays)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must take {takes}, but: {error}") from error
    return as_numeric(f"What {name} returns", values).astype(float)


def _jumps(probability: Callable[[Floats], Any]) -> Floats:
    grid = 1e-3 * np.sinh(np.linspace(-20, 20, 40_000))
    with np.errstate(all="ignore"):
        jumps = find_jumps(
            lambda _, field: np.asarray(probability(field), float), 1, grid, _BISECTIONS
        )
    found = jumps.position[jumps.height > _LEAST_JUMP]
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
        for noise in (np.zeros_like(_PROBES), _PROBES[::-1] / 2):
            values = _probed("label", label, _PROBES, noise)
            if values.shape != _PROBES.shape or not np.isfinite(values).all():
                raise InputError("label must return a finite number for each field and noise.")
        self.random = self._varies_with_noise()

    def _varies_with_noise(self) -> bool:
        """At any field. The far ones come last, since a label may overflow there."""
        for fields in (_PROBES, np.r_[-_FAR_PROBES, _FAR_PROBES]):
            field, noise = np.meshgrid(fields, _PROBES[::2])
            with np.errstate(all="ignore"):
                values = self.label(field.ravel(), noise.ravel()).reshape(field.shape)
            if (np.fmax.reduce(values) > np.fmin.reduce(values)).any():
                return True
        return False

    def label(self, field: Floats, noise: Floats) -> Floats:
        return np.asarray(self._label(field, noise.clip(-_NOISE_REACH, _NOISE_REACH)), dtype=float)

    def labels(self, variance: float, threshold: float, pieces: int = 4) -> LabelNodes:
        jumping = jumping_labels(self.label, np.sqrt(variance), threshold, random=self.random)
        return jumping or super().labels(variance, threshold, pieces)

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return self.label(field, rng.standard_normal(field.shape))
