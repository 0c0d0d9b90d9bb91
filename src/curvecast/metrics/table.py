"""The metrics that have a name, and a user's own function as one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.learners.learner import Learner
from curvecast.learners.losses import LOSSES, Loss
from curvecast.metrics import confusion, costs
from curvecast.metrics.costs import Costs
from curvecast.metrics.metric import Metric

MetricArgument: TypeAlias = str | Callable[[Floats, Floats], Any]

NO_PROBABILITIES = (
    'needs log-odds or probabilities, which this model does not give. Use loss="logistic", an '
    "estimator with predict_proba, or another measure."
)

_ROWS = (
    Metric(
        name="error",
        task="classification",
        noun="error rate",
        title="Test error rate",
        costs=costs.wrong_signs,
        many_class_costs=costs.wrong_classes,
        normal_costs=costs.normal_wrong_signs,
        is_rate=True,
        in_percent=True,
    ),
    Metric(
        name="balanced_error",
        task="classification",
        noun="balanced error rate",
        title="Balanced test error rate",
        costs=costs.balanced_wrong_signs,
        many_class_costs=costs.balanced_wrong_classes,
        of_counts=confusion.balanced_accuracy,
        is_rate=True,
        in_percent=True,
        is_balanced=True,
        separable=False,
    ),
    Metric(
        name="auc_error",
        task="classification",
        noun="ranking error (1 − AUC)",
        title="Test 1 − AUC",
        costs=costs.misrankings,
        many_class_costs=costs.misrankings_against_rest,
        is_rate=True,
        is_balanced=True,
        separable=False,
        rough=True,
        ranks_rows=True,
        needs_scores=True,
        steers_penalty=False,
        relative_fall=1.35,
    ),
    Metric(
        name="log_loss",
        task="classification",
        noun="log loss",
        title="Test log loss",
        costs=costs.log_losses,
        many_class_costs=costs.softmax_losses,
        needs_scores=True,
        needs_log_odds=True,
        relative_fall=0.85,
    ),
    Metric(
        name="mse",
        task="regression",
        noun="mean squared error",
        title="Test mean squared error",
        costs=costs.squared_residuals,
        normal_costs=costs.normal_squared_residuals,
    ),
    Metric(
        name="mae",
        task="regression",
        noun="mean absolute error",
        title="Test mean absolute error",
        costs=costs.absolute_residuals,
        relative_fall=0.6,
    ),
    Metric(
        name="relative_mse",
        task="regression",
        noun="unexplained share of variance",
        title="Test error, 1 − R²",
        costs=costs.squared_residuals,
        normal_costs=costs.normal_squared_residuals,
        is_relative=True,
        in_percent=True,
    ),
)
METRICS = {metric.name: metric for metric in _ROWS}
"""A task's first is its default."""
_LABEL_ERROR = replace(
    METRICS["error"], name="label_error", noun="error rate per label", title="Wrong labels"
)
"""What "error" means with several labels a row."""


def as_metric(metric: MetricArgument, task: Task, loss: Loss, label_variance: float) -> Metric:
    """Its `costs` are those for this task."""
    if callable(metric):
        return _of_function(metric, task)
    fitting = [name for name, each in METRICS.items() if each.task == task.name]
    name = as_choice("metric", metric, ["auto", *METRICS])
    chosen = METRICS[fitting[0] if name == "auto" else name]
    if chosen.task != task.name:
        raise InputError(
            f"The metric {name} does not apply to {task.name}. Choose from: {', '.join(fitting)}."
        )
    if chosen.needs_log_odds and loss != LOSSES["logistic"]:
        raise InputError(f"The metric {name} {NO_PROBABILITIES}")
    if task.has_several_labels:
        chosen = _LABEL_ERROR if chosen.name == "error" else chosen
        each = partial(costs.mean_over_labels, chosen.costs)
        return replace(chosen, costs=each, normal_costs=None, of_counts=None)
    if task.has_many_classes:
        assert chosen.many_class_costs
        return replace(chosen, costs=chosen.many_class_costs, normal_costs=None)
    if chosen.is_relative:
        return replace(
            chosen,
            costs=partial(_in_units, label_variance, chosen.costs),
            normal_costs=chosen.normal_costs
            and partial(_in_units, label_variance, chosen.normal_costs),
        )
    return chosen


def require_lower_is_better(metric: Metric, targets: Floats) -> None:
    """A user's function may be a score, whose curve would be read upside down."""
    with np.errstate(all="ignore"):
        is_score = metric(targets, targets) > metric(
            targets, np.roll(targets, len(targets) // 2, 0)
        )
    if is_score:
        raise InputError(
            f"metric {metric.name} is higher for perfect predictions than for shuffled ones, but a "
            'metric is an error. Pass a score as scoring, as in scoring="r2".'
        )


def metric_named(name: str) -> Metric:
    """A finished result's metric. Of a user's function, only the words are left."""
    if name == _LABEL_ERROR.name:
        return _LABEL_ERROR
    return METRICS.get(name) or Metric(name=name, task="", noun=name, title=name, costs=costs.lost)


def held_out_loss(learner: Learner, task: Task) -> Metric:
    """The learner's own loss, as a metric. For the logistic loss it is the log loss."""
    if learner.loss.quadratic and not task.is_classification:
        return METRICS["mse"]  # The same, and quicker.
    own_costs = partial(_weighted_losses, learner, task)
    return Metric(name="loss", task=task.name, noun="loss", title="Test loss", costs=own_costs)


def _weighted_losses(
    learner: Learner, task: Task, targets: Floats, scores: Floats, weight: Floats
) -> Floats:
    if task.has_many_classes and not learner.loss.quadratic:
        losses = costs.softmax_losses(targets, scores, weight)
    else:
        losses = learner.loss.value(targets, scores).mean(axis=-1)
    class_weights = learner.row_weights(task, targets, None)
    return losses if class_weights is None else losses * class_weights


def _of_function(function: Callable[[Floats, Floats], Any], task: Task) -> Metric:
    name = getattr(function, "__name__", "metric")
    return Metric(
        name=name,
        task=task.name,
        noun=name,
        title=name,
        costs=partial(costs.costs_of_function, function, task),
        separable=False,
        rough=True,
    )


def _in_units(unit: float, unscaled: Costs, *arrays: Floats) -> Floats:
    return unscaled(*arrays) / unit
