"""Any torch module as a feature map."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.errors import InputError
from curvecast.features.base import FeatureMap
from curvecast.features.network import evaluated, frozen
from curvecast.numerics.device import Device


@dataclass(eq=False, repr=False)
class TorchFeatures(FeatureMap):
    """The flattened output of a module, or of one of its layers.

    `fit` takes a snapshot in evaluation mode, so the module can go on training.

    Args:
        module: A `torch.nn.Module`. By default, the identity.
        layer: A name from `module.named_modules()`. A layer that runs twice counts the first time.
        shape: What the module takes for one sample, such as (1, 28, 28), if X has another shape.
        device: A torch device, such as "cuda". By default, the CPU.
    """

    _takes_images = True

    module: Any = None
    layer: str | None = None
    _: KW_ONLY
    shape: Sequence[int] | None = None
    batch_size: int = 256
    device: str | None = None

    def _prepare(self, X: Any) -> None:
        if self.shape is not None and np.prod(self.shape) != prod(X.shape[1:]):
            raise InputError(f"shape is {self.shape}, but a sample has {prod(X.shape[1:])} values.")
        self.module_ = frozen("module", self.module, "cpu")

    def _cast(self, batch: NDArray[Any], dtype: Any) -> NDArray[Any]:
        return batch if self.shape is None else batch.reshape(len(batch), *np.ravel(self.shape))

    def _mapping(self, device: Device, dtype: Any) -> Callable[[Any], Any]:
        place = device or "cpu"
        # The snapshot itself stays on the CPU, so that its pickle opens anywhere.
        module = self.module_ if place == "cpu" else frozen("module", self.module_, place)
        layer = None if self.layer is None else str(self.layer)

        def features(batch: Any) -> Any:
            output = evaluated(module, batch, layer, place)
            if output.shape[:1] != (len(batch),):
                raise InputError(
                    f"For {len(batch)} samples the output has the shape {tuple(output.shape)}. "
                    "Choose a layer that has the samples along its first axis."
                )
            return output

        return features
