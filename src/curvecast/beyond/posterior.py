"""What the pilot and the prior say of the teacher and the noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from curvecast.arrays import Floats
from curvecast.beyond.best_ridge import BestRidge, best_ridge
from curvecast.beyond.hypotheses import NOISES, Hypotheses
from curvecast.gaussian.spectrum import Spectrum

_USUAL_NOISE_SHARE = 0.75
"""Real labels are never linear, so a noise below this share of the pilot's error is doubted."""
_DOUBT_OF_QUIET = 5
"""The prior falls as this power of the noise, below that share."""


@dataclass(frozen=True)
class Posterior:
    hypotheses: Hypotheses
    weights: Floats
    """(exponents, noises)."""
    open_weights: Floats
    """The weights with next to no doubt of quiet labels."""
    evidence: float
    """The log Bayes factor against labels that are pure noise."""

    @classmethod
    def of(cls, hypotheses: Hypotheses) -> Self:
        pilot = hypotheses.pilot
        task = pilot.problem.task
        free = len(pilot) - pilot.problem.learner.intercept
        risks = hypotheses.unit_risks(np.array([free + 1.0]))[..., 0]
        shortfall = np.maximum(np.log(_USUAL_NOISE_SHARE / (NOISES / risks)), 0)
        prior = -_DOUBT_OF_QUIET * shortfall
        # The columns for many classes add evidence of a signal. They share the model's errors,
        # though, so for the shape they count as one.
        columns = task.outputs - 1 if task.has_many_classes else task.outputs
        return cls(
            hypotheses,
            weights=softmax(hypotheses.log_ratios + prior),
            open_weights=softmax(hypotheses.log_ratios - shortfall),
            evidence=float(logsumexp(columns * hypotheses.log_ratios + prior) - logsumexp(prior)),
        )

    def least_risks(self, n: Floats) -> Floats:
        """(exponents, noises, sizes): the mean squared error at the best penalty."""
        return self.hypotheses.scales[..., None] * self.hypotheses.unit_risks(n)

    def risk_falls(self, n: Floats) -> Floats:
        """(hypotheses, sizes): the fall in that error's logarithm, from the first size."""
        log_risks = np.log(self.hypotheses.unit_risks(n)).reshape(-1, len(n))
        return log_risks[:, :1] - log_risks

    def best_ridge(self, n: Floats) -> BestRidge:
        """On the mean model, with an entry for each size."""
        free = np.maximum(n - self.hypotheses.pilot.problem.learner.intercept, 1)
        signal, noise = self._means()
        best = best_ridge(self.hypotheses.population, signal[None], np.array([noise]), free, 200)
        return BestRidge(*(part[0, 0] for part in best))

    def mean_model(self) -> tuple[Spectrum, float]:
        """The learnable part of the labels, and the variance of the rest."""
        levels, counts, _ = self.hypotheses.population
        signal, noise = self._means()
        return Spectrum(levels, np.sqrt(levels * signal), float(signal.sum()), counts), noise

    def _means(self) -> tuple[Floats, float]:
        """The signal in each level, and the noise."""
        scaled = self.weights * self.hypotheses.scales
        return scaled.sum(axis=1) @ self.hypotheses.signals, float(scaled.sum(axis=0) @ NOISES)
