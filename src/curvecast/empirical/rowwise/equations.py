"""The self-consistent laws, for given chances that each row is trained on."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.empirical.rowwise.coupling import Coupling, ExactCoupling, ReachingCoupling
from curvecast.empirical.rowwise.rows import Rows
from curvecast.learner.losses import Loss
from curvecast.numerics.anderson import NotConvergedError, fixed_point

Couple: TypeAlias = Callable[[Floats, float], Coupling]
"""The rows' coupling, at given curvatures and lam."""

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
    couple: Couple, targets: Floats, chance: Floats, lam: float, start: Law, tolerance: float
) -> Solution:
    """The curvatures do not involve the labels, and the rest is linear."""

    def update(log_give: Floats) -> tuple[Floats, tuple[Floats, Coupling]]:
        curvature = chance / np.exp(log_give)
        coupling = couple(curvature, lam)
        return np.log1p(coupling.V * (1 - chance)), (curvature, coupling)

    log_give = np.log1p(start.V * (1 - chance))
    # Far above the peak, the curvatures barely respond to one another.
    curvature, coupling = fixed_point(update, log_give, tolerance, brisk=log_give.mean() < 0.2)
    force = (curvature * targets.T).T
    mean = coupling.scores(force)
    bias = ((targets - mean) ** 2).reshape(len(mean), -1).mean(axis=1)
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
    couple: Couple,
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
        sites = _sites(loss, labels, chance, law)
        solution = _respond(couple(sites.curvature, lam), sites)
        return packed(solution.law), solution

    return fixed_point(update, packed(start), tolerance, damping=0.8)


def _sites(loss: Loss, labels: Floats, chance: Floats, law: Law) -> Sites:
    force, power, stiffness = (chance * each for each in loss.average(labels, *law))
    j = 1 / np.maximum(1 - law.V * stiffness, 1e-9)
    jitter = np.maximum(power - force**2 - stiffness**2 * law.variance, 0)
    return Sites(j * stiffness, j * (stiffness * law.mean + force), j**2 * jitter)


def _respond(coupling: Coupling, sites: Sites) -> Solution:
    law = Law(coupling.scores(sites.force), coupling.variances(sites.jitter), coupling.V)
    return Solution(law, sites, coupling)


def extended(found: Solution, rows: Rows, pool: Indices, lam: float, *, sketch: bool) -> Solution:
    """The laws of all rows, when only those of `pool` are ever trained on."""
    sites = Sites(*(np.zeros((len(rows), *part.shape[1:])) for part in found.sites))
    for whole, part in zip(sites, found.sites, strict=True):
        whole[pool] = part
    if not sketch:
        return _respond(ExactCoupling(rows, sites.curvature, lam), sites)
    solution = _respond(ReachingCoupling(found.coupling, rows, pool), sites)
    # A sketch's noise is largely common to all rows, so the pool's known variances show it.
    variance = solution.law.variance
    variance *= found.law.variance.sum() / (variance[pool].sum() or 1.0)
    return solution
