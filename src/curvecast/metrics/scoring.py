"""scikit-learn's scorers as metrics."""

from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn import metrics

from curvecast.arrays import Floats, Indices
from curvecast.data.task import Task
from curvecast.errors import InputError, warn
from curvecast.learners.losses import LOSSES, Loss
from curvecast.metrics.costs import Costs
from curvecast.metrics.metric import Metric
from curvecast.metrics.operating_point import OperatingPoint
from curvecast.metrics.predictions import Predictions
from curvecast.metrics.quick_scorers import (
    is_mean_over_rows,
    is_one_sided,
    quick_costs,
    score_of_counts,
)
from curvecast.metrics.table import METRICS, NO_PROBABILITIES, as_metric, metric_named

_SHORT_NAMES = {
    "auc": "roc_auc",
    "log_loss": "neg_log_loss",
    "mae": "neg_mean_absolute_error",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
}
_OWN_METRICS = {
    "accuracy": "error",
    "f1_micro": "error",
    "precision_micro": "error",
    "recall_micro": "error",
    "recall_weighted": "error",
    "recall_macro": "balanced_error",
    "balanced_accuracy": "balanced_error",
    "roc_auc": "auc_error",
    "roc_auc_ovr": "auc_error",
    "neg_log_loss": "log_loss",
    "r2": "relative_mse",
    "neg_mean_squared_error": "mse",
    "neg_mean_absolute_error": "mae",
}
"""These are quicker than the scorers, and the theory knows how they fall."""
_OF_ONE_CLASS = {
    "f1": (metrics.f1_score, "predict"),
    "precision": (metrics.precision_score, "predict"),
    "recall": (metrics.recall_score, "predict"),
    "jaccard": (metrics.jaccard_score, "predict"),
    "average_precision": (metrics.average_precision_score, "decision_function"),
}
"""By name, these score the class that is labelled 1."""
_IN_PLACE_OF_ROW_COUNTERS = {
    metrics.max_error: "rmse",
    metrics.mutual_info_score: "adjusted_mutual_info_score",
    metrics.normalized_mutual_info_score: "adjusted_mutual_info_score",
    metrics.v_measure_score: "adjusted_mutual_info_score",
    metrics.homogeneity_score: "adjusted_mutual_info_score",
    metrics.completeness_score: "adjusted_mutual_info_score",
}
_SURE_SCORE = 30.0
_PROBED_ROWS = 2000


class _Probe(NamedTuple):
    """What a scorer makes of some predictions."""

    perfect: float
    worst: float
    noisy: float
    shifted: float
    """Of the noisy ones, with one amount added to all rows."""
    asked: set[str]
    quick: Costs | None
    """If they agree with the scorer."""


def as_scored_metric(scoring: Any, task: Task, loss: Loss, targets: Floats) -> Metric:
    """Its value is the score's distance from a perfect one."""
    if callable(scoring):
        return _of_scorer(_name_of(scoring), scoring, task, loss, targets)
    if "@" in str(scoring):
        return _of_operating_point(OperatingPoint.named(str(scoring)), task, targets)
    name = _known_name(scoring)
    own = _OWN_METRICS.get(name)
    if name.startswith("roc_auc") and task.has_two_classes:
        own = "auc_error"  # Its averages over classes all coincide.
    if task.has_several_labels and (own == "error" or name == "recall_macro"):
        own = None  # These coincide with an error rate only for one class a row.
    if own == "auc_error" and task.has_many_classes and loss == LOSSES["logistic"]:
        # It ranks probabilities, which softmax orders otherwise than its scores.
        return _of_scorer(name, metrics.get_scorer("roc_auc_ovr"), task, loss, targets)
    # scikit-learn's R² counts each output alike, whatever its variance.
    if own is None or (name == "r2" and task.outputs > 1 and not task.is_classification):
        return _of_scorer(name, _scorer_named(name, task, targets), task, loss, targets)
    if METRICS[own].task != task.name:
        raise InputError(f"scoring {name!r} does not apply to {task.name}.")
    metric = as_metric(own, task, loss, float(targets.var(axis=0).mean()))
    return metric.as_score(name, 0.0 if name.startswith("neg_") else 1.0)


def task_judged_by(scoring: Any, metric: Any) -> str:
    """The only task that a named score or metric applies to, or else "auto"."""
    if not isinstance(scoring, str):
        return METRICS[metric].task if isinstance(metric, str) and metric in METRICS else "auto"
    is_for_quantities = "@" not in scoring and _is_for_quantities(_known_name(scoring))
    return "regression" if is_for_quantities else "classification"


