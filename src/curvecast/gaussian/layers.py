"""Random layers under Gaussian equivalence: each is a linear map, a mean, and independent noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.activations import Activation, gaussian_equivalent
from curvecast.numerics.quadrature import normal_rule, panels


class Constants(NamedTuple):
    """(3.2), of one layer. Where its units differ, each is their root mean square."""

    kappa0: float
    kappa1: float
    kappa_star: float


class Layer(NamedTuple):
    """The units' outputs, for a standard normal input x."""

    mean: Floats
    """(units,)."""
    linear: Floats
    """Their covariance with x, (units, inputs)."""
    covariance: Floats
    """(units, units)."""


def constants_by_layer(activation: str | Activation, depth: int) -> list[Constants]:
    """For wide layers. The mean of one gives each unit of the next a normal bias."""
    x, weight = normal_rule(1)
    found = []
    bias = 0.0
    spread = 1.0
    for _ in range(depth):
        mean, slope, rest = gaussian_equivalent(activation, np.full(len(x), spread), bias * x)
        squares = np.array([mean**2, slope**2, rest]) @ weight
        squares[squares < 1e-24 * squares.sum()] = 0
        found.append(Constants(*np.sqrt(squares).tolist()))
        if len(found) == 1:  # Its units are all alike, so the signs mean something.
            found[0] = Constants(*np.copysign(found[0], [mean[0], slope[0], 1]).tolist())
        bias = np.sqrt(squares[0])
        spread = np.sqrt(squares[1] * spread**2 + squares[2])
    return found


def last_layer(weights: Sequence[Floats], activation: str | Activation) -> Layer:
    """(3.1) for given matrices, each (units, units before), unit by unit."""
    layer = None
    for F in weights:
        if layer is None:
            bias = np.zeros(len(F))
            linear = F
            covariance = F @ F.T
        else:
            bias = F @ layer.mean
            linear = F @ layer.linear
            covariance = F @ layer.covariance @ F.T
        mean, slope, rest = gaussian_equivalent(activation, np.sqrt(np.diag(covariance)), bias)
        covariance *= np.outer(slope, slope)
        covariance[np.diag_indices(len(F))] += rest
        layer = Layer(mean, slope[:, None] * linear, covariance)
    assert layer
    return layer


def marchenko_pastur(rows: float, columns: float) -> tuple[Floats, Floats]:
    """The non-zero eigenvalues of FFᵀ, for entries of variance 1/columns, as weighted nodes."""
    root = np.sqrt(rows / columns)
    # For a square F the density piles up at zero, so the panels narrow towards that edge.
    finest = np.clip(abs(1 - root) / np.sqrt(root), 1e-9, 1)
    cuts = np.pi * 3.0 ** -np.arange(np.log(np.pi / finest) / np.log(3) + 1)
    (angle,), (weight,) = panels(np.r_[cuts, 0][None])
    eigenvalues = (1 - root) ** 2 + 4 * root * np.sin(angle / 2) ** 2
    counts = weight * np.sin(angle) ** 2 / eigenvalues
    return eigenvalues, counts * (min(rows, columns) / counts.sum())
