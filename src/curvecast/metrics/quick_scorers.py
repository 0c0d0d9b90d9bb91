"""The commonest of scikit-learn's scorers, without its checks, which take a hundred times longer.

A forecast scores thousands of sets of predictions. Costs are as in `costs`: 1 − score, or −score.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import log_softmax
from sklearn import metrics

from curvecast.arrays import Floats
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
    if function is metrics.root_mean_squared_error and not options:
        return None if task.is_classification else _root_mean_squares
    return None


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
    level = np.unique(-sign * scores[:, 0], return_inverse=True)[1]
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


def _root_mean_squares(targets: Floats, scores: Floats, weight: Floats) -> Floats:
    return np.full(len(targets), np.sqrt(np.square(targets - scores).mean(axis=0)).mean())
