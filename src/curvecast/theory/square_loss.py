"""The square loss under the ridge penalty, for which (A.38) reduces to n − λ/κ = d₁.

Here κ = λ/V̂, d₁ = Σ ω/(ω + κ) and d₂ = Σ ω²/(ω + κ)². λ and κ are in the levels' unit.
"""

from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.teachers import LinearPart
from curvecast.theory.levels import Levels
from curvecast.theory.state import State
from curvecast.theory.students.ridge import shrunk_state


def square_loss_state(
    levels: Levels, slope: float, leftover: Floats | float, n: Floats, lam: Floats
) -> State:
    """For a label that is slope·ν, plus an uncorrelated part with the mean square `leftover`.

    At lam = 0 this is the least-norm fit, which has infinite error at n = rank.
    """
    kappa = effective_penalty(levels, n, lam)
    total = levels.variances + kappa[:, None]
    learnt = levels.variances / total
    shrunk = kappa[:, None] / total
    # From positive terms, since both vanish at the peak.
    n_less_d1 = np.where(kappa > 0, lam / kappa, n - levels.rank)
    n_less_d2 = n_less_d1 + (learnt * shrunk) @ levels.counts
    unfitted = leftover + slope**2 * (levels.unseen + shrunk**2 @ levels.powers)
    scatter = np.where(unfitted == 0, 0, unfitted * (learnt**2 @ levels.counts) / n_less_d2)
    V = learnt @ levels.counts / n_less_d1
    missed = (1 - slope) + slope * shrunk
    return shrunk_state(levels, V, np.full(len(n), slope), learnt, missed, scatter)


def squared_residual(state: State, label: LinearPart) -> Floats:
    """E[(label − score)²] of a new sample."""
    along_score = (label.slope * state.alignment - np.sqrt(state.q)) ** 2
    unfitted = label.leftover + (label.mean - state.offset) ** 2
    return unfitted + label.slope**2 * state.conditional_variance + along_score


def effective_penalty(levels: Levels, n: Floats, lam: Floats) -> Floats:
    """κ. The equation is convex in it, so Newton's steps from above never overshoot."""
    excess = n - levels.rank
    # Two upper bounds: from d₁ ≤ Σω/κ, and from d₁ ≤ rank.
    kappa = np.fmin((lam + levels.trace) / n, np.where(excess > 0, lam / excess, np.inf))
    kappa[(lam == 0) & (excess == 0)] = 0
    for _ in range(500):
        lower = np.where(kappa > 0, improved_penalty(levels, n, lam, kappa), 0)
        # The convergence is quadratic, so the error is the square of this.
        moving = np.abs(lower - kappa) > 1e-6 * kappa
        kappa = lower
        if not moving.any():
            break
    return np.where(moving, np.nan, kappa)


def improved_penalty(levels: Levels, n: Floats | float, lam: Any, kappa: Any) -> Any:
    """One of Newton's steps for κ. It and λ may be complex."""
    traces = levels.variances * levels.counts
    inverse = 1 / (levels.variances + kappa[..., None])
    # From whichever end keeps its digits.
    from_rank = n - levels.rank + kappa * (inverse @ levels.counts)
    n_less_d1 = np.where(2 * n > levels.rank, from_rank, n - inverse @ traces)
    d1_less_d2 = kappa * ((inverse * inverse) @ traces)
    return (lam + kappa * d1_less_d2) / (n_less_d1 + d1_less_d2)
