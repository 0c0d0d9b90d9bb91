"""Activations, and the linear part and noise that stand for one under Gaussian inputs."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.special import erf

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.numerics.quadrature import normal_rule

Activation: TypeAlias = Callable[[Floats], Any]

ACTIVATIONS: dict[str, Activation] = {
    "erf": erf,
    "relu": lambda z: np.maximum(z, 0),
    "sign": np.sign,
    "tanh": np.tanh,
}


def gaussian_equivalent(
    activation: str | Activation, spread: Floats
) -> tuple[Floats, Floats, Floats]:
    """For normal inputs of each spread: the mean κ₀, the slope κ₁, and the variance κ*² left."""
    if not callable(activation):
        activation = ACTIVATIONS[as_choice("activation", activation, ACTIVATIONS)]
    x, weight = normal_rule(8)
    values = np.asarray(activation(np.outer(spread, x)), dtype=float)
    if values.shape != (len(spread), len(x)) or not np.isfinite(values).all():
        raise InputError("activation must return a finite number for each entry of an array.")
    mean, along = values @ weight, values @ (weight * x)
    rest = (values - mean[:, None] - np.outer(along, x)) ** 2 @ weight
    return mean, along / np.where(spread > 0, spread, 1), rest
