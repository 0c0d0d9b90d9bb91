"""The square loss, for which the equations reduce to one: n − λ/κ = Σ ω/(ω + κ)."""

import numpy as np

from curvecast.arrays import Floats
from curvecast.theory.levels import Levels
from curvecast.theory.state import State


def ridge_state(
    levels: Levels, slope: float, leftover: Floats | float, n: Floats, lam: Floats
) -> State:
    """For a label that is slope·ν, plus an uncorrelated part with the mean square `leftover`.

    At lam = 0 this is the least-norm fit, which has infinite error at n = rank.
    """
    kappa = effective_penalty(levels, n, lam)[:, None]
    total = levels.variances + kappa
    learnt, shrunk = levels.variances / total, kappa / total
    # n − d₁ and n − d₂ from positive terms, since both vanish at the peak.
    spare = np.where(kappa[:, 0] > 0, lam / kappa[:, 0], n - levels.rank)
    slack = spare + (learnt * shrunk) @ levels.counts
    unfitted = leftover + slope**2 * (levels.unseen + shrunk**2 @ levels.powers)
    scatter = np.where(unfitted == 0, 0, unfitted * (learnt**2 @ levels.counts) / slack)
    V = learnt @ levels.counts / spare
    missed = (1 - slope) + slope * shrunk
    return levels.student(V, learnt, missed, np.full(len(n), slope), scatter)


def effective_penalty(levels: Levels, n: Floats, lam: Floats) -> Floats:
    """κ = λ/V̂. The equation is convex in κ, so Newton's steps from above never overshoot."""
    excess = n - levels.rank
    traces, near_rank = levels.variances * levels.counts, 2 * n > levels.rank
    # Two upper bounds: from d₁ ≤ Σω/κ, and from d₁ ≤ rank.
    kappa = np.fmin((lam + traces.sum()) / n, np.where(excess > 0, lam / excess, np.inf))
    kappa[(lam == 0) & (excess == 0)] = 0
    # n − d₁ is taken from whichever end keeps its digits.
    base, sums = np.where(near_rank, excess, n), np.stack([levels.counts, -traces], axis=1)
    for _ in range(500):
        inverse = 1 / (levels.variances + kappa[:, None])
        from_rank, from_zero = (inverse @ sums).T
        spare = base + np.where(near_rank, kappa * from_rank, from_zero)
        curvature = kappa * ((inverse * inverse) @ traces)
        lower = np.where(kappa > 0, (lam + kappa * curvature) / (spare + curvature), 0)
        # The convergence is quadratic, so the error is the square of this.
        settled = ~(np.abs(lower - kappa) > 1e-6 * kappa)
        kappa = lower
        if settled.all():
            break
    return np.where(settled, kappa, np.nan)
