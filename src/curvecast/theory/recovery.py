"""Exact recovery: with noiseless labels, a loss with a corner finds the teacher at a finite n.

This is for a symmetric scenario under the ridge penalty. Logarithmic unknowns cannot reach it.
"""

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.theory.channels.base import Channel
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State


def can_recover(channel: Channel, levels: Levels) -> bool:
    return channel.tied and channel.loss.sharp and levels.unseen == 0


def recovers(channel: Channel, levels: Levels, n: Floats, lam: Floats) -> Mask:
    """Whether the fixed point V = error = 0 attracts."""
    ratio, q_hat = _vanishing_error(channel, levels, n)
    bias = (lam / (levels.unit * levels.rank)) ** 2 * (levels.variances**-2 @ levels.powers)
    return (n > levels.rank) & (ratio**2 * (bias + q_hat / levels.rank) < 1)


def recovered_hats(channel: Channel, levels: Levels, n: Floats) -> Hats:
    """Their limits as the label noise vanishes."""
    _, q_hat = _vanishing_error(channel, levels, n)
    return Hats(np.full(len(n), np.inf), q_hat, np.full(len(n), np.inf))


def _vanishing_error(channel: Channel, levels: Levels, n: Floats) -> tuple[Floats, Floats]:
    """V/√error, which V·V̂ = rank sets as both vanish, by bisection; and q̂ there."""
    unit_error = recovered_state(levels, len(n))._replace(
        residual_variance=np.ones(len(n)), offset=np.full(len(n), -channel.scenario.threshold)
    )
    low = np.full(len(n), -50.0)
    high = np.full(len(n), 3.0)
    for _ in range(55):
        middle = (low + high) / 2
        ratio = np.exp(middle)
        hats = channel.averages(unit_error._replace(V=ratio), 1).hats(n)
        short = ratio * hats.V < levels.rank
        low = np.where(short, middle, low)
        high = np.where(short, high, middle)
    return ratio, hats.q


def recovered_state(levels: Levels, count: int) -> State:
    signal = levels.powers.sum()
    return State(
        V=np.zeros(count),
        q=np.full(count, signal),
        m=np.full(count, signal),
        conditional_variance=np.zeros(count),
        residual_variance=np.zeros(count),
        squared_norm=np.full(count, levels.powers @ (1 / levels.variances) / levels.unit),
        offset=np.zeros(count),
    )