def _is_for_quantities(name: str) -> bool:
    return bool(metrics.get_scorer(name)._score_func.__module__.endswith("_regression"))


def named_score(scoring: Any) -> Metric:
    """Only its direction and its words, for values that were measured elsewhere."""
    if "@" in str(scoring):
        name = OperatingPoint.named(scoring).name
    else:
        name = "score" if str(scoring).lower() == "score" else _known_name(scoring)
    if "likelihood_ratio" in name:
        raise InputError(f"scoring {name!r} has no best value, so its curve cannot be forecast.")
    metric = metric_named(_OWN_METRICS.get(name, name)).as_score(name, 1.0 * (name[:4] != "neg_"))
    if name in _OWN_METRICS or not metric.rises:
        return metric
    return replace(metric, name=f"1 − {metric.noun}")


def _name_of(scorer: Any) -> str:
    function = getattr(scorer, "_score_func", scorer)
    name: str = getattr(function, "__name__", "score").removesuffix("_score")
    return f"neg_{name}" if getattr(scorer, "_sign", 1) < 0 else name


def _known_name(scoring: Any) -> str:
    name = str(scoring).strip().lower().replace("-", "_")
    known = [*_SHORT_NAMES, *metrics.get_scorer_names()]
    if not isinstance(scoring, str) or name not in known:
        close = get_close_matches(name, known, cutoff=0.4)
        hint = f" The nearest are: {', '.join(close)}." if close else ""
        raise InputError(
            f"scoring must be one scikit-learn scorer or its name, but it is {scoring!r}.{hint}"
        )
    return _SHORT_NAMES.get(name, name)


def _scorer_named(name: str, task: Task, targets: Floats) -> Any:
    scorer = metrics.get_scorer(name)
    if task.is_classification and _is_for_quantities(name):
        raise InputError(f"scoring {name!r} does not apply to classification.")
    if name not in _OF_ONE_CLASS or not task.has_two_classes or 1 in task.classes:
        return scorer
    function, method = _OF_ONE_CLASS[name]
    positive = _positive_class(name, task, targets)
    return metrics.make_scorer(function, response_method=method, pos_label=positive)


def _positive_class(name: str, task: Task, targets: Floats) -> Any:
    if 1 in task.classes:
        return task.classes[task.classes.index(1)]
    rarer = task.classes[int(targets.mean() <= 0)]
    warn(
        f"No class is labelled 1, so {name} is that of the rarer one. To choose, label that "
        "class 1, and the other 0.",
        private=f"The rarer one is {rarer!r}.",
    )
    return rarer


def _of_operating_point(point: OperatingPoint, task: Task, targets: Floats) -> Metric:
    if not task.has_two_classes:
        raise InputError(f"scoring {point.name!r} needs two classes. Merge all but one of them.")
    positive = _positive_class(point.scored, task, targets)
    return Metric(
        name=f"1 − {point.noun}",
        task=task.name,
        noun=point.noun,
        title=point.noun,
        costs=point.costs(1 if positive == task.classes[1] else -1),
        positive=positive,
        is_rate=True,
        separable=False,
        rough=True,
        ranks_rows=True,
        needs_scores=True,
        steers_penalty=False,
    ).as_score(point.name, 1.0)


