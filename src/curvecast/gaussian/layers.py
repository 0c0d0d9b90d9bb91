"""Random layers under Gaussian equivalence: each is a linear map, a mean, and independent noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curvecast.arrays import TINY, Floats, slices
from curvecast.errors import warn
from curvecast.gaussian.activations import Activation, gaussian_equivalent, hermite_coefficients
from curvecast.numerics.quadrature import normal_rule, panels

_MOST_DEGREES = 128
_LEAST_DIRECTIONS = 3
_NEGLIGIBLE_POWER = 1e-9
_VALUES_IN_CACHE = 30_000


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


def last_layer(
    weights: Sequence[Floats], activation: str | Activation, *, exact: bool = True
) -> Layer:
    """For matrices of the shape (units, units before), unit by unit.

    Unless `exact`, this is (3.1): the units' nonlinear parts count as independent, which holds if
    the rows are nearly orthogonal.
    """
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
        spread = np.sqrt(np.diag(covariance))
        mean, slope, rest = gaussian_equivalent(activation, spread, bias)
        outputs = covariance * np.outer(slope, slope)
        outputs[np.diag_indices(len(F))] += rest
        if exact:
            outputs += _shared_nonlinear_parts(activation, covariance, bias, rest)
        layer = Layer(mean, slope[:, None] * linear, outputs)
    assert layer
    return layer


def _shared_nonlinear_parts(
    activation: str | Activation, covariance: Floats, bias: Floats, rest: Floats
) -> Floats:
    """Off the diagonal, Mehler's Σ aₖ·a′ₖ·correlationᵏ from k = 2. `covariance` is the inputs'."""
    spread = np.sqrt(np.diag(covariance))
    correlation = np.clip(covariance / (np.outer(spread, spread) + TINY), -1, 1)
    np.fill_diagonal(correlation, 0)
    if np.mean(correlation**2) * _LEAST_DIRECTIONS > 1 and rest.max() > 1e-12 * spread.max() ** 2:
        warn(
            f"The rows of the weights lie along fewer than {_LEAST_DIRECTIONS} directions, in "
            "effect. Their features are far from Gaussian, and this model can be off by half. Use "
            "forecast on sampled rows."
        )
    closest = np.clip(np.abs(correlation).max(), 0.01, 0.999)
    degrees = min(int(np.log(_NEGLIGIBLE_POWER) / np.log(closest)) + 2, _MOST_DEGREES)
    terms = list(enumerate(hermite_coefficients(activation, spread, bias, degrees)))[2:]
    if degrees == _MOST_DEGREES:
        terms += _tail_terms(np.array([coefficient for _, coefficient in terms]), rest)
    shared = np.zeros_like(correlation)
    for rows in slices(len(shared), max(_VALUES_IN_CACHE // len(shared), 1)):
        block = correlation[rows]
        power = block.copy()
        reached = 1
        for degree, coefficient in terms:
            power *= block if degree == reached + 1 else block ** (degree - reached)
            reached = degree
            shared[rows] += np.outer(coefficient[rows], coefficient) * power
    return shared


def _tail_terms(coefficients: Floats, rest: Floats) -> list[tuple[int, Floats]]:
    """One even and one odd degree for all that are left, which only near-parallel units share.

    `coefficients` start at degree 2. They decay slowest for a jump, half of whose tail lies below
    four times the last degree.
    """
    squares = coefficients**2
    left = np.maximum(rest - squares.sum(axis=0), 0)
    latest = squares[-16:]
    even_share = latest[::2].sum(axis=0) / (latest.sum(axis=0) + TINY)
    degree = 4 * _MOST_DEGREES
    odd_share = np.maximum(1 - even_share, 0)
    return [(degree, np.sqrt(left * even_share)), (degree + 1, np.sqrt(left * odd_share))]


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
