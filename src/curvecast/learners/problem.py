"""A question about real rows: the options of every public function on them, checked once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_choice, as_count, as_penalties
from curvecast.data.annotations import as_groups, as_sample_weight
from curvecast.data.dataset import Dataset, TestRows
from curvecast.data.labels import as_targets, warn_if_indexes_disagree
from curvecast.data.scored_rows import as_test_pair, as_test_targets
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.learners.estimators import as_estimator, is_estimator, task_of, weight_argument
from curvecast.learners.learner import Learner, as_class_weight, learner_for
from curvecast.learners.losses import LOSSES, Loss
from curvecast.metrics.metric import Metric, MetricArgument, as_metric, require_lower_is_better
from curvecast.numerics.device import Device, as_device


class RowOptions(TypedDict, total=False):
    """`forecast` documents them."""

    task: str
    loss: str | Loss
    intercept: bool
    l1: float
    class_weight: Any
    sample_weight: Any
    estimator: Any
    groups: Any
    test: Any
    metric: MetricArgument
    scoring: Any
    unlabelled: Any
    kernel: str | None
    method: str
    seed: int
    n_jobs: int | None
    device: str | None


ROW_DEFAULTS = RowOptions(
    task="auto",
    loss="auto",
    intercept=True,
    l1=0.0,
    class_weight=None,
    sample_weight=None,
    estimator=None,
    groups=None,
    test=None,
    metric="auto",
    scoring=None,
    unlabelled=None,
    kernel=None,
    method="auto",
    seed=0,
    n_jobs=None,
    device=None,
)

_EXCLUSIVE = (
    ("scoring", "metric", "each says how the model is judged"),
    ("estimator", "loss", "the estimator has its own"),
    ("estimator", "intercept", "the estimator has its own"),
    ("estimator", "l1", "the estimator has its own penalty"),
    ("estimator", "kernel", "the estimator gets X as it is given"),
    ("estimator", "unlabelled", "only a linear model's forecast learns from such rows"),
    ("kernel", "l1", "a kernel has no columns to select"),
    ("kernel", "unlabelled", "the kernel is that of the rows of X"),
)


@dataclass(frozen=True)
class Problem:
    data: Dataset
    learner: Learner
    metric: Metric
    method: str
    seed: int
    device: Device
    n_jobs: int | None = None

    @property
    def task(self) -> Task:
        return self.data.task

    @property
    def is_softmax(self) -> bool:
        learner = self.learner
        return self.task.has_many_classes and not (learner.loss.quadratic or self.has_estimator)

    @property
    def has_estimator(self) -> bool:
        return self.learner.estimator is not None

    @property
    def is_weighted(self) -> bool:
        return self.data.sample_weight is not None or self.learner.class_weight is not None

    @property
    def beyond_equations(self) -> str:
        """The name of what only real fits can serve. It is empty if the equations cover it all."""
        causes = {
            "an estimator": self.has_estimator,
            "softmax": self.is_softmax,
            "groups": self.data.groups is not None,
            "l1": self.learner.penalty is not None,
        }
        return " and ".join(name for name, applies in causes.items() if applies)

    @property
    def is_ridge(self) -> bool:
        """Whether the loss and the metric are both the squared error, and all rows are alike."""
        if self.task.is_classification or self.beyond_equations:
            return False
        if self.is_weighted or self.data.test is not None:
            return False
        return self.learner.loss.quadratic and self.metric.normal_costs is not None

    def penalties(self, lam: ArrayLike | str, count: int) -> Floats | None:
        """One for each of `count` sizes, or None for the best."""
        penalties = as_penalties(lam, count)
        if penalties is not None and self.has_estimator:
            raise InputError(
                "estimator cannot be combined with lam: the estimator has its own penalty. "
                "Leave one out."
            )
        if penalties is not None and self.is_softmax and not (penalties.all() or self.learner.l1):
            raise InputError("With lam=0 softmax has no unique minimum. Use a small positive lam.")
        return penalties

    @cached_property
    def weight(self) -> Floats:
        """What each row's loss is multiplied by in training. Test rows follow, with 1."""
        data = self.data
        weight = np.ones(len(data.all_targets))
        if self.is_weighted:
            weight[: len(data)] = self.learner.row_weights(
                self.task, data.targets, data.sample_weight
            )
        return weight

    @cached_property
    def mean_weight(self) -> float:
        return float(self.weight[: len(self.data)].mean())

    @cached_property
    def baseline(self) -> float:
        return self.metric.baseline(self.task, self.data.scored_targets)


def as_problem(X: Any, y: Any, options: RowOptions) -> Problem:
    _refuse_model_as_rows(X)
    test_X = None if options["test"] is None else as_test_pair(options["test"])[0]
    return problems_for(y, options)(X, options["unlabelled"], test_X)


