"""The commonest of scikit-learn's scorers, without its checks, which take a hundred times longer.

A forecast scores thousands of sets of predictions. Costs are as in `costs`: 1 − score, or −score.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, log_softmax, softmax, xlogy
from sklearn import metrics

from curvecast.arrays import Floats, numbered
from curvecast.data.task import Task
from curvecast.metrics import confusion, costs
from curvecast.metrics.confusion import Counts, OfCounts
from curvecast.metrics.costs import Costs

_BY_CLASS: dict[Any, OfCounts] = {
    metrics.f1_score: confusion.f_scores,
    metrics.fbeta_score: confusion.f_scores,
    metrics.jaccard_score: confusion.jaccards,
    metrics.precision_score: confusion.precisions,
    metrics.recall_score: confusion.recalls,
}
_OF_ALL_CLASSES: dict[Any, OfCounts] = {
    metrics.balanced_accuracy_score: confusion.balanced_accuracy,
    metrics.matthews_corrcoef: confusion.matthews_correlation,
}
_OF_RESIDUALS: dict[Any, Callable[[Floats, Floats], Any]] = {
    metrics.mean_absolute_percentage_error: lambda y, guess: np.abs(guess / y - 1),
    metrics.mean_squared_log_error: lambda y, guess: (np.log1p(guess) - np.log1p(y)) ** 2,
    metrics.mean_poisson_deviance: lambda y, guess: (
        2 * (xlogy(y, y) - y * np.log(guess) + guess - y)
    ),
    metrics.mean_gamma_deviance: lambda y, guess: 2 * (np.log(guess / y) + y / guess - 1),
    metrics.root_mean_squared_error: lambda y, guess: np.sqrt(np.square(y - guess).mean(axis=0)),
    metrics.root_mean_squared_log_error: lambda y, guess: np.sqrt(
        np.square(np.log1p(guess) - np.log1p(y)).mean(axis=0)
    ),
    metrics.median_absolute_error: lambda y, guess: np.median(np.abs(y - guess), axis=0),
    metrics.explained_variance_score: lambda y, guess: (y - guess).var(axis=0) / y.var(axis=0),
    metrics.d2_absolute_error_score: lambda y, guess: (
        np.abs(y - guess).sum(axis=0) / np.abs(y - np.median(y, axis=0)).sum(axis=0)
    ),
}
"""Each gives a cost for each row and output, or one for each output."""


def score_of_counts(scorer: Any, task: Task) -> OfCounts | None:
    """None for a scorer that needs more than the classes' counts."""
    function = getattr(scorer, "_score_func", None)
    options = dict(getattr(scorer, "_kwargs", {}))
    if function not in _BY_CLASS:
        return None if options or task.has_several_labels else _OF_ALL_CLASSES.get(function)
    average = options.pop("average", "binary")
    label = options.pop("pos_label", 1)
    if average == "samples" or set(options) - {"beta"}:
        return None
    by_class = partial(_BY_CLASS[function], **options)
    if average == "binary":
        average = task.classes.index(label)
    return partial(confusion.averaged, by_class, average)


def is_one_sided(scorer: Any) -> bool:
    """Whether a model that predicts a class for every row, or for hardly any, can top it."""
    function = getattr(scorer, "_score_func", None)
    is_of_one_class = getattr(scorer, "_kwargs", {}).get("average", "binary") == "binary"
    return function is metrics.precision_score or (
        function is metrics.recall_score and is_of_one_class
    )


def quick_costs(scorer: Any, task: Task) -> Costs | None:
    """None for a scorer that must be called itself."""
    if of_counts := score_of_counts(scorer, task):
        return partial(_from_counts, of_counts, task)
    function = getattr(scorer, "_score_func", None)
    options = getattr(scorer, "_kwargs", {})
    label = options.get("pos_label", 1)
    if function is metrics.average_precision_score and set(options) <= {"pos_label"}:
        is_plain = task.has_two_classes and label in task.classes
        return partial(_average_precision, task.classes.index(label)) if is_plain else None
    if function is metrics.top_k_accuracy_score and set(options) <= {"k", "labels"}:
        return partial(_outside_top, options.get("k", 2)) if task.has_many_classes else None
    if function is metrics.roc_auc_score and options == {"multi_class": "ovr"}:
        return _misranked_chances if task.has_many_classes else None
    if options or task.has_several_labels:
        return None
    if task.is_classification:
        own = _OF_CLASSES.get(getattr(function, "__name__", ""))
        return own and partial(own, task)
    formula = _OF_RESIDUALS.get(function)
    return formula and partial(_of_residuals, formula)


