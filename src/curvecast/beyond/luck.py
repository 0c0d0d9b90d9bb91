"""How easy the pilot happens to be: its noise, and what unlabelled rows show of it.

A row's cost goes with its score: a small margin, or an extreme prediction, costs more. Scores need
no labels, so they serve as control variates.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.beyond.calibration import Calibration
from curvecast.inside.estimate import Estimate
from curvecast.inside.pilot import Pilot


def pilot_noise(estimate: Estimate, calibration: Calibration) -> float:
    """The standard deviation of the test error between pilots."""
    return calibration.shared_rows * float(np.linalg.norm(estimate.deviations))


def luck(pilot: Pilot, anchor: Estimate, calibration: Calibration) -> float:
    """The logarithm of the error on rows like the pooled ones, over that on the pilot's."""
    problem = pilot.problem
    count = len(pilot)
    by_row = problem.metric.separable and len(anchor.deviations) == count
    pooled = problem.data.pooled
    by_row &= problem.data.test is None and problem.data.groups is None
    if pooled is None or not by_row or problem.task.outputs > 1 or not anchor.test_error > 0:
        return 0.0
    scores = _held_out_scores(pilot, pooled)
    if problem.task.is_classification:
        margin = np.abs(scores + pilot.target_means[0])
        share_nearer = np.argsort(np.argsort(margin)) / len(margin)
        doubtful_share = 2 * max(anchor.test_error, calibration.narrowest_margin_share)
        controls = np.exp(-share_nearer / doubtful_share)[:, None]
    else:
        controls = np.column_stack([scores, np.abs(scores)])
    controls = controls - controls[:count].mean(axis=0)
    slopes = np.linalg.lstsq(controls[:count], count * anchor.deviations)[0]
    shift = controls.mean(axis=0) @ slopes
    # More than the pilot's noise allows is no luck, but rows of another kind.
    reach = min(calibration.largest_luck * pilot_noise(anchor, calibration), anchor.test_error / 2)
    return float(np.log1p(np.clip(shift, -reach, reach) / anchor.test_error))


def _held_out_scores(pilot: Pilot, pooled: NDArray[Any]) -> Floats:
    """Ridge's, at its best penalty: by leave-one-out on the pilot, then on the unlabelled rows."""
    count = len(pilot)
    energies = pilot.principal.energies
    coordinates = pilot.principal.coordinates()
    inverse = 1 / (energies + pilot.ridge.best_penalties(np.array([float(count)]))[0])
    along_axes = inverse * np.sqrt(energies) * pilot.principal.projections[:, 0]
    leverage = coordinates**2 @ inverse
    centre = np.zeros(pooled.shape[1])
    if pilot.problem.learner.intercept:
        leverage += 1 / count
        centre = pooled[:count].mean(axis=0, dtype=float)
    y = pilot.targets[:, 0]
    left_out = y - (y - coordinates @ along_axes) / np.maximum(1 - leverage, 1e-12)
    weights = coordinates @ (along_axes / energies) @ (pooled[:count] - centre)
    return np.r_[left_out, (pooled[count:] - centre) @ weights]
