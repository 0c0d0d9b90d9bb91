"""What is trained."""

from dataclasses import dataclass

from curvecast.checks import as_flag
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.learner.losses import LOSSES, Loss, as_loss
from curvecast.learner.penalties import Penalty


@dataclass(frozen=True)
class Learner:
    """It minimises Σ loss + (lam/2)|w|² + penalty. `lam` is no field: it may vary with the size."""

    loss: Loss
    intercept: bool
    penalty: Penalty | None = None


def learner_for(task: Task, *, loss: str | Loss, intercept: bool) -> Learner:
    """For real rows, where the labels are given and the loss must suit them."""
    if isinstance(loss, str) and loss.lower() == "auto":
        loss = "logistic" if task.has_two_classes else "square"
    loss = as_loss(loss)
    if task.outputs > 1 and not loss.quadratic:
        kind = "classes" if task.is_classification else "outputs"
        remedy = "Leave loss out"
        if task.is_classification:
            remedy += " (that is RidgeClassifier), or group the classes into two"
        raise InputError(
            f"y has {task.outputs} {kind}, which only the square loss covers, not the "
            f"{loss.name} loss. {remedy}."
        )
    if not task.is_classification and not loss.takes_real_labels:
        fitting = ", ".join(name for name, each in LOSSES.items() if each.takes_real_labels)
        raise InputError(
            f"The {loss.name} loss needs two classes, but the task is regression. "
            f"Choose from: {fitting}."
        )
    return Learner(loss, as_flag("intercept", intercept))
