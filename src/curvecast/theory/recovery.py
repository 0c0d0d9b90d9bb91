"""Exact recovery: with noiseless labels, a loss with a corner finds the teacher at a finite n.

This is for a symmetric scenario under the ridge penalty. Logarithmic unknowns cannot reach it.
"""

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.theory.channels.base import Channel
from curvecast.theory.levels import Levels
from curvecast.theory.state import State


def can_recover(channel: Channel, levels: Levels) -> bool:
    return channel.tied and channel.loss.sharp and levels.unseen == 0


def recovers(channel: Channel, levels: Levels, n: Floats, lam: Floats) -> Mask:
    """Whether the fixed point V = error = 0 attracts."""
    # V and √error vanish together. Their ratio is set by V·V̂ = rank, and found by bisection.
    unit_error = recovered_state(levels, len(n))._replace(residual_variance=np.ones(len(n)))
    low = np.full(len(n), -50.0)
    high = np.full(len(n), 3.0)
    for _ in range(55):
        middle = (low + high) / 2
        ratio = np.exp(middle)
        hats = channel.averages(unit_error._replace(V=ratio), 1).hats(n)
        short = ratio * hats.V < levels.rank
        low = np.where(short, middle, low)
        high = np.where(short, high, middle)
    bias = (lam / (levels.unit * levels.rank)) ** 2 * (levels.variances**-2 @ levels.powers)
    return (n > levels.rank) & (ratio**2 * (bias + hats.q / levels.rank) < 1)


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
