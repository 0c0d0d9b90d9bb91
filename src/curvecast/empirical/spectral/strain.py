"""How far the rows are from having like leverage, which the spectral method assumes."""

import numpy as np

from curvecast.arrays import Floats
from curvecast.empirical.pilot import Pilot
from curvecast.numerics.principal import blocks

_TINY, _OUTLIERS = 1e-14, 40


def spectral_strain(pilot: Pilot, n: Floats, penalty: Floats) -> Floats:
    """A rough size, relative to the error, of what the spectral method misses at each n.

    `penalty` is that of the matching fit to all rows.
    """
    principal, targets, intercept = pilot.principal, pilot.targets, pilot.problem.learner.intercept
    (rows, coordinates, weight), total = pilot.representatives, len(pilot)
    inverse = 1 / (principal.energies[:, None] + penalty)
    squares = (coordinates[part] ** 2 @ inverse for part in blocks(*coordinates.shape))
    leverages = np.vstack(list(squares)) + intercept / total
    slopes = principal.projections * np.sqrt(principal.energies)[:, None]
    strain = np.empty(len(n))
    for point, leverage in enumerate(leverages.T):
        freedom = float(principal.energies @ inverse[:, point]) + intercept
        residual = targets[rows] - coordinates @ (inverse[:, point, None] * slopes)
        squared, room = (residual**2).sum(axis=1), np.maximum(1 - leverage, _TINY)
        error = weight @ squared / max(1 - freedom / total, _TINY) ** 2 + 1e-20 * targets.var()
        left_out, spare = 1 - n[point] / total, max(n[point] - freedom, _TINY)

        # Rows of high leverage miss by more when they are held out.
        held_out = abs(weight @ (squared / room**2) / error - 1)

        # Once trained on, they teach less than their share.
        slack = left_out * leverage * (total - freedom) / (room * spare)
        unevenness = abs(weight @ (1 / (1 + slack)) - 1 / (1 + left_out * freedom / spare))

        # Outliers hide one another, and a small training set has none of them.
        heavy = np.argsort(-leverage)[:_OUTLIERS]
        heavy = heavy[leverage[heavy] > 5 * freedom / total]
        shares, mixes = np.linalg.eigh(
            (coordinates[heavy] * inverse[:, point]) @ coordinates[heavy].T
        )
        release = (mixes / np.maximum(1 - shares, _TINY)) @ mixes.T
        spread = np.sum(np.diag(release) - 1 / room[heavy]) / n[point]
        bias = np.sum((release @ residual[heavy]) ** 2) - np.sum(squared[heavy] / room[heavy] ** 2)
        masking = left_out * max(spread + bias / (total * error), 0)

        strain[point] = held_out + unevenness + masking
    return strain
