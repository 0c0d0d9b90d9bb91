"""Scores that follow from three counts for each class, and the threshold that is best for one."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.special import expit

from curvecast.arrays import Floats
from curvecast.data.task import Task

_NEWTON_STEPS = 30
_PREDICTED_OVER_ACTUAL = np.geomspace(1 / 3, 4, 31)
_LEAST_SLOPE = 1e-3
"""Of the log-odds in a standard score. Scores that say nothing still rank the rows."""


class Counts(NamedTuple):
    """Each has the shape (…, classes), or with several labels a row (…, labels)."""

    hits: Floats
    actual: Floats
    predicted: Floats

    @classmethod
    def of(cls, task: Task, targets: Floats, scores: Floats) -> Self:
        true = task.codes_of(targets)
        chosen = task.codes_of(scores)
        if task.has_several_labels:
            return cls(*(1.0 * part.sum(axis=0) for part in (true * chosen, true, chosen)))
        parts = (true[true == chosen], true, chosen)
        return cls(*(1.0 * np.bincount(part, minlength=len(task.classes)) for part in parts))


OfCounts: TypeAlias = Callable[[Counts], Floats]


def precisions(counts: Counts) -> Floats:
    return _share(counts.hits, counts.predicted)


def recalls(counts: Counts) -> Floats:
    return _share(counts.hits, counts.actual)


def f_scores(counts: Counts, beta: float = 1.0) -> Floats:
    return _share((1 + beta**2) * counts.hits, beta**2 * counts.actual + counts.predicted)


def jaccards(counts: Counts) -> Floats:
    return _share(counts.hits, counts.actual + counts.predicted - counts.hits)


def averaged(by_class: OfCounts, average: str | int, counts: Counts) -> Floats:
    """`average` is "micro", "macro", "weighted", or the position of the one class that counts."""
    if average == "micro":
        return by_class(Counts(*(each.sum(axis=-1) for each in counts)))
    values = by_class(counts)
    if isinstance(average, int):
        return values[..., average]
    weight = counts.actual if average == "weighted" else counts.actual + counts.predicted > 0
    return (weight * values).sum(axis=-1) / weight.sum(axis=-1)


def balanced_accuracy(counts: Counts) -> Floats:
    return recalls(counts).sum(axis=-1) / np.count_nonzero(counts.actual, axis=-1)


def matthews_correlation(counts: Counts) -> Floats:
    hits, actual, predicted = counts
    total = actual.sum(axis=-1)
    covariance = total * hits.sum(axis=-1) - np.vecdot(actual, predicted)
    variances = (total**2 - np.vecdot(actual, actual)) * (
        total**2 - np.vecdot(predicted, predicted)
    )
    return _share(covariance, np.sqrt(np.maximum(variances, 0)))


def best_threshold(score_of: OfCounts, targets: Floats, scores: Floats) -> float:
    """For held-out scores of two classes, or of several labels, which then share it.

    A logistic curve through the labels stands in for them. The few labels near any threshold
    would otherwise pick it by their luck, and then flatter it.
    """
    if scores.shape[1] > 1:
        return _best_shared_threshold(score_of, targets, scores)
    order = np.argsort(scores[:, 0])
    ranked = scores[order, 0].astype(float)
    chances = _chances(ranked, targets[order, 0] > 0)
    # Cutting after k rows predicts the first class for those, and the second for the rest.
    below = np.arange(len(ranked) + 1.0)
    missed = np.r_[0, np.cumsum(chances)]
    positives = missed[-1]
    counts = Counts(
        hits=np.c_[below - missed, positives - missed],
        actual=np.tile([len(ranked) - positives, positives], (len(below), 1)),
        predicted=np.c_[below, below[::-1]],
    )
    reach = np.ptp(ranked) + 1
    cuts = np.r_[ranked[0] - reach, (ranked[1:] + ranked[:-1]) / 2, ranked[-1] + reach]
    return float(cuts[score_of(counts).argmax()])


def _best_shared_threshold(score_of: OfCounts, targets: Floats, scores: Floats) -> float:
    """From those that predict a third as many labels as there are, to four times as many."""
    task = Task((0, 1), scores.shape[1])
    shares = np.minimum(np.mean(targets > 0) * _PREDICTED_OVER_ACTUAL, 1)
    cuts = np.quantile(scores, 1 - shares)
    found = np.array([score_of(Counts.of(task, targets, scores - cut)) for cut in cuts])
    # Neighbours are averaged, since the best single one would be so by its luck.
    return float(cuts[2 + np.convolve(found, np.ones(5), "valid").argmax()])


def _chances(scores: Floats, is_positive: Floats) -> Floats:
    """Platt's scaling. His softened labels keep the slope finite where the classes separate."""
    positives = is_positive.sum()
    negatives = len(scores) - positives
    labels = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    design = np.c_[(scores - scores.mean()) / (scores.std() or 1), np.ones(len(scores))]
    line = np.array([0, np.log((positives + 1) / (negatives + 1))])
    for _ in range(_NEWTON_STEPS):
        chances = expit(design @ line)
        hessian = (design.T * chances * (1 - chances)) @ design + 1e-6 * np.eye(2)
        step = np.linalg.solve(hessian, design.T @ (labels - chances))
        line += step / max(np.abs(step).max() / (1 + np.abs(line).max()), 1)
        if np.abs(step).max() < 1e-4:
            break
    return expit(design @ [max(line[0], _LEAST_SLOPE), line[1]])


def _share(part: Floats, whole: Floats) -> Floats:
    """Zero where there is no whole, as in scikit-learn."""
    return part / np.where(whole > 0, whole, np.inf)
