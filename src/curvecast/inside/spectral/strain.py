"""How far the rows are from having like leverage, which the spectral method assumes."""

import numpy as np

from curvecast.arrays import Floats
from curvecast.inside.pilot import Pilot
from curvecast.numerics.principal import blocks

_LEAST_ROOM = 1e-14
_MOST_OUTLIERS = 40
_OUTLYING_LEVERAGE = 5
"""Times the mean leverage."""


def spectral_strain(pilot: Pilot, n: Floats, penalty: Floats) -> Floats:
    """A rough size, relative to the error, of what the spectral method misses at each n.

    `penalty` is that of the matching fit to all rows.
    """
    principal = pilot.principal
    intercept = int(pilot.problem.learner.intercept)
    total = len(pilot)
    rows, coordinates, weight = pilot.representatives
    inverses = 1 / (principal.energies[:, None] + penalty)
    squares = (coordinates[part] ** 2 @ inverses for part in blocks(*coordinates.shape))
    leverages = np.vstack(list(squares)) + intercept / total
    slopes = principal.projections * np.sqrt(principal.energies)[:, None]
    strain = np.empty(len(n))
    for point, (leverage, inverse) in enumerate(zip(leverages.T, inverses.T, strict=True)):
        freedom = float(principal.energies @ inverse) + intercept
        residual = pilot.targets[rows] - coordinates @ (inverse[:, None] * slopes)
        squared = (residual**2).sum(axis=1)
        room = np.maximum(1 - leverage, _LEAST_ROOM)
        error = weight @ squared / max(1 - freedom / total, _LEAST_ROOM) ** 2
        error += 1e-20 * pilot.targets.var()
        left_out = 1 - n[point] / total
        spare = max(n[point] - freedom, _LEAST_ROOM)

        # Rows of high leverage miss by more when they are held out.
        held_out = abs(weight @ (squared / room**2) / error - 1)

        # Once trained on, they teach less than their share.
        slack = left_out * leverage * (total - freedom) / (room * spare)
        unevenness = abs(weight @ (1 / (1 + slack)) - 1 / (1 + left_out * freedom / spare))

        # Outliers hide one another, and a small training set has none of them.
        heavy = np.argsort(-leverage)[:_MOST_OUTLIERS]
        heavy = heavy[leverage[heavy] > _OUTLYING_LEVERAGE * freedom / total]
        shares, mixes = np.linalg.eigh((coordinates[heavy] * inverse) @ coordinates[heavy].T)
        release = (mixes / np.maximum(1 - shares, _LEAST_ROOM)) @ mixes.T
        spread = np.sum(np.diag(release) - 1 / room[heavy]) / n[point]
        bias = np.sum((release @ residual[heavy]) ** 2) - np.sum(squared[heavy] / room[heavy] ** 2)
        masking = left_out * max(spread + bias / (total * error), 0)

        strain[point] = held_out + unevenness + masking
    return strain
