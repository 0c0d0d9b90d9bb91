"""The self-consistent laws, for given chances that each row is trained on."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.empirical.rowwise.coupling import Coupling, Rows
from curvecast.model.losses import Loss
from curvecast.numerics.anderson import NotConvergedError, fixed_point

_MOST_SWEEPS = 300


class Law(NamedTuple):
    """Each row's held-out score is normal. With several outputs, `variance` is their mean."""

    mean: Floats
    variance: Floats
    V: Floats


class Sites(NamedTuple):
    """What stands in for each row's loss: a parabola, under a force that varies at random."""

    curvature: Floats
    force: Floats
    jitter: Floats
    """The variance of the force."""


class Solution(NamedTuple):
    law: Law
    sites: Sites
    coupling: Coupling


def solve_ridge(
    rows: Rows, targets: Floats, chance: Floats, lam: float, start: Law, tolerance: float
) -> Solution:
    """The curvatures do not involve the labels, and the rest is linear."""

    def update(log_V: Floats) -> tuple[Floats, tuple[Floats, Coupling]]:
        curvature = chance / (1 + np.exp(log_V) * (1 - chance))
        coupling = Coupling(rows, curvature, lam)
        return np.log(coupling.V), (curvature, coupling)

    curvature, coupling = fixed_point(update, np.log(start.V), tolerance)
    force = (curvature * targets.T).T
    mean = coupling.scores(force)
    bias = ((targets - mean) ** 2).reshape(len(rows), -1).mean(axis=1)
    gain = curvature**2 * (1 - chance) / np.maximum(chance, 1e-300)
    variance = _ridge_variance(coupling, gain, bias, tolerance)
    sites = Sites(curvature, force, gain * (bias + variance))
    return Solution(Law(mean, variance, coupling.V), sites, coupling)


def _ridge_variance(coupling: Coupling, gain: Floats, bias: Floats, tolerance: float) -> Floats:
    """The σ² that equals variances(gain·(bias + σ²))."""
    variance = direct = coupling.variances(gain * bias)
    for _ in range(_MOST_SWEEPS):
        # The overall scale is the mode that is slow near a peak, so solve for it outright. These
        # weights make the map symmetric.
        weight = gain * coupling.room**2 * variance
        if not weight.any():
            return variance
        weight /= weight.max()
        echo = coupling.variances(gain * variance)
        slack = np.sum(weight * (variance - echo))
        if not slack > 0:
            break
        scale = np.sum(weight * direct) / slack
        variance, previous = direct + scale * echo, scale * variance
        if np.abs(variance - previous).sum() < tolerance * (bias + variance).sum():
            return variance
    raise NotConvergedError


def solve_convex(
    loss: Loss,
    rows: Rows,
    labels: Floats,
    chance: Floats,
    lam: float,
    start: Law,
    tolerance: float,
) -> Solution:
    unit = 2 * np.sqrt(start.variance + np.median(start.variance)) + 1e-9 * labels.std() + 1e-300

    def packed(law: Law) -> Floats:
        return np.concatenate([law.mean / unit, np.sqrt(law.variance) / unit, np.log(law.V)])

    def update(state: Floats) -> tuple[Floats, Solution]:
        mean, spread, log_V = state.reshape(3, -1)
        law = Law(mean * unit, (spread**2 + 1e-12) * unit**2, np.exp(log_V))
        solution = respond(rows, _sites(loss, labels, chance, law), lam)
        return packed(solution.law), solution

    return fixed_point(update, packed(start), tolerance, damping=0.8)


def _sites(loss: Loss, labels: Floats, chance: Floats, law: Law) -> Sites:
    force, power, stiffness = (chance * each for each in loss.average(labels, *law))
    j = 1 / np.maximum(1 - law.V * stiffness, 1e-9)
    jitter = np.maximum(power - force**2 - stiffness**2 * law.variance, 0)
    return Sites(j * stiffness, j * (stiffness * law.mean + force), j**2 * jitter)


def respond(rows: Rows, sites: Sites, lam: float) -> Solution:
    coupling = Coupling(rows, sites.curvature, lam)
    law = Law(coupling.scores(sites.force), coupling.variances(sites.jitter), coupling.V)
    return Solution(law, sites, coupling)


def extended(rows: Rows, pool: Indices, sites: Sites, lam: float) -> Solution:
    """The laws of all rows, when only those of `pool` are ever trained on."""
    padded = Sites(*(np.zeros((len(rows), *part.shape[1:])) for part in sites))
    for whole, part in zip(padded, sites, strict=True):
        whole[pool] = part
    return respond(rows, padded, lam)
