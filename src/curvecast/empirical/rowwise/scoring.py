"""From the laws of the rows' scores to a metric."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.empirical.rowwise.equations import Solution
from curvecast.learner.losses import Loss
from curvecast.learner.metrics import Metric
from curvecast.learner.problem import Problem

_MOST_DRAWS, _DRAWN_VALUES = 48, 1_000_000
_CHAIN_LENGTH, _GROUPS = 3, 24


class Outcome(NamedTuple):
    test_error: float
    train_error: float
    deviations: Floats

    def with_training_of(self, sample: "Outcome") -> "Outcome":
        """Take the ratio of the two errors from a sample of the rows."""
        scale = self.test_error / sample.test_error if sample.test_error > 0 else 1
        return self._replace(train_error=scale * sample.train_error)


def scored(
    problem: Problem,
    offset: Floats,
    repeats: int,
    quick: bool,
    rng: np.random.Generator,
    solution: Solution,
    rows: Indices,
    chance: Floats,
) -> Outcome:
    """`offset` was taken off the targets. `repeats` such outcomes will be averaged."""
    metric, loss, law = problem.metric, problem.learner.loss, solution.law
    labels = problem.data.targets[rows]
    targets = problem.task.plain_scores(labels)
    mean, exact = law.mean + offset, metric.normal_costs
    if exact and (quick or loss.quadratic):
        test, deviations = _from_costs(exact(labels, mean.reshape(labels.shape), law.variance))
        kept = 1 / (1 + law.V)
        fitted = targets - ((targets - mean).T * kept).T
        train = float(exact(labels, fitted.reshape(labels.shape), law.variance * kept**2).mean())
        return Outcome(test, train, deviations)
    share = (0.2 if exact else 0.5 if quick else 1) / repeats
    draws = _score_draws(solution, targets - offset, chance, share, metric, rng) + offset
    draws = draws.reshape(-1, *labels.shape)
    if quick:
        return Outcome(_mean_metric(metric, labels, draws), np.nan, np.zeros(1))
    if exact:
        test, deviations = _from_costs(exact(labels, mean.reshape(labels.shape), law.variance))
    else:
        test, deviations = _tested(metric, labels, draws, problem.task.plain_labels(labels))
    return Outcome(test, _trained(metric, loss, labels, draws, law.V), deviations)


def _score_draws(
    solution: Solution,
    targets: Floats,
    chance: Floats,
    share: float,
    metric: Metric,
    rng: np.random.Generator,
) -> Floats:
    """The held-out scores of all rows under a few training sets, along a new first axis.

    Rows move together, which matters to a ranking. `share` scales the number of draws.
    """
    (mean, variance, _), sites, coupling = solution
    if not variance.any():
        return mean[None]
    count = max(int(share * min(_MOST_DRAWS, _DRAWN_VALUES / mean.size)), 2)
    residual = (targets - mean).reshape(len(mean), 1, -1)
    power = (residual**2).mean(axis=(1, 2)) + variance
    noise: Floats = np.zeros((len(mean), count, residual.shape[2]))
    for _ in range(_CHAIN_LENGTH if mean.ndim > 1 else 1):
        if mean.ndim > 1:
            # A row pulls along its residual, if it is drawn. Classes are then as uneven as in a
            # real training set.
            drawn = rng.random((len(mean), count)) < chance[:, None]
            gain = sites.jitter / np.maximum(power * chance * (1 - chance), 1e-300)
            pull = np.sqrt(gain)[:, None] * (drawn - chance[:, None])
            forces = pull[:, :, None] * (residual - noise)
        else:
            forces = rng.standard_normal(noise.shape) * np.sqrt(sites.jitter)[:, None, None]
        noise = coupling.scores(forces)
        # Matching the known variances spares the chain a long burn-in. A ranking would feel the
        # chance size of the shift that all rows share.
        if mean.ndim > 1 or metric.separable:
            noise *= np.sqrt(variance / (np.mean(noise**2, axis=(1, 2)) + 1e-300))[:, None, None]
    noise = noise.swapaxes(0, 1).reshape(count, *mean.shape)
    return mean + (noise if mean.ndim > 1 else np.concatenate([noise, -noise]))


def _tested(metric: Metric, labels: Floats, draws: Floats, plain: Floats) -> tuple[float, Floats]:
    """The metric's mean over the draws, and the deviations of an `Estimate`."""
    if metric.separable:
        weight = np.ones(len(labels))
        return _from_costs(np.mean([metric.costs(labels, draw, weight) for draw in draws], axis=0))
    # A jackknife. Dealt out in order of label, every group has its share of each class.
    groups = min(_GROUPS, len(labels))
    group = np.argsort(np.argsort(plain.reshape(len(labels), -1)[:, 0], kind="stable")) % groups
    few = draws[:: max(len(draws) // 4, 1)]
    without = np.array(
        [_mean_metric(metric, labels[group != k], few[:, group != k]) for k in range(groups)]
    )
    deviations = np.nan_to_num(np.nanmean(without) - without) * np.sqrt(1 - 1 / groups)
    return _mean_metric(metric, labels, draws), deviations


def _from_costs(costs: Floats) -> tuple[float, Floats]:
    return float(costs.mean()), (costs - costs.mean()) / len(costs)


def _trained(metric: Metric, loss: Loss, labels: Floats, draws: Floats, V: Floats) -> float:
    fitted = loss.respond(labels, draws, V[:, None]).fitted
    return _mean_metric(metric, labels, fitted)


def _mean_metric(metric: Metric, labels: Floats, draws: Floats) -> float:
    return float(np.mean([metric(labels, draw) for draw in draws]))
