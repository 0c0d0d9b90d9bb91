"""The self-consistent laws of the rows' scores, for given chances that each row is trained on.

Each row's loss is replaced by a site: a parabola, under a force that varies between training sets.
The sites give each row's cavity law, that of its score while it is held out, and that law gives
the row's site.
"""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import NotConvergedError
from curvecast.inside.rowwise.anderson import fixed_point
from curvecast.inside.rowwise.coupling import Coupling, scores_of, total
from curvecast.inside.rowwise.design import Block, Design
from curvecast.learners.losses import Loss
from curvecast.numerics.device import namespace
from curvecast.sampling.blocks import Blocks

_MOST_SWEEPS = 300


class Cavity(NamedTuple):
    """Each row's held-out score is normal. A part is the head, or the tail."""

    mean: Any
    """(rows, outputs)."""
    variance: Any
    """(rows, parts). With several outputs, it is their mean."""
    V: Any
    """(rows, parts): how far a unit of force on the row would move its score."""


class Sites(NamedTuple):
    curvature: Any
    force: Any
    """(rows, outputs)."""
    jitter: Any
    """The variance of the force."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    head: int
    """How many columns are coupled exactly. It is an edge of the rows' bands."""
    tolerance: float


class Solution(NamedTuple):
    """Its values for each row are `Blocks`."""

    cavity: Cavity
    sites: Sites
    weights: Floats
    """(columns, outputs): the mean fit."""
    coupling: Coupling


def solve(
    rows: Design,
    loss: Loss,
    chances: Floats,
    lam: float,
    start: Cavity,
    weights: Floats,
    settings: Settings,
) -> Solution:
    """From a guess at the cavity laws and the weights. A row whose chance is 0 is only tested."""
    if loss.quadratic:
        return _solve_ridge(rows, rows.place(chances), lam, rows.place(start.V), weights, settings)
    return _solve_convex(rows, loss, rows.place(chances), lam, start, weights, settings)


def respond(
    rows: Design, sites: Sites, lam: float, guess: Cavity, weights: Floats, head: int
) -> Solution:
    """The cavity laws under sites and weights that are known."""
    sites = Sites(*map(rows.place, sites))
    coupling = Coupling(rows, head, sites.curvature, rows.place(guess.V), lam)
    mean = coupling.held_out(sites.force, rows.blocks.map(scores_of, weights))
    variance = coupling.variances(sites.jitter, rows.place(guess.variance))
    return Solution(Cavity(mean, variance, coupling.V), sites, weights, coupling)


def _solve_convex(
    rows: Design,
    loss: Loss,
    chances: Blocks,
    lam: float,
    start: Cavity,
    weights: Floats,
    settings: Settings,
) -> Solution:
    variance = total(start.variance)
    unit = rows.place(4 * (variance + np.median(variance)))
    unit = rows.blocks.map(_score_unit, unit, rows.place(start.mean), loss.takes_real_labels)
    scores = rows.blocks.map(scores_of, weights)

    def update(state: Blocks) -> tuple[Blocks, Solution]:
        nonlocal weights, scores
        guess = Cavity(*_fields(state.map(_unpacked, unit)))
        sites = Sites(*_fields(rows.blocks.map(_convex_sites, loss, chances, *guess)))
        coupling = Coupling(rows, settings.head, sites.curvature, guess.V, lam)
        weights, scores = coupling.fit(sites.force, weights, scores)
        cavity = Cavity(
            coupling.held_out(sites.force, scores),
            coupling.variances(sites.jitter, guess.variance),
            coupling.V,
        )
        return unit.map(_packed, *cavity), Solution(cavity, sites, weights, coupling)

    first = unit.map(_packed, *map(rows.place, start))
    # The residual has dips that are no fixed points, where the classes cease to be separable.
    return fixed_point(update, first, tolerance=settings.tolerance, damping=0.8, may_turn=True)


def _score_unit(block: Block, variance: Any, mean: Any, on_residuals: bool) -> Any:
    """A score that is far from where the loss bends need not be known well."""
    distance = mean - block.targets if on_residuals else mean
    return (variance + distance[:, 0] ** 2) ** 0.5 + 1e-30


def _convex_sites(block: Block, loss: Loss, chance: Any, mean: Any, variance: Any, V: Any) -> Sites:
    mean = mean[:, 0]
    variance = total(variance)
    V = total(V)
    force, power, stiffness = loss.average(block.targets[:, 0], mean, variance, V * block.weight)
    share = chance * block.weight
    force = share * force
    stiffness = share * stiffness
    force_variance = share * block.weight * power - force**2
    gain = 1 / (1 - V * stiffness).clip(min=1e-9)
    jitter = (force_variance - stiffness**2 * variance).clip(min=0)
    return Sites(gain * stiffness, (gain * (stiffness * mean + force))[:, None], gain**2 * jitter)


