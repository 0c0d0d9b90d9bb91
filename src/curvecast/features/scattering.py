"""The scattering transform of images, by kymatio."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from math import isqrt, prod
from typing import Any

import numpy as np

from curvecast.checks import as_count
from curvecast.errors import InputError
from curvecast.features.base import FeatureMap
from curvecast.numerics.device import Device
from curvecast.resources import optional


@dataclass(eq=False, repr=False)
class Scattering(FeatureMap):
    """Wavelet scattering to second order. The defaults are the paper's: 1953 features on 28 × 28.

    It takes a stack of images, with or without channels, or rows of pixels.

    Args:
        J: The number of scales. Features are averages over 2^J pixels a side.
        L: The number of angles.
        shape: The image in a row: (height, width), with the channels first or last if there are
            any. By default a grey square.
        device: A torch device, such as "cuda". By default, NumPy.
    """

    _takes_images = True

    J: int = 3
    L: int = 8
    _: KW_ONLY
    shape: Sequence[int] | None = None
    batch_size: int = 32
    device: str | None = None

    def _prepare(self, X: Any) -> None:
        pixels = prod(X.shape[1:])
        if self.shape is not None:
            shape = tuple(as_count("shape", side) for side in np.ravel(self.shape))
        elif X.ndim > 2:
            shape = X.shape[1:]
        else:
            shape = (isqrt(pixels), isqrt(pixels))
        if prod(shape) != pixels or len(shape) not in (2, 3):
            raise InputError(
                f"A row of {pixels:,} values is no image of the shape {shape}. Pass a stack of "
                "images, or give their shape."
            )
        self.shape_ = shape

    def _mapping(self, device: Device, dtype: Any) -> Callable[[Any], Any]:
        channels_last = len(self.shape_) == 3 and self.shape_[2] < self.shape_[0]
        sides = self.shape_[:2] if channels_last else self.shape_[-2:]
        if 2 ** as_count("J", self.J) > min(sides):
            raise InputError(
                f"J={self.J} needs images of at least {2**self.J} pixels a side, but these are "
                f"{sides[0]} × {sides[1]}. Use a smaller J."
            )
        transform = _transform(int(self.J), as_count("L", self.L), sides, device, dtype.name)

        def features(batch: Any) -> Any:
            if prod(batch.shape[1:]) != prod(self.shape_):
                raise InputError(
                    f"It was fitted on images of {self.shape_}, not {batch.shape[1:]}."
                )
            images = batch.reshape(len(batch), *self.shape_)
            if channels_last:
                images = images.swapaxes(2, 3).swapaxes(1, 2)
            return transform(images if device is None else images.contiguous())

        return features


# Kept off the transformer, since kymatio's objects do not pickle.
@lru_cache(maxsize=4)
def _transform(J: int, L: int, sides: tuple[int, ...], device: Device, dtype: str) -> Any:
    # kymatio.numpy and kymatio.torch import a function that SciPy has removed. These do not.
    home = "kymatio.scattering2d.frontend"
    if device is None:
        return optional(f"{home}.numpy_frontend", "scattering").ScatteringNumPy2D(J, sides, L)
    transform = optional(f"{home}.torch_frontend", "scattering").ScatteringTorch2D(J, sides, L)
    return transform.to(device, getattr(optional("torch", "torch"), dtype))
