"""Labels for a simulated fit, and what is measured of it."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.learner.losses import with_true_limits


class Outcome(NamedTuple):
    weights: Floats
    y: Floats
    fitted: Floats
    label: Floats
    """With `score`, of the test samples."""
    score: Floats


def draw_labels(scenario: Scenario, field: Floats, rng: np.random.Generator) -> Floats:
    noisy = rng.normal(field - scenario.threshold, np.sqrt(scenario.noise))
    return scenario.teacher.draw(noisy, rng)


def summarised(scenario: Scenario, outcome: Outcome, lam: float) -> dict[str, float]:
    """By the names of `Curve`'s fields."""
    (weights, y, fitted, label, score), loss = outcome, scenario.loss
    if lam == 0 and not (loss.takes_real_labels or scenario.penalty) and min(y * fitted) > 0.999:
        score, fitted = loss.at_max_margin(score), loss.at_max_margin(fitted)
    losses = loss.value(y, fitted)
    cost = scenario.penalty.values(weights[None])[0] if scenario.penalty else 0
    with np.errstate(invalid="ignore", divide="ignore"):  # A class may be absent.
        wrong = (1 - np.sign(label) * np.sign(score)) / 2
        return {
            "test_error": float(with_true_limits(scenario.error(label, score))),
            "train_error": float(scenario.error(y, fitted)),
            "train_loss": float(losses.mean()),
            "free_energy": float(losses.sum() + lam / 2 * weights @ weights + cost),
            "positive_error": float(wrong @ (label > 0) / np.sum(label > 0)),
            "negative_error": float(wrong @ (label < 0) / np.sum(label < 0)),
            "nonzeros": float(np.count_nonzero(weights)),
        }
