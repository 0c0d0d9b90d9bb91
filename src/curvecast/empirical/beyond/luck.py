"""How easy the pilot happens to be, as unlabelled rows show it.

A row's cost goes with its score: a small margin, or an extreme prediction, costs more. Scores need
no labels, so they serve as control variates.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.empirical.estimate import Estimate
from curvecast.empirical.pilot import Pilot


def luck(pilot: Pilot, pooled: NDArray[Any] | None, anchor: Estimate) -> float:
    """The logarithm of the error on rows like the pooled ones, over that on the pilot's."""
    count, problem = len(pilot), pilot.problem
    by_row = problem.metric.separable and len(anchor.deviations) == count
    if pooled is None or not by_row or pilot.targets.shape[1] > 1 or not anchor.test_error > 0:
        return 0.0
    scores = _held_out_scores(pilot, pooled)
    if problem.data.classes:
        margin = np.abs(scores + problem.intercept * problem.data.labels.mean())
        share_nearer = np.argsort(np.argsort(margin)) / len(margin)
        signs = np.exp(-share_nearer / (2 * max(anchor.test_error, 0.03)))[:, None]
    else:
        signs = np.column_stack([scores, np.abs(scores)])
    signs = signs - signs[:count].mean(axis=0)
    shift = signs.mean(axis=0) @ np.linalg.lstsq(signs[:count], count * anchor.deviations)[0]
    # More than the pilot's noise allows is no luck, but rows of another kind.
    reach = min(2 * anchor.noise, anchor.test_error / 2)
    return float(np.log1p(np.clip(shift, -reach, reach) / anchor.test_error))


def _held_out_scores(pilot: Pilot, pooled: NDArray[Any]) -> Floats:
    """Ridge's, at its best penalty: by leave-one-out on the pilot, then on the unlabelled rows."""
    count, intercept, y = len(pilot), pilot.problem.intercept, pilot.targets[:, 0]
    energies, coordinates = pilot.principal.energies, pilot.principal.coordinates()
    inverse = 1 / (energies + pilot.ridge.best_penalties(np.array([float(count)]))[0])
    along = inverse * np.sqrt(energies) * pilot.principal.projections[:, 0]
    room = np.maximum(1 - coordinates**2 @ inverse - intercept / count, 1e-12)
    centre = intercept * pooled[:count].mean(axis=0, dtype=float)
    weights = coordinates @ (along / energies) @ (pooled[:count] - centre)
    return np.r_[y - (y - coordinates @ along) / room, (pooled[count:] - centre) @ weights]
