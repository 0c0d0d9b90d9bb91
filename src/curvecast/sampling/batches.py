"""A user's batches, drawn, checked and summed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from curvecast.checks import as_numeric, require_finite
from curvecast.errors import InputError
from curvecast.numerics.device import Device, is_tensor, to_numpy
from curvecast.numerics.moments import Accumulator, Moments
from curvecast.resources import require_memory

Draw: TypeAlias = Callable[[np.random.Generator], tuple[Any, Any]]


@dataclass(frozen=True)
class Run:
    """The moments of some batches."""

    first: int
    """The number of its first batch."""
    moments: Moments

    def __add__(self, other: "Run") -> "Run":
        widths = (len(run.moments.centre) - 1 for run in (self, other))
        _require_one_width(self.first, other.first, *widths)
        return Run(self.first, self.moments + other.moments)


def run_batches(
    draw: Draw, numbers: range, seed: int, device: Device, tick: Callable[[], None] | None = None
) -> Run:
    accumulator = Accumulator(centre=False, device=device)
    width = 0
    for number in numbers:
        # Its own seed makes a batch the same, whoever draws it.
        features, field = _checked(draw(np.random.default_rng([seed, number])), number)
        if not width:
            width = features.shape[1]
            require_memory(48 * width**2, f"A covariance of {width:,} features", "Use fewer.")
        _require_one_width(numbers[0], number, width, features.shape[1])
        accumulator.add(features, field)
        if not accumulator.finite:
            require_finite(f"The matrix of features in batch {number}", to_numpy(features))
            require_finite(f"ν in batch {number}", to_numpy(field).ravel())
            raise InputError(f"In batch {number} the sums of squares overflow. Rescale the values.")
        if tick:
            tick()
    return Run(numbers[0], accumulator.moments())


def _checked(batch: Any, number: int) -> tuple[Any, Any]:
    if not isinstance(batch, tuple | list) or len(batch) != 2:
        raise InputError(
            f"draw must return a pair (features, ν), but batch {number} is a "
            f"{type(batch).__name__}."
        )
    features = _as_numbers(batch[0], number)
    field = _as_numbers(batch[1], number)
    shape = tuple(features.shape)
    field_shape = tuple(field.shape)
    if len(shape) != 2 or 0 in shape or field_shape not in ((shape[0],), (shape[0], 1)):
        raise InputError(
            f"In batch {number} the features have the shape {shape} and ν has {field_shape}. "
            "Return a matrix with a row for each sample, and one ν for each row."
        )
    return features, field.reshape(-1, 1)


def _as_numbers(part: Any, number: int) -> Any:
    return part if is_tensor(part) else as_numeric(f"batch {number}", part)


def _require_one_width(first: int, second: int, expected: int, found: int) -> None:
    if found != expected:
        raise InputError(
            f"Every batch must have the same width, but batch {second} has {found:,} features "
            f"and batch {first} has {expected:,}."
        )
