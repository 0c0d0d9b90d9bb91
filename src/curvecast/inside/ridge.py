"""Ridge regression's curve from the sample spectrum, corrected for a finite data set.

A ridge fit to all N rows with penalty Λ shrinks every direction as a fit to n rows does with a
smaller penalty λ. Generalised cross-validation of the first then gives the error of the second.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curvecast.arrays import TINY, Floats, Indices
from curvecast.numerics.compression import compress
from curvecast.numerics.principal import Principal
from curvecast.numerics.search import zoom_on_log_scale

_MOST_STEPS = 100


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
        low = np.log(lam / 2)
        high = np.log(2 * (self.energies @ self.counts + self.rows * lam) / (n - self.intercept))
        # Newton's method in log Λ, which falls back on bisection if a step leaves the bracket.
        guess = (low + high) / 2
        for _ in range(_MOST_STEPS):
            shrunk = self._shrinkage(np.exp(guess))
            lost = shrunk @ self.counts
            slope = (shrunk * (1 - shrunk)) @ self.counts
            ratio = lam / np.exp(guess)
            spare = self.rows - self._freedom + lost
            mismatch = (n - self._freedom) + lost - ratio * spare
            low = np.where(mismatch < 0, guess, low)
            high = np.where(mismatch < 0, high, guess)
            step = mismatch / (slope + ratio * (spare - slope) + TINY)
            inside = (low <= guess - step) & (guess - step <= high) & (np.abs(step) < 0.45)
            previous, guess = guess, np.where(inside, guess - step, (low + high) / 2)
            if (settled := np.abs(guess - previous) < 1e-11).all():
                break
        return np.where(settled, np.exp(guess), np.nan)

    def errors(self, n: Floats, lam: Floats) -> tuple[Floats, Floats]:
        """The mean squared test and training errors."""
        penalty = self.matching_penalty(n, lam)
        test, train = self._errors(n, penalty, self._positive(lam) / penalty)
        at_peak = (lam == 0) & (n == self._freedom) & (self.leftover > 1e-12 * self.powers.sum())
        return np.where(at_peak, np.inf, test), train

    def best_penalties(self, n: Floats) -> Floats:
        """The search is over the excess of Λ over its least value, which gives λ without a root."""
        least = 1e-6 * self.energies.min() / self.rows
        most = 1e4 * (self.energies @ self.counts)

        def lam_of(penalty: Floats, size: Floats) -> Floats:
            lost = self._shrinkage(penalty) @ self.counts
            ratio = (size - self._freedom + lost) / (self.rows - self._freedom + lost)
            return np.maximum(penalty * ratio, least)

        def test_error(excess: Floats, points: Indices) -> Floats:
            penalty = low[points] + excess
            return self._errors(n[points], penalty, lam_of(penalty, n[points]) / penalty)[0]

        low, high = (self.matching_penalty(n, np.full(len(n), lam)) for lam in (least, most))
        return lam_of(low + zoom_on_log_scale(test_error, np.full(len(n), least), high), n)

    def _errors(self, n: Floats, penalty: Floats, ratio: Floats) -> tuple[Floats, Floats]:
        """At Λ = `penalty` and λ/Λ = `ratio`."""
        shrunk = self._shrinkage(penalty)
        # All are sums of positive terms, so the peak and lam → 0 lose no digits.
        unspanned = max(self.rows - self._freedom, 0)
        spare = unspanned + shrunk @ self.counts
        spare_twice = unspanned + shrunk**2 @ self.counts
        partial = (shrunk * self.energies / (self.energies + penalty[:, None])) @ self.counts
        free = n - self.intercept
        residual = self.leftover + shrunk**2 @ self.powers
        centred = free * residual / (spare * (ratio * spare_twice + partial))
        train = centred * (ratio * spare) ** 2 / (free * n)
        # Estimating the mean costs a sample, and adds its own variance.
        return centred * (1 + self.intercept / n), train

    @property
    def _freedom(self) -> int:
        """That of the unpenalised fit."""
        return self.rank + self.intercept

    def peak_noise(self, n: Floats, lam: Floats) -> Floats:
        """The pilot's relative noise on top of that of independent rows.

        Near a peak, the error comes from the labels' noise along a few weak axes.
        """
        whole = np.array([float(self.rows)])
        usual = self.matching_penalty(whole, self.best_penalties(whole))
        shrunk = self._shrinkage(np.r_[usual, np.minimum(self.matching_penalty(n, lam), usual)])
        shares = shrunk**2 * (1 + self.energies / usual)
        unspanned = max(self.rows - self._freedom, 0)
        evenness = (unspanned + shares**2 @ self.counts) / (unspanned + shares @ self.counts) ** 2
        return np.sqrt(4 * np.maximum(evenness[1:] - evenness[0], 0))

    def _positive(self, lam: Floats) -> Floats:
        return np.maximum(lam, 1e-20 * self.energies.min())

    def _shrinkage(self, penalty: Floats) -> Floats:
        return penalty[..., None] / (self.energies + penalty[..., None])
