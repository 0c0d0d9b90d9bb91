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
from curvecast.metrics import costs
from curvecast.metrics.costs import Costs


def quick_costs(scorer: Any, task: Task) -> Costs | None:
    """None for a scorer that must be called itself."""
    function = getattr(scorer, "_score_func", None)
    options = getattr(scorer, "_kwargs", {})
    label = options.get("pos_label", 1)
    if function is metrics.f1_score and set(options) <= {"average", "pos_label"}:
        average = options.get("average", "binary")
        if average == "binary":
            return partial(_f1_of_class, task, task.classes.index(label))
        return partial(_mean_f1, task, average == "weighted") if average != "micro" else None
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


def _f1_by_class(task: Task, targets: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """With each class's count. It is NaN for a class that is neither present nor predicted."""
    classes = len(task.classes)
    true = task.codes_of(targets)
    predicted = task.codes_of(scores)
    hits = np.bincount(true[true == predicted], minlength=classes)
    counts = np.bincount(true, minlength=classes)
    mentions = counts + np.bincount(predicted, minlength=classes)
    return 2 * hits / np.where(mentions > 0, mentions, np.nan), counts * 1.0


def _f1_of_class(task: Task, code: int, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    f1, _ = _f1_by_class(task, targets, scores)
    return np.full(len(targets), 1 - np.nan_to_num(f1[code]))


def _mean_f1(task: Task, by_count: bool, targets: Floats, scores: Floats, weight: Floats) -> Floats:
    f1, counts = _f1_by_class(task, targets, scores)
    mean = np.nansum(f1 * counts) / counts.sum() if by_count else np.nanmean(f1)
    return np.full(len(targets), 1 - mean)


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