def problems_for(y: Any, options: RowOptions) -> Callable[[Any, Any, Any], Problem]:
    """Check all but the features now. The function returned takes X, unlabelled and test rows."""
    _refuse_combinations(options)
    method = as_choice("method", options["method"], ["auto", "spectral", "rowwise", "resampled"])
    seed = as_count("seed", options["seed"], minimum=0)
    estimator = None if options["estimator"] is None else as_estimator(options["estimator"], seed)
    labelled = _labelled(y, options, estimator)
    learner = _learner(labelled, options, estimator)
    metric = _metric(labelled, options, learner)
    device = as_device(options["device"])
    n_jobs = as_job_count(options["n_jobs"])

    def with_features(X: Any, unlabelled: Any, test_X: Any) -> Problem:
        _refuse_model_as_rows(X)
        warn_if_indexes_disagree(X, y)
        warn_if_indexes_disagree(X, options["groups"], "groups")
        warn_if_indexes_disagree(X, options["sample_weight"], "sample_weight")
        if options["test"] is not None:
            warn_if_indexes_disagree(test_X, options["test"][1], "test[1]")
        if estimator is None:
            kernel = options["kernel"]
            data = labelled.with_features(X, test_X, kernel=kernel, unlabelled=unlabelled)
        else:
            data = labelled.with_given(X, test_X)
        return Problem(data, learner, metric, method, seed, device, n_jobs)

    return with_features


def as_job_count(n_jobs: Any) -> int | None:
    if n_jobs is None:
        return None
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(
            f"n_jobs must be a number of processes, or -1 for all cores, but it is {n_jobs!r}."
        )
    return int(n_jobs)


def _refuse_model_as_rows(X: Any) -> None:
    if is_estimator(X):
        raise InputError(
            "The rows come first, and a model is named: forecast(X, y, sizes, estimator=model)."
        )


def _refuse_combinations(options: RowOptions) -> None:
    def is_given(name: str) -> bool:
        value: Any = options.get(name)
        default: Any = ROW_DEFAULTS.get(name)
        return value is not None if default is None else not np.array_equal(value, default)

    for first, second, reason in _EXCLUSIVE:
        if is_given(first) and is_given(second):
            raise InputError(f"{first} cannot be combined with {second}: {reason}. Leave one out.")


def _labelled(y: Any, options: RowOptions, estimator: Any) -> Dataset:
    task_name = task_of(estimator, options["task"])
    try:
        task, targets = as_targets(y, task_name)
    except InputError as error:
        if task_name == options["task"]:
            raise
        raise InputError(f"The estimator is one for {task_name}. {error}") from None
    test = None
    if options["test"] is not None:
        test = TestRows(None, as_test_targets(as_test_pair(options["test"])[1], task), np.empty(0))
    return Dataset(
        task=task,
        targets=targets,
        sample_weight=as_sample_weight(options["sample_weight"], len(targets)),
        groups=as_groups(options["groups"], len(targets)),
        test=test,
    )


def _learner(data: Dataset, options: RowOptions, estimator: Any) -> Learner:
    if estimator is None:
        return learner_for(
            data.task,
            loss=options["loss"],
            intercept=options["intercept"],
            l1=options["l1"],
            class_weight=options["class_weight"],
        )
    class_weight = as_class_weight(options["class_weight"], data.task)
    if class_weight is not None or data.sample_weight is not None:
        weight_argument(estimator)
    loss = LOSSES["logistic" if hasattr(estimator, "predict_proba") else "square"]
    return Learner(loss, True, class_weight=class_weight, estimator=estimator)


def _metric(data: Dataset, options: RowOptions, learner: Learner) -> Metric:
    targets = data.scored_targets
    if options["scoring"] is not None:
        from curvecast.metrics.scoring import as_scored_metric

        metric = as_scored_metric(options["scoring"], data.task, learner.loss, targets)
    else:
        variance = float(targets.var(axis=0).mean())
        metric = as_metric(options["metric"], data.task, learner.loss, variance)
        if callable(options["metric"]):
            require_lower_is_better(metric, data.task, targets)
    methods = ("predict_proba", "decision_function")
    gives_scores = learner.estimator is None or any(hasattr(learner.estimator, m) for m in methods)
    if metric.needs_scores and not gives_scores:
        raise InputError(f"{metric.name} needs scores, but {learner.name} only predicts classes.")
    if data.test is not None and np.isnan(metric.baseline(data.task, targets)):
        raise InputError(f"{metric.name} is not defined on test's labels. Do they lack a class?")
    return metric
