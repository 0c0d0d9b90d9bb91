"""Ridge regression's curve from the sample spectrum, corrected for a finite data set.

A ridge fit to all N rows with penalty Λ shrinks every direction as a fit to n rows does with a
smaller penalty λ. Generalised cross-validation of the first then gives the error of the second.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize.elementwise import find_root

from curvecast.arrays import Floats, Indices
from curvecast.numerics.compression import compress
from curvecast.numerics.principal import Principal
from curvecast.numerics.search import minimise_on_log_scale


@dataclass(frozen=True)
class SpectralRidge:
    energies: Floats
    counts: Floats
    powers: Floats
    """The labels' sum of squares along each principal axis."""
    leftover: float
    """And outside them all."""
    rank: int
    rows: int
    intercept: bool

    @classmethod
    def of(cls, principal: Principal, targets: Floats, *, intercept: bool) -> Self:
        """`targets` are as they were given to `principal_axes`."""
        powers = (principal.projections**2).sum(axis=1)
        rank = len(principal.energies)
        spans_all = rank >= len(targets) - intercept
        leftover = 0.0 if spans_all else max(float((targets**2).sum() - powers.sum()), 0.0)
        levels = compress(principal.energies, np.ones(rank), powers)
        return cls(levels[0], levels[1], levels[2], leftover, rank, len(targets), intercept)

    def matching_penalty(self, n: Floats, lam: Floats) -> Floats:
        """Λ. With d₁ the fit's degrees of freedom, it solves λ = Λ·(n − d₁)/(N − d₁)."""
        lam = self._positive(lam)

        def mismatch(log_penalty: Floats, n: Floats, lam: Floats) -> Floats:
            penalty = np.exp(log_penalty)
            lost = self._shrinkage(penalty) @ self.counts - self.rank - self.intercept
            return n + lost - lam / penalty * (self.rows + lost)

        ceiling = 2 * (self.energies @ self.counts + self.rows * lam) / (n - self.intercept)
        found = find_root(mismatch, (np.log(lam / 2), np.log(ceiling)), args=(n, lam))
        return np.where(found.success, np.exp(found.x), np.nan)

    def errors(self, n: Floats, lam: Floats) -> tuple[Floats, Floats]:
        """The mean squared test and training errors."""
        penalty = self.matching_penalty(n, lam)
        shrunk = self._shrinkage(penalty)
        # All are sums of positive terms, so the peak and lam → 0 lose no digits.
        unspanned = max(self.rows - self.intercept - self.rank, 0)
        spare = unspanned + shrunk @ self.counts
        spare_twice = unspanned + shrunk**2 @ self.counts
        partial = (shrunk * self.energies / (self.energies + penalty[:, None])) @ self.counts
        ratio = self._positive(lam) / penalty
        free = n - self.intercept
        residual = self.leftover + shrunk**2 @ self.powers
        centred = free * residual / (spare * (ratio * spare_twice + partial))
        train = centred * (ratio * spare) ** 2 / (free * n)
        at_peak = (lam == 0) & (free == self.rank) & (self.leftover > 1e-12 * self.powers.sum())
        # Estimating the mean costs a sample, and adds its own variance.
        return np.where(at_peak, np.inf, centred * (1 + self.intercept / n)), train

    def best_penalties(self, n: Floats) -> Floats:
        def test_error(lam: Floats, points: Indices) -> Floats:
            return self.errors(n[points], lam)[0]

        low = np.full(len(n), 1e-6 * self.energies.min() / self.rows)
        high = np.full(len(n), 1e4 * (self.energies @ self.counts))
        return minimise_on_log_scale(test_error, low, high)

    def peak_noise(self, n: Floats, lam: Floats) -> Floats:
        """The pilot's relative noise on top of that of independent rows.

        Near a peak, the error comes from the labels' noise along a few weak axes.
        """
        whole = np.array([float(self.rows)])
        usual = self.matching_penalty(whole, self.best_penalties(whole))
        shrunk = self._shrinkage(np.r_[usual, np.minimum(self.matching_penalty(n, lam), usual)])
        shares = shrunk**2 * (1 + self.energies / usual)
        unspanned = max(self.rows - self.intercept - self.rank, 0)
        evenness = (unspanned + shares**2 @ self.counts) / (unspanned + shares @ self.counts) ** 2
        return np.sqrt(4 * np.maximum(evenness[1:] - evenness[0], 0))

    def _positive(self, lam: Floats) -> Floats:
        return np.maximum(lam, 1e-20 * self.energies.min())

    def _shrinkage(self, penalty: Floats) -> Floats:
        return penalty[..., None] / (self.energies + penalty[..., None])
