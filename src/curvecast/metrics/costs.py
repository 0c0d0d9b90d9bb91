"""What each sample costs under a metric.

Targets and scores have the shape (…, samples, outputs). Weights and costs lack the last axis.
Only class-wise measures need the weights.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.special import logsumexp, ndtr

from curvecast.arrays import TINY, Floats, numbered
from curvecast.data.task import Task
from curvecast.errors import InputError

Costs: TypeAlias = Callable[[Floats, Floats, Floats], Floats]

_EQUAL_SAMPLES = 100_000


def squared_residuals(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    return np.square(targets - scores).mean(axis=-1)


def absolute_residuals(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    return np.abs(targets - scores).mean(axis=-1)


def log_losses(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    return np.logaddexp(0, -(targets * scores)[..., 0])


def softmax_losses(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    return logsumexp(scores, axis=-1) - np.where(targets > 0, scores, 0).sum(axis=-1)


def wrong_signs(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """A score of zero is a coin toss."""
    return (1 - np.sign((targets * scores)[..., 0])) / 2


def wrong_classes(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    chosen = scores.argmax(axis=-1, keepdims=True)
    return 1.0 * (np.take_along_axis(targets, chosen, axis=-1)[..., 0] < 0)


def balanced_wrong_signs(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    return wrong_signs(targets, scores, weight) / (2 * _own_class_share(targets[..., 0], weight))


def balanced_wrong_classes(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    codes = targets.argmax(axis=-1)
    shares = np.bincount(codes, weight)
    return wrong_classes(targets, scores, weight) / (np.count_nonzero(shares) * shares[codes])


def misrankings(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """The share of the other class that is ranked on the wrong side of each sample."""
    label = targets[..., 0]
    score = scores[..., 0]
    share = _own_class_share(label, weight)
    wrong = np.empty(score.shape)
    for row in np.ndindex(score.shape[:-1]):
        level = numbered(score[row])
        positive = label[row] > 0
        within_class = weight[row] / share[row]
        positives = np.bincount(level, within_class * positive)
        negatives = np.bincount(level, within_class * ~positive)
        positives_below = np.cumsum(positives) - positives / 2
        negatives_above = np.cumsum(negatives[::-1])[::-1] - negatives / 2
        wrong[row] = np.where(positive, negatives_above[level], positives_below[level])
    return np.where(np.isnan(score), np.nan, wrong / (2 * share))


def misrankings_against_rest(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    present = np.flatnonzero((targets > 0).any(axis=0))
    return np.mean([misrankings(targets[:, [k]], scores[:, [k]], weight) for k in present], axis=0)


def mean_over_labels(of_one: Costs, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """A label for which it is not defined, as where no row has it, is left out."""
    by_label = [of_one(targets[:, [k]], scores[:, [k]], weight) for k in range(targets.shape[1])]
    known = [each for each in by_label if not np.isnan(each).all()]
    return np.mean(known or by_label, axis=0)


def normal_squared_residuals(targets: Floats, means: Floats, variance: Floats) -> Floats:
    """The expectation under normal scores. `variance` is the mean over the outputs."""
    return np.square(targets - means).mean(axis=-1) + variance


def normal_wrong_signs(targets: Floats, means: Floats, variance: Floats) -> Floats:
    return ndtr(-(targets * means)[..., 0] / np.sqrt(variance + TINY))


def costs_of_function(
    function: Callable[[Floats, Floats], Any],
    task: Task,
    targets: Floats,
    scores: Floats,
    weight: Floats,
) -> Floats:
    """A user's function returns a cost for each sample, or one number for them all."""
    labels = task.plain_labels(targets)
    scores = task.plain_scores(scores)
    costs = np.full(weight.shape, np.nan)
    for row in np.ndindex(weight.shape[:-1]):
        if not np.isfinite(scores[row]).all():
            continue
        value = np.asarray(function(labels[row], scores[row]), dtype=float)
        if value.shape not in ((), weight[row].shape):
            raise InputError(
                f"metric must return one number, or one for each of {len(labels[row])} "
                f"samples, but it returned the shape {value.shape}."
            )
        if value.ndim == 0 and np.ptp(weight[row]) > 0:
            # It cannot take weights, so repeat each sample in proportion to its own.
            marks = (np.arange(_EQUAL_SAMPLES) + 0.5) / _EQUAL_SAMPLES * weight[row].sum()
            picks = np.searchsorted(np.cumsum(weight[row]), marks)
            value = function(labels[row][picks], scores[row][picks])
        costs[row] = value
    return costs


def lost(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """For a result's metric that was a user's function, which results do not keep."""
    return np.full(weight.shape, np.nan)


def _own_class_share(label: Floats, weight: Floats) -> Floats:
    """NaN if a class is absent, since a comparison between the two then has no meaning."""
    positives = (weight * (label > 0)).sum(axis=-1, keepdims=True)
    negatives = (weight * (label < 0)).sum(axis=-1, keepdims=True)
    return np.where(positives * negatives > 0, np.where(label > 0, positives, negatives), np.nan)
