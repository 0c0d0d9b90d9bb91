"""What is trained."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_flag, as_number
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.learners.estimators import final_step
from curvecast.learners.losses import LOSSES, Loss, as_loss
from curvecast.learners.penalties import Lasso, Penalty, as_penalty

ClassWeight: TypeAlias = Literal["balanced"] | tuple[float, ...] | None


@dataclass(frozen=True)
class Learner:
    """It minimises Σ loss + (lam/2)|w|² + penalty. `lam` is no field: it may vary with the size."""

    loss: Loss
    intercept: bool
    penalty: Penalty | None = None
    class_weight: ClassWeight = None
    """Numbers are in the order of the task's classes."""
    estimator: Any = None
    """A user's own model. `loss` then only says whether its scores are log-odds."""

    @property
    def name(self) -> str:
        if self.estimator is None:
            return self.loss.name
        return type(final_step(self.estimator)).__name__

    @property
    def gives_scores(self) -> bool:
        """Whether it says more than the class that it predicts."""
        methods = ("predict_proba", "decision_function")
        return self.estimator is None or any(hasattr(self.estimator, each) for each in methods)

    @property
    def l1(self) -> float:
        return self.penalty.strength if isinstance(self.penalty, Lasso) else 0.0

    def row_weights(
        self, task: Task, targets: Floats, sample_weight: Floats | None
    ) -> Floats | None:
        """What the loss of each row of a training set is multiplied by, unless that is 1."""
        if self.class_weight is None:
            return sample_weight
        weight = np.ones(len(targets)) if sample_weight is None else sample_weight
        codes = task.codes_of(targets)
        if self.class_weight != "balanced":
            return weight * np.array(self.class_weight)[codes]
        totals = np.bincount(codes, weight)
        fair_total = totals.sum() / max(np.count_nonzero(totals), 1)
        return weight * fair_total / np.where(totals > 0, totals, 1)[codes]


def learner_for(
    task: Task, *, loss: str | Loss, intercept: bool, l1: float, class_weight: Any
) -> Learner:
    """For real rows, where the labels are given and the loss must suit them."""
    if isinstance(loss, str) and loss.lower() == "auto":
        loss = "logistic" if task.is_classification else "square"
    loss = as_loss(loss)
    is_softmax = task.has_many_classes and loss == LOSSES["logistic"]
    if task.has_many_classes and not (loss.quadratic or is_softmax):
        raise InputError(
            f"y has {task.outputs} classes, which only the square loss and the logistic loss "
            f"(softmax) cover, not the {loss.name} loss. Choose one of those, or pass an estimator."
        )
    if task.outputs > 1 and not task.is_classification and not loss.quadratic:
        raise InputError(
            f"y has {task.outputs} outputs, which only the square loss covers, not the "
            f"{loss.name} loss. Leave loss out."
        )
    if not task.is_classification and not loss.takes_real_labels:
        fitting = ", ".join(name for name, each in LOSSES.items() if each.takes_real_labels)
        raise InputError(
            f"The {loss.name} loss needs two classes, but the task is regression. "
            f"Choose from: {fitting}."
        )
    return Learner(
        loss,
        as_flag("intercept", intercept),
        as_penalty(l1, None),
        as_class_weight(class_weight, task),
    )


def as_class_weight(class_weight: Any, task: Task) -> ClassWeight:
    if class_weight is None:
        return None
    if not task.is_classification:
        raise InputError("class_weight needs classes, but the task is regression.")
    if task.has_several_labels:
        raise InputError(
            "class_weight needs one class a row. With several labels, a score such as f1_macro "
            "tunes the threshold instead."
        )
    if isinstance(class_weight, str) and class_weight.strip().lower() == "balanced":
        return "balanced"
    if not isinstance(class_weight, Mapping):
        raise InputError(
            f'class_weight must be "balanced" or a weight for each class, as in {{0: 1, 1: 5}}, '
            f"but it is {class_weight!r}."
        )
    if unknown := [label for label in class_weight if label not in task.classes]:
        raise InputError(f"class_weight names {unknown[0]!r}, which is no class of y.")
    weights = tuple(
        as_number(f"class_weight[{label!r}]", class_weight.get(label, 1.0))
        for label in task.classes
    )
    if not any(weights):
        raise InputError("class_weight is zero throughout, so nothing would be trained on.")
    return weights
