"""What the pilot says of the teacher and the noise.

A hypothesis gives the teacher's weight on a level ω the variance s·ωᵃ, and the labels a noise σ².
Each is weighed by the pilot's marginal likelihood, at its best overall scale.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import huber, logsumexp, softmax

from curvecast.arrays import Floats
from curvecast.empirical.pilot import Pilot
from curvecast.forecasting.beyond.calibration import Calibration
from curvecast.forecasting.beyond.population import Population, estimate_population
from curvecast.gaussian.spectrum import Spectrum
from curvecast.numerics.principal import Principal, principal_axes

_EXPONENTS = np.linspace(-1, 1, 9)
_NOISES = np.geomspace(1e-5, 100, 43)
"""Over the signal's variance."""


@dataclass(frozen=True)
class Posterior:
    """The arrays over hypotheses have the shape (exponents, noises)."""

    population: Population
    signals: Floats
    """(exponents, levels): the share of the signal in each level."""
    scales: Floats
    """The signal's variance."""
    weights: Floats
    open_weights: Floats
    """The weights without the prior against low noise. They set how low a band reaches."""
    evidence: float
    """The log Bayes factor against labels that are pure noise."""
    intercept: bool

    @classmethod
    def of(cls, pilot: Pilot, calibration: Calibration) -> Self:
        task = pilot.problem.task
        intercept = pilot.problem.learner.intercept
        free = len(pilot) - intercept
        population, signals, likelihood, scales = _weigh_hypotheses(pilot, calibration)

        risks = _least_risks(population, signals, np.array([free + 1.0]), intercept)[..., 0]
        shortfall = np.maximum(np.log(calibration.usual_noise_share / (_NOISES / risks)), 0)
        standard = (_EXPONENTS[:, None] - calibration.exponent_mean) / calibration.exponent_spread
        exponent_prior = -0.5 * standard**2
        tail_power = calibration.regression_tail_power
        if task.is_classification:
            tail_power = calibration.classification_tail_power
        spread = calibration.noise_share_spread
        prior = exponent_prior - huber(tail_power * spread, shortfall / spread)

        # The columns for many classes add evidence of a signal. They share the model's errors,
        # though, so for the shape they count as far fewer.
        columns = task.outputs - 1 if task.has_many_classes else task.outputs
        noise_likelihood = -free / 2 * np.log(np.mean(pilot.targets**2) * len(pilot) / free)
        log_ratio = columns * (likelihood - noise_likelihood)
        likelihood = likelihood * columns**calibration.shared_outputs_power
        return cls(
            population,
            signals,
            scales,
            weights=softmax(likelihood + prior),
            open_weights=softmax(likelihood + exponent_prior - shortfall),
            evidence=float(logsumexp(log_ratio + prior) - logsumexp(prior)),
            intercept=intercept,
        )

    def least_risks(self, n: Floats) -> Floats:
        """(exponents, noises, sizes): the mean squared error at the best penalty."""
        risks = _least_risks(self.population, self.signals, n, self.intercept)
        return self.scales[..., None] * risks

    def mean_model(self) -> tuple[Spectrum, float]:
        """The learnable part of the labels, and the variance of the rest."""
        levels, counts, _ = self.population
        signal = (self.weights * self.scales).sum(axis=1) @ self.signals
        model = Spectrum(levels, np.sqrt(levels * signal), float(signal.sum()), counts)
        return model, float((self.weights * self.scales).sum(axis=0) @ _NOISES)


def _weigh_hypotheses(
    pilot: Pilot, calibration: Calibration
) -> tuple[Population, Floats, Floats, Floats]:
    """The population, the signals, and each hypothesis's log-likelihood and best scale."""
    data = pilot.problem.data
    centred = pilot.problem.learner.intercept
    axes = pilot.principal
    if data.pooled is not None:
        axes = principal_axes(data.pooled, np.zeros((len(data.pooled), 1)), centre=centred)
        coordinates = axes.coordinates(slice(len(pilot)))
    population = estimate_population(axes, data.dimension, centred=centred, calibration=calibration)
    levels, counts, _ = population
    variances = (levels / levels.max()) ** _EXPONENTS[:, None]
    variances /= (variances @ (levels * counts))[:, None]
    fits = []
    for variance in map(population.along_axes, variances):
        if data.pooled is None:
            weighted = Principal(axes.energies * variance, axes.projections, axes.source)
        else:
            scaled = coordinates * np.sqrt(variance)
            weighted = principal_axes(scaled, pilot.targets, centre=centred)
        fits.append(_likelihood(weighted, pilot.targets, len(pilot) - centred))
    likelihood, scales = np.stack(fits, axis=1)
    return population, variances * levels * counts, likelihood, scales


def _likelihood(weighted: Principal, targets: Floats, free: int) -> tuple[Floats, Floats]:
    """For each noise, the log-likelihood of one column and the scale that attains it."""
    powers = (weighted.projections**2).mean(axis=1)
    unspanned = max(free - len(powers), 0)
    leftover = max(np.sum(targets**2) / targets.shape[1] - powers.sum(), 0) if unspanned else 0
    variances = weighted.energies + _NOISES[:, None]
    scale = ((powers / variances).sum(axis=1) + leftover / _NOISES) / free
    volume = np.log(variances).sum(axis=1) + unspanned * np.log(_NOISES)
    return -0.5 * (free * np.log(scale) + volume), scale


def _least_risks(population: Population, signals: Floats, n: Floats, intercept: bool) -> Floats:
    """The least over κ of (σ² + Σ signal·κ²/(ω + κ)²)/(1 − d₂/n), for a signal of variance 1."""
    levels, counts, _ = population
    low = 1e-7 * levels.min()
    high = 1e3 * levels.max()
    kappa = np.geomspace(low, high, int(30 * np.log10(high / low)))[:, None]
    kept = levels / (levels + kappa)
    d1 = kept @ counts
    d2 = kept**2 @ counts
    bias = (signals @ ((kappa / (levels + kappa)) ** 2).T)[:, None] + _NOISES[:, None]
    risks = np.empty((*bias.shape[:2], len(n)))
    for index, free in enumerate(np.maximum(n - intercept, 1)):
        risks[..., index] = (bias[..., d1 < free] / (1 - d2[d1 < free] / free)).min(axis=-1)
    return risks * (1 + 1 / n) if intercept else risks
