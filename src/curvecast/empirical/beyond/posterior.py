"""What the pilot says of the teacher and the noise.

A hypothesis gives the teacher's weight on a level ω the variance s·ωᵃ, and the labels a noise σ².
Each is weighed by the pilot's marginal likelihood, at its best overall scale.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import huber, logsumexp, softmax

from curvecast.arrays import Floats
from curvecast.empirical.beyond.population import Population, estimate_population
from curvecast.empirical.pilot import Pilot
from curvecast.model.spectrum import Spectrum
from curvecast.numerics.principal import Principal, principal_axes

_EXPONENTS = np.linspace(-1, 1, 9)
_EXPONENT_MEAN, _EXPONENT_SPREAD = -0.25, 0.4
_NOISES = np.geomspace(1e-5, 100, 43)
"""Over the signal's variance."""

# A pilot seldom rules out labels without noise, yet real ones are never linear in the features.
# So the prior falls off once the noise is under this share of the pilot's own error. It falls
# as a normal in the logarithm, then as a power, which is steeper for classes.
_USUAL_NOISE_SHARE, _SHARE_SPREAD = 0.75, 0.25
_TAIL_POWERS = {"regression": 5.0, "classification": 10.0}


@dataclass(frozen=True)
class Posterior:
    """The arrays over hypotheses have a row for each exponent, and a column for each noise."""

    population: Population
    signals: Floats
    """For each exponent, the share of the signal in each level."""
    scales: Floats
    """The signal's variance."""
    weights: Floats
    open_weights: Floats
    """The weights without the prior against low noise. They set how low a band reaches."""
    evidence: float
    """The log Bayes factor against labels that are pure noise."""
    intercept: bool

    @classmethod
    def of(cls, pilot: Pilot, pooled: NDArray[Any] | None) -> Self:
        """`pooled` holds the pilot's rows, and then unlabelled ones."""
        problem, targets, axes = pilot.problem, pilot.targets, pilot.principal
        centred, free = problem.intercept, len(pilot) - problem.intercept
        if pooled is not None:
            axes = principal_axes(pooled, np.zeros((len(pooled), 1)), centre=centred)
            coordinates = axes.coordinates(slice(len(pilot)))
        population = estimate_population(axes, problem.data.dimension, centred=centred)
        levels, counts, _ = population
        variances = (levels / levels.max()) ** _EXPONENTS[:, None]
        variances /= (variances @ (levels * counts))[:, None]
        fits = []
        for variance in map(population.along_axes, variances):
            if pooled is None:
                weighted = Principal(axes.energies * variance, axes.projections, axes.source)
            else:
                weighted = principal_axes(coordinates * np.sqrt(variance), targets, centre=centred)
            fits.append(_likelihood(weighted, targets, free))
        likelihood, scales = np.stack(fits, axis=1)

        signals = variances * levels * counts
        share = _NOISES / _least_risks(population, signals, np.array([free + 1.0]), centred)[..., 0]
        shortfall = np.maximum(np.log(_USUAL_NOISE_SHARE / share), 0)
        prior = -0.5 * ((_EXPONENTS[:, None] - _EXPONENT_MEAN) / _EXPONENT_SPREAD) ** 2
        bend = _TAIL_POWERS[problem.data.task] * _SHARE_SPREAD
        wary = prior - huber(bend, shortfall / _SHARE_SPREAD)
        # The columns for many classes add evidence of a signal. They share the model's errors,
        # though, so for the shape they count as far fewer.
        columns = targets.shape[1] - (len(problem.data.classes) > 2)
        gain = columns * (likelihood + free / 2 * np.log(np.mean(targets**2) * len(pilot) / free))
        likelihood = likelihood * columns ** (1 / 3)
        return cls(
            population,
            signals,
            scales,
            softmax(likelihood + wary),
            softmax(likelihood + prior - shortfall),
            float(logsumexp(gain + wary) - logsumexp(wary)),
            centred,
        )

    def least_risks(self, n: Floats) -> Floats:
        """Each hypothesis's mean squared error at its best penalty. Sizes run along a last axis."""
        risks = _least_risks(self.population, self.signals, n, self.intercept)
        return self.scales[..., None] * risks

    def mean_model(self) -> tuple[Spectrum, float]:
        """The learnable part of the labels, and the variance of the rest."""
        levels, counts, _ = self.population
        signal = (self.weights * self.scales).sum(axis=1) @ self.signals
        model = Spectrum(levels, np.sqrt(levels * signal), float(signal.sum()), counts)
        return model, float((self.weights * self.scales).sum(axis=0) @ _NOISES)


def _likelihood(weighted: Principal, targets: Floats, free: int) -> tuple[Floats, Floats]:
    """For each noise, the log-likelihood of one column and the scale that attains it."""
    powers = (weighted.projections**2).mean(axis=1)
    unspanned = max(free - len(powers), 0)
    leftover = max(np.sum(targets**2) / targets.shape[1] - powers.sum(), 0) * (unspanned > 0)
    variances = weighted.energies + _NOISES[:, None]
    scale = ((powers / variances).sum(axis=1) + leftover / _NOISES) / free
    volume = np.log(variances).sum(axis=1) + unspanned * np.log(_NOISES)
    return -0.5 * (free * np.log(scale) + volume), scale


def _least_risks(population: Population, signals: Floats, n: Floats, intercept: bool) -> Floats:
    """The least over κ of (σ² + Σ signal·κ²/(ω + κ)²)/(1 − d₂/n), for a signal of variance 1."""
    levels, counts, _ = population
    low, high = 1e-7 * levels.min(), 1e3 * levels.max()
    kappa = np.geomspace(low, high, int(30 * np.log10(high / low)))[:, None]
    kept = levels / (levels + kappa)
    d1, d2 = kept @ counts, kept**2 @ counts
    bias = (signals @ ((kappa / (levels + kappa)) ** 2).T)[:, None] + _NOISES[:, None]
    risks = np.empty((*bias.shape[:2], len(n)))
    for index, free in enumerate(np.maximum(n - intercept, 1)):
        risks[..., index] = (bias[..., d1 < free] / (1 - d2[d1 < free] / free)).min(axis=-1)
    return risks * (1 + intercept / n)
