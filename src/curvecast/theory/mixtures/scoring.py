"""A metric, when each class's scores are normal."""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from curvecast.arrays import TINY, Floats
from curvecast.gaussian.mixture import MixtureScenario

_MISTAKE_DRAWS = 1024
_PLAIN_DRAWS = 8192


def normal_error(scenario: MixtureScenario, means: Floats, covariance: Floats) -> float:
    """`means` is (classes, outputs), and `covariance` is (outputs, outputs)."""
    if not (np.isfinite(means).all() and np.isfinite(covariance).all()):
        return np.nan
    metric = scenario.metric
    shares = scenario.mixture.weights
    if metric.is_rate and not metric.needs_scores:
        root = matrix_root(covariance)
        if scenario.task.has_two_classes:  # The first class has the score zero.
            means = np.pad(means, ((0, 0), (1, 0)))
            root = np.pad(root, ((1, 0), (0, 0)))
        missed = np.array([_missed_share(k, mean, root) for k, mean in enumerate(means)])
        return float(missed.mean() if metric.is_balanced else shares @ missed)
    return error_of_draws(scenario, normal_draws(means, covariance))


def normal_draws(means: Floats, covariance: Floats) -> Floats:
    """Quasi-random scores, (classes, draws, outputs), about `means`, (classes, outputs)."""
    _, normal = _sobol(len(covariance), _PLAIN_DRAWS)
    return means[:, None] + normal @ matrix_root(covariance).T


def error_of_draws(scenario: MixtureScenario, scores: Floats) -> float:
    """`scores` is (classes, draws, outputs)."""
    draws = scores.shape[1]
    targets = np.repeat(scenario.targets, draws, axis=0)
    weight = np.repeat(scenario.mixture.weights / draws, draws)
    return float(scenario.metric(targets, scores.reshape(targets.shape), weight))


def matrix_root(covariance: Floats) -> Floats:
    """The symmetric one, which moves smoothly with the matrix."""
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T


def _missed_share(own: int, mean: Floats, root: Floats) -> float:
    """P(some rival's score is higher), to the same relative accuracy however rare that is.

    Each rival's chance of leading is exact. Draws in which it does lead share that chance out among
    all the rivals that lead with it (Owen, Maximov and Chertkov 2019).
    """
    lead = np.delete(mean - mean[own], own)
    directions = np.delete(root - root[own], own, axis=0)
    spread = np.linalg.norm(directions, axis=1) + TINY
    directions = directions / spread[:, None]
    needed = -lead / spread
    chance = ndtr(-needed)
    uniform, normal = _sobol(root.shape[1] + 1, _MISTAKE_DRAWS)
    free = directions @ normal[:, 1:].T
    push = -ndtri(np.maximum(np.outer(chance, uniform[:, 0]), TINY)) - free
    leaders = np.zeros(free.shape, np.uint8)  # (the rival that is pushed into the lead, draws)
    for overlap, shortfall in zip(directions @ directions.T, needed[:, None] - free, strict=True):
        leaders += overlap[:, None] * push > shortfall
    return min(float(chance @ np.mean(1 / np.maximum(leaders, 1), axis=1)), 1.0)


@cache
def _sobol(dimension: int, draws: int) -> tuple[Floats, Floats]:
    """Uniform draws, (draws, dimension), and the same as standard normals."""
    from scipy.stats import qmc  # It is slow to load, and only mixtures need it.

    uniform = qmc.Sobol(dimension, bits=52, rng=0).random(draws)
    return uniform, ndtri(uniform)
