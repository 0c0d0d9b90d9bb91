"""The table of metrics: all that the package knows of each. Lower is always better."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.learners.losses import LOSSES, Loss
from curvecast.metrics import costs
from curvecast.metrics.costs import Costs
from curvecast.metrics.scores import Score

MetricArgument: TypeAlias = str | Callable[[Floats, Floats], Any]

NO_PROBABILITIES = (
    'needs log-odds or probabilities, which this model does not give. Use loss="logistic", an '
    "estimator with predict_proba, or another measure."
)


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A weighted mean of costs, over samples or over quadrature nodes, shaped as in `costs`."""

    name: str
    task: str
    phrase: str
    """As a sentence says it."""
    title: str
    """As an axis says it."""
    best_constant: str = "A constant"
    """How a sentence names the prediction that gives the baseline."""

    costs: Costs
    many_class_costs: Costs | None = None
    normal_costs: Costs | None = None
    """(targets, means, variance) -> each sample's expected cost under normal scores, if known."""

    is_rate: bool = False
    """Whether it is a share of mistakes, between 0 and 1. Other metrics have no upper bound."""
    is_relative: bool = False
    """Whether the costs are divided by the labels' variance."""
    is_balanced: bool = False
    """Whether each class counts alike, however rare."""
    separable: bool = True
    """Whether a sample's cost is its own affair, whatever the others are."""
    rough: bool = False
    """Whether it may bend or jump anywhere, and depend on more than the residual or the margin."""
    ranks_rows: bool = False
    """Whether it compares one row's score with another's, so that a model's offset is no matter."""
    needs_scores: bool = False
    """Whether a predicted class is not enough for it."""
    needs_log_odds: bool = False
    relative_fall: float = 1.0
    """How far its logarithm falls with more labels, next to that of its task's default metric."""
    score: Score | None = None
    """The user's own measure, if the metric stands for one that is higher for better."""

    def __call__(self, targets: Floats, scores: Floats, weight: Floats | None = None) -> Floats:
        if weight is None:
            weight = np.full(len(targets), 1 / len(targets))
        return (weight * self.costs(targets, scores, weight)).sum(axis=-1)

    def baseline(self, task: Task, targets: Floats, weight: Floats | None = None) -> float:
        """The metric of the best constant score."""
        if weight is None:
            weight = np.full(len(targets), 1 / len(targets))
        constants = task.constant_scores(targets, weight)
        return min(float(self(targets, np.zeros_like(targets) + c, weight)) for c in constants)

    @property
    def of_unit_residual(self) -> float:
        """What one unit of squared error is worth in it."""
        return float(self(np.ones((1, 1)), np.zeros((1, 1))))


_ROWS = (
    Metric(
        name="error",
        task="classification",
        phrase="an error rate",
        title="Test error rate",
        best_constant="Always guessing the majority class",
        costs=costs.wrong_signs,
        many_class_costs=costs.wrong_classes,
        normal_costs=costs.normal_wrong_signs,
        is_rate=True,
    ),
    Metric(
        name="balanced_error",
        task="classification",
        phrase="a balanced error rate",
        title="Balanced test error rate",
        costs=costs.balanced_wrong_signs,
        many_class_costs=costs.balanced_wrong_classes,
        is_rate=True,
        is_balanced=True,
        separable=False,
    ),
    Metric(
        name="auc_error",
        task="classification",
        phrase="a ranking error (1 − AUC)",
        title="Test 1 − AUC",
        costs=costs.misrankings,
        many_class_costs=costs.misrankings_against_rest,
        is_rate=True,
        is_balanced=True,
        separable=False,
        rough=True,
        ranks_rows=True,
        needs_scores=True,
        relative_fall=1.35,
    ),
    Metric(
        name="log_loss",
        task="classification",
        phrase="a log loss",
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
        phrase="a mean squared error",
        title="Test mean squared error",
        costs=costs.squared_residuals,
        normal_costs=costs.normal_squared_residuals,
    ),
    Metric(
        name="mae",
        task="regression",
        phrase="a mean absolute error",
        title="Test mean absolute error",
        costs=costs.absolute_residuals,
        relative_fall=0.6,
    ),
    Metric(
        name="relative_mse",
        task="regression",
        phrase="an unexplained share of variance",
        title="Test error, 1 − R²",
        costs=costs.squared_residuals,
        normal_costs=costs.normal_squared_residuals,
        is_relative=True,
    ),
)
METRICS = {metric.name: metric for metric in _ROWS}
"""A task's first is its default."""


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


def require_lower_is_better(metric: Metric, task: Task, targets: Floats) -> None:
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


def _of_function(function: Callable[[Floats, Floats], Any], task: Task) -> Metric:
    name = getattr(function, "__name__", "metric")
    return Metric(
        name=name,
        task=task.name,
        phrase=f"a {name}",
        title=name,
        costs=partial(costs.costs_of_function, function, task),
        separable=False,
        rough=True,
    )


def _in_units(unit: float, unscaled: Costs, *arrays: Floats) -> Floats:
    return unscaled(*arrays) / unit
