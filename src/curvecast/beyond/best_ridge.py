"""Ridge at its best penalty on many Gaussian models at once.

The paper's equations for the square loss are explicit in the effective penalty κ, so a grid over κ
takes the place of a solver.
"""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.beyond.population import Population

_LEAST_PENALTY_SHARE = 0.01
"""Of n·κ. The rest of it comes from the weak directions, and a penalty below this does nothing."""


class BestRidge(NamedTuple):
    """Each has the shape (signals, noises, sizes)."""

    test_error: Floats
    lam: Floats
    train_share: Floats
    """The training error over the test error."""


def best_ridge(
    population: Population, signals: Floats, noises: Floats, n: Floats, steps_a_decade: int
) -> BestRidge:
    """The least over κ of (σ² + Σ signal·κ²/(ω + κ)²)/(1 − d₂/n).

    `signals` is (signals, levels).
    """
    levels, counts, _ = population
    low = 1e-7 * levels.min()
    high = 1e3 * levels.max()
    kappa = np.geomspace(low, high, int(steps_a_decade * np.log10(high / low)))
    kept = levels / (levels + kappa[:, None])
    d1 = kept @ counts
    d2 = kept**2 @ counts
    bias = (signals @ ((1 - kept) ** 2).T)[:, None] + noises[:, None]
    best = np.empty((*bias.shape[:2], len(n)), int)
    for index, size in enumerate(n):
        first = np.argmax(d1 < size)
        best[..., index] = first + (bias[..., first:] / (1 - d2[first:] / size)).argmin(axis=-1)
    unused = 1 - d1[best] / n
    return BestRidge(
        test_error=np.take_along_axis(bias, best, axis=-1) / (1 - d2[best] / n),
        lam=n * kappa[best] * np.maximum(unused, _LEAST_PENALTY_SHARE),
        train_share=unused**2,
    )
