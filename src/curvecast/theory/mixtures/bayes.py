"""The least error rate on a mixture whose covariance and shares are known, but not its means.

Along each axis of the covariance, the classes' means are a normal vector. Axes of equal variance
share a prior, which has the second moments of the model's own means on them.
"""

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import InputError
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.theory.mixtures.scoring import normal_error


def least_errors(scenario: MixtureScenario, n: Floats) -> Floats:
    """The best rule is the linear discriminant of the posterior's means."""
    modes, ratios = _modes(scenario)
    errors = []
    for size in n:
        found = size * ratios / (1 + size * ratios)
        overlaps = (modes * found) @ modes.T
        means = overlaps - np.diag(overlaps) / 2 + np.log(scenario.mixture.weights)
        outputs = np.array([[-1.0, 1.0]]) if scenario.task.has_two_classes else np.eye(len(means))
        errors.append(normal_error(scenario, means @ outputs.T, outputs @ overlaps @ outputs.T))
    return np.array(errors)


def _modes(scenario: MixtureScenario) -> tuple[Floats, Floats]:
    """Independent parts of the whitened means, (classes, modes), and each one's signal to noise.

    That ratio is for one sample.
    """
    mixture = scenario.mixture
    live = mixture.eigenvalues > 0
    if (np.ptp(mixture.centres[:, ~live], axis=0) > 1e-9 * np.abs(mixture.centres).max()).any():
        raise InputError(
            "The Bayes error is not covered for a Mixture whose means differ along a direction "
            "without variance. Add a little variance to the covariance."
        )
    root_shares = np.sqrt(mixture.weights)[:, None]
    whitened = root_shares * mixture.centres[:, live] / np.sqrt(mixture.eigenvalues[live])
    levels = np.log(mixture.eigenvalues[live]).round(8)
    modes = []
    ratios = []
    for level in np.unique(levels):
        block = whitened[:, levels == level]
        patterns, lengths, _ = np.linalg.svd(block, full_matrices=False)
        modes.append(patterns * lengths / root_shares)
        ratios.append(lengths**2 / block.shape[1])
    return np.hstack(modes), np.hstack(ratios)
