"""The generative pipeline: a generator's samples, a teacher's field, a student's features."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_count
from curvecast.features.network import evaluated, frozen
from curvecast.numerics.device import as_any_device, to_numpy


@dataclass(frozen=True)
class GeneratedData:
    """A `draw` for `estimate_spectrum`, from torch modules. It leaves them as they are.

    Args:
        generator: From a batch of standard normal latents to a batch of samples.
        latent_shape: Of one latent, such as 100 or (100, 1, 1).
        teacher: From samples to the field ν, one number each.
        student: From samples to features. By default, the samples themselves.
        layer: The name of the student's layer that gives the features. By default, its output.
    """

    generator: Any
    latent_shape: int | Sequence[int]
    teacher: Any
    student: Any = None
    _: KW_ONLY
    layer: str | None = None
    batch_size: int = 1000
    device: str | None = None

    def __post_init__(self) -> None:
        as_count("batch_size", self.batch_size)
        _ = self._modules  # Frozen now, so that later training does not reach them.

    def __call__(self, rng: np.random.Generator) -> tuple[Any, Any]:
        """One batch, as tensors on the device."""
        generator, teacher, student = self._modules
        shape = (self.batch_size, *np.atleast_1d(self.latent_shape))
        samples = evaluated(generator, rng.standard_normal(shape), None, self._place)
        features = evaluated(student, samples, self.layer, self._place)
        return features.flatten(1), evaluated(teacher, samples, None, self._place).squeeze(-1)

    def sample(self, rows: int, *, seed: int = 0) -> tuple[Floats, Floats]:
        """Features and ν for real training, independent of `estimate_spectrum`'s batches."""
        count = ceil(as_count("rows", rows) / self.batch_size)
        batches = [map(to_numpy, self(rng)) for rng in np.random.default_rng(seed).spawn(count)]
        features, field = map(np.concatenate, zip(*batches, strict=True))
        return features[:rows], field[:rows]

    @cached_property
    def _place(self) -> str:
        return as_any_device(self.device) or "cpu"

    @cached_property
    def _modules(self) -> list[Any]:
        names = ("generator", "teacher", "student")
        return [frozen(name, getattr(self, name), self._place) for name in names]
