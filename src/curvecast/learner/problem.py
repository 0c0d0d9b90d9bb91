"""A question about real rows: the options of every public function on them, checked once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_count
from curvecast.data.dataset import Dataset
from curvecast.data.labels import as_targets
from curvecast.data.task import Task
from curvecast.learner.learner import Learner, learner_for
from curvecast.learner.losses import Loss
from curvecast.learner.metrics import Metric, MetricArgument, as_metric
from curvecast.numerics.device import Device, as_device


class RowOptions(TypedDict, total=False):
    """`forecast` documents them."""

    task: str
    loss: str | Loss
    intercept: bool
    metric: MetricArgument
    unlabelled: Any
    kernel: str | None
    method: str
    seed: int
    device: str | None


ROW_DEFAULTS = RowOptions(
    task="auto",
    loss="auto",
    intercept=True,
    metric="auto",
    unlabelled=None,
    kernel=None,
    method="auto",
    seed=0,
    device=None,
)


@dataclass(frozen=True)
class Problem:
    data: Dataset
    learner: Learner
    metric: Metric
    method: str
    seed: int
    device: Device

    @property
    def task(self) -> Task:
        return self.data.task

    @property
    def is_ridge(self) -> bool:
        """Whether both the loss and the metric are the squared error."""
        if self.task.is_classification:
            return False
        return self.learner.loss.quadratic and self.metric.normal_costs is not None

    @cached_property
    def weight(self) -> Floats:
        """What each row's loss is multiplied by in training."""
        return np.ones(len(self.data))

    @cached_property
    def baseline(self) -> float:
        return self.metric.baseline(self.task, self.data.targets)


def as_problem(X: Any, y: Any, options: RowOptions) -> Problem:
    return problems_for(y, options)(X, options["unlabelled"])


def problems_for(y: Any, options: RowOptions) -> Callable[[Any, Any], Problem]:
    """Check all but the features now. The function returned takes those, and unlabelled rows."""
    task, targets = as_targets(y, options["task"])
    learner = learner_for(task, loss=options["loss"], intercept=options["intercept"])
    metric = as_metric(options["metric"], task, learner.loss, float(targets.var(axis=0).mean()))
    seed = as_count("seed", options["seed"], minimum=0)
    device = as_device(options["device"])

    def with_features(X: Any, unlabelled: Any) -> Problem:
        data = Dataset.of(X, targets, task, kernel=options["kernel"], unlabelled=unlabelled)
        return Problem(data, learner, metric, options["method"], seed, device)

    return with_features
