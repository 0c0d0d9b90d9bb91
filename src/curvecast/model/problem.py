"""A data set, with a loss and a metric: what `forecast` and `measure` share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from curvecast.checks import as_flag
from curvecast.errors import InputError
from curvecast.model.dataset import Dataset, as_dataset
from curvecast.model.losses import LOSSES, Loss, as_loss
from curvecast.model.metrics import Metric, MetricArgument, as_metric, baseline
from curvecast.numerics.device import Device, as_device


@dataclass(frozen=True)
class Problem:
    data: Dataset
    loss: Loss
    metric: Metric
    intercept: bool
    device: Device

    @property
    def is_ridge(self) -> bool:
        """Whether both the loss and the metric are the squared error."""
        return self.loss.quadratic and not self.data.classes and bool(self.metric.normal_costs)

    @property
    def baseline(self) -> float:
        data, weight = self.data, np.full(len(self.data), 1 / len(self.data))
        return baseline(
            self.metric, data.labels, data.targets, weight, two_classes=len(data.classes) == 2
        )


def as_problem(
    X: Any,
    y: Any,
    *,
    task: str,
    loss: str | Loss,
    metric: MetricArgument,
    intercept: bool,
    kernel: str | None,
    device: str | None,
    lazy: bool = False,
) -> Problem:
    data = as_dataset(X, y, task=task, kernel=kernel, lazy=lazy)
    if isinstance(loss, str) and loss.lower() == "auto":
        loss = "logistic" if len(data.classes) == 2 else "square"
    loss = as_loss(loss)
    if data.targets.ndim > 1 and not loss.quadratic:
        kind = "classes" if data.classes else "outputs"
        raise InputError(
            f"y has {data.targets.shape[1]} {kind}, which only the square loss covers, not the "
            f"{loss.name} loss. Leave loss out"
            + (
                " (that is RidgeClassifier), or group the classes into two."
                if data.classes
                else "."
            )
        )
    if data.task == "regression" and not loss.takes_real_labels:
        fitting = ", ".join(name for name, each in LOSSES.items() if each.takes_real_labels)
        raise InputError(
            f"The {loss.name} loss needs two classes, but the task is regression. "
            f"Choose from: {fitting}."
        )
    variance = float(data.labels.var(axis=0).mean())
    return Problem(
        data,
        loss,
        as_metric(metric, data.task, loss, variance),
        as_flag("intercept", intercept),
        as_device(device),
    )
