"""Networks with random weights: their last hidden layer, or their gradient."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from curvecast.arrays import Floats
from curvecast.checks import as_count, as_number
from curvecast.features.base import FeatureMap
from curvecast.gaussian.activations import Activation, as_activation, slope_of
from curvecast.numerics.device import Device, to_device
from curvecast.resources import require_memory


class _RandomLayers(FeatureMap):
    activation: str | Activation
    gamma: float | None
    seed: int

    def _draw(self, X: Any, widths: Sequence[int]) -> np.random.Generator:
        """The first layer's weights have the variance gamma, and the others' 1 over the fan-in."""
        rng = np.random.default_rng(as_count("seed", self.seed, minimum=0))
        self.gamma_ = _unit_gain(X) if self.gamma is None else as_number("gamma", self.gamma)
        self.weights_: list[Floats] = []
        fan_in = X.shape[1]
        variance = self.gamma_
        for width in (as_count("width", each) for each in widths):
            require_memory(
                16 * width * fan_in, f"A layer of width {width:,}", "Use a narrower one."
            )
            self.weights_.append(rng.normal(0, np.sqrt(variance), (width, fan_in)))
            fan_in = width
            variance = 1 / width
        return rng

    def _mapping(self, device: Device, dtype: Any) -> Callable[[Any], Any]:
        activation = as_activation(self.activation, device)
        layers = [to_device(each.astype(dtype, copy=False), device) for each in self.weights_]

        def features(batch: Any) -> Any:
            for weights in layers:
                batch = activation(batch @ weights.T)
            return batch / len(weights) ** 0.5

        return features


@dataclass(eq=False, repr=False)
class RandomFeatures(_RandomLayers):
    """activation(F·x)/√width, for a fixed Gaussian F, which is `weights_[0]`.

    Args:
        activation: "erf", "tanh", "relu", "sign", or a function of an array (of a tensor, with
            `device`).
        gamma: The variance of F's entries. By default 1 over the fitted rows' mean squared length,
            as in `kernel_matrix`, so that F·x is of order one in any units.
        device: A torch device, such as "cuda". By default, NumPy.
    """

    width: int = 1000
    activation: str | Activation = "erf"
    _: KW_ONLY
    gamma: float | None = None
    seed: int = 0
    batch_size: int = 2048
    device: str | None = None

    def _prepare(self, X: Any) -> None:
        self._draw(X, [self.width])


@dataclass(eq=False, repr=False)
class DeepRandomFeatures(_RandomLayers):
    """The last of `depth` random layers, over √width. Otherwise as `RandomFeatures`."""

    width: int = 1000
    activation: str | Activation = "tanh"
    _: KW_ONLY
    depth: int = 3
    gamma: float | None = None
    seed: int = 0
    batch_size: int = 2048
    device: str | None = None

    def _prepare(self, X: Any) -> None:
        self._draw(X, [self.width] * as_count("depth", self.depth))


@dataclass(eq=False, repr=False)
class TangentFeatures(_RandomLayers):
    """The gradient of Σ aⱼ·activation(wⱼ·√gamma·x)/√width in its standard normal a and w.

    That is width × (columns + 1) features. With ReLU their kernel tends to `kernel_matrix`'s "ntk".
    The arguments are those of `RandomFeatures`.
    """

    width: int = 16
    activation: str | Activation = "relu"
    _: KW_ONLY
    gamma: float | None = None
    seed: int = 0
    batch_size: int = 256
    device: str | None = None

    def _prepare(self, X: Any) -> None:
        rng = self._draw(X, [self.width])
        self.readout_ = rng.standard_normal(len(self.weights_[0]))

    def _mapping(self, device: Device, dtype: Any) -> Callable[[Any], Any]:
        activation = as_activation(self.activation, device)
        slope = slope_of(self.activation, device)
        weights = to_device(self.weights_[0].astype(dtype), device)
        readout = to_device((self.readout_ * np.sqrt(self.gamma_)).astype(dtype), device)

        def features(batch: Any) -> Any:
            field = batch @ weights.T
            # A unit at a time: the columns for its inputs, then the one for its readout.
            padded = batch[:, [*range(batch.shape[1]), 0]]
            gradient = (readout * slope(field))[:, :, None] * padded[:, None]
            gradient[:, :, -1] = activation(field)
            return gradient / len(weights) ** 0.5

        return features


def _unit_gain(X: Any) -> float:
    parts = (X[rows].astype(float) for rows in gen_batches(X.shape[0], 2048))
    power = sum(row_norms(part, squared=True).sum() for part in parts) / X.shape[0]
    return float(1 / (power or X.shape[1]))
