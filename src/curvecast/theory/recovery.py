"""Exact recovery: with noiseless labels, a loss with a corner finds the teacher at a finite n."""

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.theory.channels import residual_averages
from curvecast.theory.equations import Equations
from curvecast.theory.state import State


def recovers(equations: Equations, n: Floats, lam: Floats) -> Mask:
    """Whether the fixed point V = error = 0 attracts. Logarithmic unknowns cannot reach it."""
    levels, loss = equations.levels, equations.loss
    if not (loss.sharp and levels.unseen == 0 and equations.teacher.task == "regression"):
        return np.zeros(len(n), dtype=bool)
    # V and √error vanish together. Their ratio is set by V·V̂ = rank, and found by bisection.
    low, high, unit = np.full(len(n), -50.0), np.full(len(n), 3.0), np.ones(len(n))
    for _ in range(55):
        ratio = np.exp((low + high) / 2)
        V_hat, q_hat = n * residual_averages(loss, ratio, unit, 1)[0].T
        short = ratio * V_hat < levels.rank
        low, high = np.where(short, np.log(ratio), low), np.where(short, high, np.log(ratio))
    bias = (lam / levels.rank) ** 2 * (levels.variances**-2 @ levels.powers)
    return (n > levels.rank) & (ratio**2 * (bias + q_hat / levels.rank) < 1)


def recovered_state(equations: Equations, count: int) -> State:
    levels, zero = equations.levels, np.zeros(count)
    power, norm = (
        zero + levels.powers.sum(),
        zero + levels.powers @ (1 / levels.variances) / levels.unit,
    )
    return State(V=zero, q=power, m=power, doubt=zero, distance=zero, norm=norm, offset=zero)