def _packed(unit: Any, mean: Any, variance: Any, V: Any) -> Any:
    """As rows of numbers of order one."""
    xp = namespace(unit)
    return xp.vstack([mean.T / unit, variance.T**0.5 / unit, xp.log(V.T + 1e-35)])


def _unpacked(state: Any, unit: Any) -> Cavity:
    parts = len(state) // 2
    variance = (state[1 : 1 + parts] ** 2 + 1e-12) * unit**2
    return Cavity((state[:1] * unit).T, variance.T, namespace(unit).exp(state[1 + parts :]).T)


def _solve_ridge(
    rows: Design, chances: Blocks, lam: float, V: Blocks, weights: Floats, settings: Settings
) -> Solution:
    """The curvatures do not involve the labels, and the rest is linear."""

    def update(log_give: Blocks) -> tuple[Blocks, tuple[Blocks, Coupling]]:
        guess = log_give.map(_V_of)
        curvature = rows.blocks.map(_ridge_curvature, chances, guess)
        coupling = Coupling(rows, settings.head, curvature, guess, lam)
        return coupling.V.map(_log_give), (curvature, coupling)

    curvature, coupling = fixed_point(update, V.map(_log_give), tolerance=settings.tolerance)
    force = rows.blocks.map(_ridge_force, curvature)
    scores = rows.blocks.map(scores_of, weights)
    weights, scores = coupling.fit(force, weights, scores, settings.tolerance**2 / 4)
    mean = coupling.held_out(force, scores)
    gain, bias = _fields(rows.blocks.map(_ridge_noise, chances, curvature, mean), 2)
    variance = _ridge_variance(coupling, curvature, gain, bias, settings.tolerance)
    sites = Sites(curvature, force, gain.map(_ridge_jitter, bias, variance))
    return Solution(Cavity(mean, variance, coupling.V), sites, weights, coupling)


def _ridge_variance(
    coupling: Coupling, curvature: Blocks, gain: Blocks, bias: Blocks, tolerance: float
) -> Blocks:
    """The σ² that equals variances(gain·(bias + σ²))."""
    nothing = coupling.V.map(_mixed, coupling.V, -1.0)
    variance = direct = coupling.variances(gain.map(_ridge_jitter, bias, nothing), nothing)
    for _ in range(_MOST_SWEEPS):
        echo = coupling.variances(gain.map(_ridge_jitter, 0.0, variance), variance)
        # The overall scale is the mode that is slow near a peak, so solve for it outright.
        source, slack = gain.sum(_scale_sums, curvature, coupling.V, variance, direct, echo)
        if source == 0:
            return direct
        if not slack > 0:
            break
        scale = float(source / slack)
        previous, variance = variance, direct.map(_mixed, echo, scale)
        change, size = variance.sum(_change, previous, scale, bias)
        if change < tolerance * size:
            return variance
    raise NotConvergedError("the scores' variances grow without bound")


def _log_give(V: Any) -> Any:
    return namespace(V).log1p(V.T)


def _V_of(log_give: Any) -> Any:
    return namespace(log_give).expm1(abs(log_give)).T


def _ridge_curvature(block: Block, chance: Any, V: Any) -> Any:
    return chance * block.weight / (1 + block.weight * total(V) * (1 - chance))


def _ridge_force(block: Block, curvature: Any) -> Any:
    return curvature[:, None] * block.targets


def _ridge_noise(block: Block, chance: Any, curvature: Any, mean: Any) -> tuple[Any, Any]:
    """The jitter for a unit of squared residual, and the squared residual of the mean."""
    gain = curvature**2 * (1 - chance) / chance.clip(min=1e-30)
    return gain, ((block.targets - mean) ** 2).mean(1)


def _ridge_jitter(gain: Any, bias: Any, variance: Any) -> Any:
    return gain * (bias + total(variance))


def _scale_sums(gain: Any, curvature: Any, V: Any, variance: Any, direct: Any, echo: Any) -> Floats:
    # These weights make the map symmetric.
    weight = gain * total(variance) / (1 + curvature * total(V)) ** 2
    return np.array([float((weight * total(each)).sum()) for each in (direct, variance - echo)])


def _mixed(first: Any, second: Any, share: float) -> Any:
    return first + share * second


def _change(variance: Any, previous: Any, scale: float, bias: Any) -> Floats:
    change = abs(variance - scale * previous).sum()
    return np.array([float(change), float(bias.sum() + variance.sum())])


def _fields(tuples: Blocks, count: int = 3) -> list[Blocks]:
    return [tuples.map(itemgetter(index)) for index in range(count)]