def is_mean_over_rows(scorer: Any) -> bool:
    """Whether its quick costs are each row's own, and known for any prediction."""
    own = (
        metrics.mean_absolute_percentage_error,
        metrics.top_k_accuracy_score,
        metrics.brier_score_loss,
    )
    return getattr(scorer, "_score_func", None) in own


def _from_counts(
    score_of: OfCounts, task: Task, targets: Floats, scores: Floats, weight: Floats
) -> Floats:
    return np.full(len(targets), 1 - score_of(Counts.of(task, targets, scores)))


def _average_precision(code: int, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """It is NaN on rows without the class."""
    sign = 1 if code else -1
    is_wanted = sign * targets[:, 0] > 0
    if not is_wanted.any():
        return np.full(len(targets), np.nan)
    level = numbered(-sign * scores[:, 0])
    found = np.bincount(level, is_wanted)
    precision = np.cumsum(found) / np.cumsum(np.bincount(level))
    return np.full(len(targets), 1 - found @ precision / found.sum())


def _outside_top(k: int, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """Among equal scores, the later class comes first."""
    codes = targets.argmax(axis=1)[:, None]
    own = np.take_along_axis(scores, codes, axis=1)
    is_ahead = (scores > own) | ((scores == own) & (np.arange(scores.shape[1]) > codes))
    return 1.0 * (is_ahead.sum(axis=1) >= k)


def _misranked_chances(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    return costs.misrankings_against_rest(targets, log_softmax(scores, axis=1), weight)


def _of_residuals(formula: Any, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """It is NaN where a prediction has no logarithm."""
    with np.errstate(all="ignore"):
        return np.zeros(len(targets)) + formula(targets, scores).mean(axis=-1)


def _briers(task: Task, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    chances = softmax(scores, axis=1) if task.has_many_classes else expit(scores)
    return np.square((targets > 0) - chances).sum(axis=1)


def _brier_share(task: Task, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    share = _briers(task, targets, scores, weight).mean() / (targets > 0).var(axis=0).sum()
    return np.full(len(targets), share)


def _log_loss_share(task: Task, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    losses = costs.softmax_losses if task.has_many_classes else costs.log_losses
    shares = np.bincount(task.codes_of(targets)) / len(targets)
    share = losses(targets, scores, weight).mean() / -xlogy(shares, shares).sum()
    return np.full(len(targets), share)


def _negative_ratio(task: Task, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    specificity, recall = confusion.recalls(Counts.of(task, targets, scores))
    return np.full(len(targets), (1 - recall) / specificity if specificity else np.nan)


def _of_pairs(formula: Any, task: Task, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    """From the shares of all pairs of rows that have one class, one prediction, and both."""
    true, chosen = task.codes_of(targets), task.codes_of(scores)
    sizes = map(np.bincount, (true, chosen, true * len(task.classes) + chosen))
    pairs = (each @ (each - 1.0) / max(len(true) * (len(true) - 1), 1) for each in sizes)
    with np.errstate(all="ignore"):
        return np.full(len(true), 1 - formula(*pairs))


_OF_CLASSES: dict[str, Any] = {
    "brier_score_loss": _briers,
    "d2_brier_score": _brier_share,
    "d2_log_loss_score": _log_loss_share,
    "negative_likelihood_ratio": _negative_ratio,
    "rand_score": partial(_of_pairs, lambda true, chosen, both: 1 + 2 * both - true - chosen),
    "adjusted_rand_score": partial(
        _of_pairs,
        lambda true, chosen, both: (both - true * chosen) / ((true + chosen) / 2 - true * chosen),
    ),
    "fowlkes_mallows_score": partial(
        _of_pairs, lambda true, chosen, both: both and both / np.sqrt(true * chosen)
    ),
}
"""By name, since some came with later releases of scikit-learn."""
