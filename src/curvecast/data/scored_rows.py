"""The labels of rows that are only scored on, coded as the training labels are."""

from typing import Any

from curvecast.arrays import Floats
from curvecast.checks import as_array, as_floats
from curvecast.data.task import Task
from curvecast.errors import InputError


def as_test_pair(test: Any) -> tuple[Any, Any]:
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise InputError("test must be a pair, (X, y): the rows to score on, and their labels.")
    return test[0], test[1]


def as_test_targets(y: Any, task: Task) -> Floats:
    labels = as_array("test's y", y)
    if labels.ndim == 1:
        labels = labels[:, None]
    outputs = 1 if task.has_many_classes else task.outputs
    if labels.ndim != 2 or labels.shape[1] != outputs or len(labels) < 2:
        raise InputError(
            f"test's y must be shaped like y, with two rows or more, but its shape is "
            f"{labels.shape}."
        )
    if not task.is_classification:
        return as_floats("test's y", labels, ndim=2)
    if task.has_several_labels:
        return task.targets_of(1 * (as_floats("test's y", labels, ndim=2) > 0))
    classes = set(task.classes)
    given = labels[:, 0].tolist()
    if unknown := [label for label in given if label not in classes]:
        raise InputError(
            f"test's y has {len(unknown):,} label(s) of no class in y, such as {unknown[0]!r}. "
            "Remove those rows, or label some like them for training."
        )
    return task.targets_of(task.codes_of_labels(given))
