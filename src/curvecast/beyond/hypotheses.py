"""Gaussian models of a pilot's labels, each with its likelihood and its learning curve.

A hypothesis gives the teacher's weight on a level ω the variance s·ωᵃ, and the labels a noise σ².
Each is weighed by the pilot's marginal likelihood, at its best overall scale.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from curvecast.arrays import Floats
from curvecast.beyond.best_ridge import best_ridge
from curvecast.beyond.population import Population, estimate_population
from curvecast.inside.pilot import Pilot

EXPONENTS = np.linspace(-1, 1, 9)
NOISES = np.geomspace(1e-5, 100, 43)
"""Over the signal's variance."""


@dataclass(frozen=True)
class Hypotheses:
    """The arrays over them have the shape (exponents, noises)."""

    pilot: Pilot
    population: Population
    signals: Floats
    """(exponents, levels): the share of the signal in each level."""
    scales: Floats
    """The signal's variance."""
    log_ratios: Floats
    """Of one column of labels: its likelihood, over that as pure noise."""
    _risks: dict[bytes, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, pilot: Pilot) -> Self:
        data = pilot.problem.data
        centred = pilot.problem.learner.intercept
        free = len(pilot) - centred
        axes = pilot.principal
        population = estimate_population(axes, data.dimension, centred=centred)
        levels, counts, _ = population
        variances = (levels / levels.max()) ** EXPONENTS[:, None]
        variances /= (variances @ (levels * counts))[:, None]
        fits = [
            _likelihood(axes.energies * variance, axes.projections, pilot.targets, free)
            for variance in map(population.along_axes, variances)
        ]
        likelihood, scales = np.stack(fits, axis=1)
        as_noise = -free / 2 * np.log(np.mean(pilot.targets**2) * len(pilot) / free)
        return cls(pilot, population, variances * levels * counts, scales, likelihood - as_noise)

    def unit_risks(self, n: Floats) -> Floats:
        """(exponents, noises, sizes): the mean squared error at the best penalty, over `scales`."""
        if n.tobytes() not in self._risks:
            intercept = self.pilot.problem.learner.intercept
            free = np.maximum(n - intercept, 1)
            risks = best_ridge(self.population, self.signals, NOISES, free, 30).test_error
            self._risks[n.tobytes()] = risks * (1 + intercept / n)
        return self._risks[n.tobytes()]


def _likelihood(
    energies: Floats, projections: Floats, targets: Floats, free: int
) -> tuple[Floats, Floats]:
    """For each noise, the log-likelihood of one column and the scale that attains it."""
    powers = (projections**2).mean(axis=1)
    unspanned = max(free - len(powers), 0)
    leftover = max(np.sum(targets**2) / targets.shape[1] - powers.sum(), 0) if unspanned else 0
    variances = energies + NOISES[:, None]
    scale = ((powers / variances).sum(axis=1) + leftover / NOISES) / free
    volume = np.log(variances).sum(axis=1) + unspanned * np.log(NOISES)
    return -0.5 * (free * np.log(scale) + volume), scale