def _of_scorer(name: str, scorer: Any, task: Task, loss: Loss, targets: Floats) -> Metric:
    _require_suitable(name, getattr(scorer, "_score_func", None), task, targets)
    probe = _probed(name, scorer, task, targets)
    if probe.perfect < probe.worst:
        raise InputError(
            f"scoring {name!r} is lower for better predictions. Make it with "
            "make_scorer(..., greater_is_better=False)."
        )
    if not probe.noisy <= probe.perfect < np.inf:
        raise InputError(
            f"scoring {name!r} has no best value that perfect predictions reach, so its curve "
            "cannot be forecast. Choose another score."
        )
    needs_log_odds = "predict_proba" in probe.asked
    if needs_log_odds and loss != LOSSES["logistic"]:
        raise InputError(f"scoring {name!r} {NO_PROBABILITIES}")
    perfect = round(probe.perfect, 6) + 0.0
    needs_scores = probe.asked != {"predict"}
    ignores_shift = abs(probe.shifted - probe.noisy) < 1e-9 and probe.noisy < probe.perfect
    falls_as_a_root = not task.is_classification and "root" in name
    of_counts = score_of_counts(scorer, task) if probe.quick and not is_one_sided(scorer) else None
    metric = Metric(
        name=name,
        task=task.name,
        noun=name,
        title=name,
        costs=probe.quick or partial(_costs, scorer, task, perfect),
        of_counts=of_counts,
        is_rate=task.is_classification and perfect == 1 and probe.worst >= 0,
        separable=probe.quick is not None and is_mean_over_rows(scorer),
        rough=True,
        ranks_rows=needs_scores and (ignores_shift or name.startswith("roc_auc")),
        needs_scores=needs_scores,
        needs_classes=needs_scores and "predict" in probe.asked,
        needs_log_odds=needs_log_odds,
        steers_penalty=of_counts is not None,
        relative_fall=0.5 if falls_as_a_root else 1.0,
    ).as_score(name, perfect)
    return replace(metric, name=f"1 − {metric.noun}" if perfect == 1 else metric.noun)


def _require_suitable(name: str, function: Any, task: Task, targets: Floats) -> None:
    """scikit-learn computes these without complaint, but no curve of them would mean anything."""
    if function in _IN_PLACE_OF_ROW_COUNTERS:
        raise InputError(
            f"scoring {name!r} changes with the number of rows that are scored, so it has no "
            f'curve. Choose another score, such as "{_IN_PLACE_OF_ROW_COUNTERS[function]}".'
        )
    if ".cluster." in getattr(function, "__module__", "") and not task.is_classification:
        raise InputError(f"scoring {name!r} does not apply to regression.")
    if function is metrics.mean_absolute_percentage_error and not task.given_labels(targets).all():
        raise InputError(f'scoring {name!r} divides by the labels, and some are 0. Use "mae".')


def _probed(name: str, scorer: Any, task: Task, targets: Floats) -> _Probe:
    sample = targets[_probed_rows(task, targets)]
    rng = np.random.default_rng(0)
    if task.is_classification:
        perfect = _SURE_SCORE * sample
        wrong = -perfect
        noisy = sample / 2 + rng.standard_normal(sample.shape)
    else:
        # A deviance takes counts of zero, but only predictions above it.
        perfect = np.where(sample == 0, 1e-12 * np.abs(sample).mean(), sample)
        wrong = perfect[::-1]
        noisy = (perfect + rng.permutation(perfect)) / 2
    shifted = noisy + np.linspace(3, 0, task.outputs)
    model = Predictions(task)
    try:
        values = [
            model.scored_by(scorer, sample, each) for each in (perfect, wrong, noisy, shifted)
        ]
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise InputError(f"scoring {name!r} {_refusal(scorer, task, error)}") from None
    best, worst, of_noisy, of_shifted = values
    quick = quick_costs(scorer, task)
    even = np.full(len(sample), 1 / len(sample))
    # The same function may be asked for other predictions, or have its sign turned.
    if quick and not np.isclose(quick(sample, noisy, even).mean(), best - of_noisy, atol=0):
        quick = None
    return _Probe(best, worst, of_noisy, of_shifted, model.asked, quick)


def _refusal(scorer: Any, task: Task, error: Exception) -> str:
    cause = str(error).strip().rstrip(".")
    if hasattr(scorer, "_score_func"):
        return f"cannot score these labels ({task.name}): {cause}."
    return (
        f"could not be called: {cause}. It must take (estimator, X, y), and use X only to ask the "
        "estimator for predictions. Wrap a function of (y_true, y_pred) in make_scorer."
    )


def _probed_rows(task: Task, targets: Floats) -> Indices:
    rows = np.arange(0, len(targets), max(len(targets) // _PROBED_ROWS, 1))
    if not task.is_classification:
        return rows
    if task.has_several_labels:
        return np.union1d(rows, targets.argmax(axis=0))
    return np.union1d(rows, np.unique(task.codes_of(targets), return_index=True)[1])


def _costs(
    scorer: Any, task: Task, perfect: float, targets: Floats, scores: Floats, weight: Floats
) -> Floats:
    """Every sample bears the whole error. It is NaN on rows that the scorer refuses."""
    try:
        value = Predictions(task).scored_by(scorer, targets, scores)
    except ValueError:
        value = np.nan
    return np.full(len(targets), perfect - value)
