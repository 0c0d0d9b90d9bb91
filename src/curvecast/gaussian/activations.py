"""Activations, and the linear part and noise that stand for one under Gaussian inputs."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.special import erf

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.numerics.device import Device, as_function, to_device
from curvecast.numerics.quadrature import gaussian_cuts_with, normal_density, panels
from curvecast.resources import optional

Activation: TypeAlias = Callable[[Floats], Any]

ACTIVATIONS: dict[str, Activation] = {
    "erf": erf,
    "relu": lambda z: np.maximum(z, 0),
    "sign": np.sign,
    "tanh": np.tanh,
}


def as_activation(activation: str | Activation, device: Device = None) -> Activation:
    if callable(activation):
        if hasattr(activation, "named_parameters"):
            activation = as_function(activation)
        try:
            activation(to_device(np.zeros((2, 2)), device))
        except TypeError as error:
            kind = "a NumPy array" if device is None else "a torch tensor"
            raise InputError(f"activation must take {kind}, but: {error}") from None
        return activation
    name = as_choice("activation", activation, ACTIVATIONS)
    return ACTIVATIONS[name] if device is None else getattr(optional("torch", "torch"), name)


def slope_of(activation: str | Activation, device: Device = None) -> Activation:
    """The derivative: ReLU's exactly, and any other by central differences."""
    function = as_activation(activation, device)
    if function is as_activation("sign", device):
        raise InputError("The sign has no gradient to learn by. Choose another activation.")
    if function is as_activation("relu", device):
        return lambda z: z > 0

    def slope(z: Floats) -> Floats:
        step = 1e-5 if z.itemsize == 8 else 5e-3
        return (function(z + step) - function(z - step)) / (2 * step)

    return slope


def gaussian_equivalent(
    activation: str | Activation, spread: Floats, centre: Floats
) -> tuple[Floats, Floats, Floats]:
    """(3.2), for normal inputs of the shape (units,): the mean κ₀, the slope κ₁, and κ*²."""
    x, weight, values = _on_nodes(activation, spread, centre)
    mean = np.vecdot(values, weight)
    linear = np.vecdot(values, weight * x)
    rest = np.vecdot((values - mean[:, None] - linear[:, None] * x) ** 2, weight)
    return mean, linear / np.where(spread > 0, spread, 1), rest


def hermite_coefficients(
    activation: str | Activation, spread: Floats, centre: Floats, degrees: int
) -> Floats:
    """Each unit's overlaps with the first orthonormal Hermite polynomials, (degrees, units)."""
    x, weight, values = _on_nodes(activation, spread, centre)
    weighted = weight * values
    coefficients = np.empty((degrees, len(spread)))
    previous = np.zeros_like(x)
    polynomial = np.ones_like(x)
    for degree in range(degrees):
        coefficients[degree] = np.vecdot(weighted, polynomial)
        following = (x * polynomial - np.sqrt(degree) * previous) / np.sqrt(degree + 1)
        previous = polynomial
        polynomial = following
    return coefficients


def _on_nodes(
    activation: str | Activation, spread: Floats, centre: Floats
) -> tuple[Floats, Floats, Floats]:
    """Standardised inputs, their weights and the activation's values, each (units, nodes)."""
    divisor = np.where(spread > 0, spread, 1)
    # An activation bends or jumps at zero, if anywhere.
    x, weight = panels(gaussian_cuts_with((-centre / divisor)[:, None]), 8)
    values = np.asarray(as_activation(activation)(centre[:, None] + spread[:, None] * x), float)
    if values.shape != x.shape or not np.isfinite(values).all():
        raise InputError("activation must return a finite number for each entry of an array.")
    return x, weight * normal_density(x), values
