"""Labels for a simulated fit, and what is measured of it."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.losses import with_true_limits


class ScoredFit(NamedTuple):
    """The weights, (features,), and the labels and scores of two sets of samples, (samples,)."""

    weights: Floats
    train_labels: Floats
    train_scores: Floats
    test_labels: Floats
    test_scores: Floats


def draw_labels(scenario: Scenario, field: Floats, rng: np.random.Generator) -> Floats:
    noisy = with_noise(field - scenario.threshold, scenario.noise, rng)
    return scenario.teacher.draw(noisy, rng)


def with_noise(values: Floats, variance: float, rng: np.random.Generator) -> Floats:
    """The numbers that `rng.normal` gives, which is slower for an array of means."""
    return values + np.sqrt(variance) * rng.standard_normal(len(values))


def summarised(scenario: Scenario, fit: ScoredFit, lam: float) -> dict[str, float]:
    """By the names of `Curve`'s fields. The errors are those of (1.4)."""
    weights, train_labels, train_scores, test_labels, test_scores = fit
    loss = scenario.learner.loss
    penalty = scenario.learner.penalty
    seeks_margin = lam == 0 and not (loss.takes_real_labels or penalty)
    if seeks_margin and min(train_labels * train_scores) > 0.999:
        train_scores = loss.at_max_margin(train_scores)
        test_scores = loss.at_max_margin(test_scores)
    losses = loss.value(train_labels, train_scores)
    cost = penalty.values(weights[None])[0] if penalty else 0
    with np.errstate(invalid="ignore", divide="ignore"):  # A class may be absent.
        found = {
            "test_error": float(with_true_limits(scenario.tested.error(test_labels, test_scores))),
            "train_error": float(scenario.error(train_labels, train_scores)),
            "train_loss": float(losses.mean()),
            "free_energy": float(losses.sum() + lam / 2 * weights @ weights + cost),
            "nonzeros": float(np.count_nonzero(weights)),
        }
        if scenario.task.is_classification:
            signs = np.sign(test_scores)
            for name, label in (("positive_error", 1), ("negative_error", -1)):
                members = test_labels == label
                found[name] = float(1 - label * (signs @ members) / np.count_nonzero(members)) / 2
    return found
