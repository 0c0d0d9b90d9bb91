"""Labels as users pass them, checked and coded as targets."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Indices, numbered
from curvecast.checks import as_array, as_choice, as_floats, as_numeric, require_finite
from curvecast.data.likeness import likeness, likeness_by_chance
from curvecast.data.task import REGRESSION, Task
from curvecast.errors import InputError, warn
from curvecast.resources import require_memory

_MOST_GUESSED_CLASSES = 100
_MOST_CLASSES = 2000
_FEW_VALUES = 20
_JUDGED_ROWS = 5000


def as_targets(
    y: Any, task_name: str, features: Callable[[Indices], Floats] | None = None
) -> tuple[Task, Floats]:
    """The task, and targets of the shape (rows, outputs).

    `features` gives some columns of any rows, which help to tell class numbers from counts.
    """
    task_name = as_choice("task", task_name, ["auto", "regression", "classification"])
    given = _as_array(y)
    if given.ndim == 2 and given.shape[1] > 1:
        return _as_outputs(given, task_name)
    labels = _as_column(given)
    if len(labels) < 3:
        raise InputError(f"y has {len(labels)} label(s). A learning curve needs at least 3 rows.")
    if task_name == "auto":
        is_categorical = str(getattr(y, "dtype", "")) == "category"
        task_name = "classification" if is_categorical else _guess_task(labels, features)
    if task_name == "classification":
        return _as_classes(labels)
    values = as_floats("y", labels)
    if np.ptp(values) == 0:
        raise InputError(f"y is {values[0]:g} in every row, so there is nothing to learn.")
    return REGRESSION, values[:, None]


def as_real_labels(y: Any, rows: int, matrix_name: str = "X") -> Floats:
    labels = _as_column(_as_array(y))
    require_label_for_each(rows, len(labels), matrix_name)
    return as_floats("y", labels)


def require_label_for_each(rows: int, labels: int, matrix_name: str = "X") -> None:
    if labels != rows:
        raise InputError(f"{matrix_name} has {rows:,} rows, but y has {labels:,} labels.")


def warn_if_indexes_disagree(X: Any, y: Any, name: str = "y") -> None:
    """Rows are paired by position, where pandas would pair these by their index."""
    if not (hasattr(X, "iloc") and hasattr(y, "iloc")) or len(X) != len(y):
        return
    if X.index.nlevels != y.index.nlevels or X.index.equals(y.index):
        return
    # Indexes of different rows, as after reset_index on one side, say nothing of the order.
    if X.index.isin(y.index).all() and y.index.isin(X.index).all():
        warn(
            f"X and {name} have the same index in different orders, but their rows are paired by "
            f"position. To pair them by index, pass {name}.loc[X.index]; to confirm the order, "
            f"pass {name}.to_numpy()."
        )


def _as_classes(labels: NDArray[Any]) -> tuple[Task, Floats]:
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) == 1:
        raise InputError(
            f"y has a single class, {classes.tolist()[0]!r}. Add rows of at least one other."
        )
    if len(classes) > max(len(labels) // 2, 2) or len(classes) > _MOST_CLASSES:
        raise InputError(
            f"y has {len(classes):,} classes in {len(labels):,} rows. The limit is "
            f"{_MOST_CLASSES:,}, and one for every two rows. If the labels are quantities, set "
            'task to "regression".'
        )
    work = f"Fitting {len(classes):,} classes in {len(labels):,} rows"
    require_memory(32.0 * len(classes) * len(labels), work, "Use fewer rows, or merge classes.")
    task = Task.of_classes(tuple(classes.tolist()))
    return task, task.targets_of(codes)


def _as_outputs(y: Any, task_name: str) -> tuple[Task, Floats]:
    """Several quantities, or several labels a row."""
    outputs = as_floats("y", y, ndim=2)
    count = outputs.shape[1]
    if not np.ptp(outputs, axis=0).any():
        raise InputError("y is the same in every row, so there is nothing to learn.")
    are_marks = set(np.unique(outputs)) in ({0, 1}, {-1, 1})
    if task_name == "regression" or (task_name == "auto" and not are_marks):
        return Task(outputs=count), outputs
    if not are_marks:
        raise InputError(
            f"y has {count} columns, which for labels must hold only 0 and 1. For several "
            'quantities, set task to "regression".'
        )
    is_marked = outputs > 0
    if (is_marked.sum(axis=1) == 1).all():
        raise InputError(
            f"y has {count} columns, and a single 1 in each row. Those are classes: pass "
            'y.argmax(axis=1). For several outputs, set task to "regression".'
        )
    if np.minimum(is_marked.sum(axis=0), (~is_marked).sum(axis=0)).max() < 2:
        raise InputError("y has no label that two rows have and two lack. Label more rows.")
    task = Task((0, 1), count)
    return task, task.targets_of(1 * is_marked)


def _as_array(y: Any) -> NDArray[Any]:
    try:
        labels = as_array("y", y)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"y must hold one label for each row: {error}") from None
    # Among text, NumPy would spell a NaN as a class of its own.
    if labels.dtype.kind in "SU" and isinstance(y, list | tuple):
        return np.array(y, dtype=object)
    return labels


def _as_column(labels: NDArray[Any]) -> NDArray[Any]:
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"y must hold one label for each row, but its shape is {labels.shape}.")
    if labels.dtype.kind == "O":
        labels = _from_objects(labels)
    require_finite("y", labels)
    return labels


def _from_objects(objects: NDArray[Any]) -> NDArray[Any]:
    import pandas as pd

    missing = np.flatnonzero(pd.isna(objects))
    if len(missing):
        raise InputError(
            f"y has {len(missing):,} missing (NaN) label(s), the first at position "
            f"{missing[0]}. Remove those rows."
        )
    labels = np.array(objects.tolist())
    return labels.astype(str) if labels.dtype.kind == "O" else labels


def _guess_task(labels: NDArray[Any], features: Callable[[Indices], Floats] | None) -> str:
    values, counts = np.unique(labels, return_counts=True)
    if labels.dtype.kind in "bSU" or len(values) <= 2:
        return "classification"
    values = as_numeric("y", values).astype(float)
    if (values != np.round(values)).any():
        return "regression"
    are_codes = values[0] in (0, 1) and values[-1] < _MOST_GUESSED_CLASSES
    are_consecutive = values[0] in (0, 1) and 2 * len(values) > values[-1]
    if are_consecutive and _FEW_VALUES < len(values) <= min(len(labels) // 2, _MOST_CLASSES):
        are_unordered = _are_unordered(labels, features) if features else None
        # Counts thin out towards their high end, and class numbers do not.
        low_half, high_half = np.array_split(counts, 2)
        are_even = len(values) > 0.9 * values[-1] and 2 * high_half.mean() > low_half.mean()
        are_codes = (are_codes or are_even) if are_unordered is None else are_unordered
    if not are_codes and _MOST_GUESSED_CLASSES < len(values) <= np.ptp(values):
        return "regression"
    guess = "classification" if are_codes else "regression"
    other = "regression" if are_codes else "classification"
    warn(
        f"The labels are {len(values):,} whole numbers, so {guess} was assumed. Set task to "
        f'"{guess}" to confirm that, or to "{other}".' + _likely_cause(labels, are_codes=are_codes)
    )
    return guess


def _are_unordered(labels: NDArray[Any], features: Callable[[Indices], Floats]) -> bool | None:
    """Whether the features jump from each label to the next, as between classes, or move smoothly,
    as along a quantity. None if they show neither.
    """
    rows = np.arange(0, len(labels), -(-len(labels) // _JUDGED_ROWS))
    codes = numbered(labels[rows])
    values = features(rows)
    between = likeness(codes, values)
    noise = likeness_by_chance(codes) / np.sqrt(np.clip(values.shape[1], 1, 4))
    if between < 6 * noise:
        return None
    return likeness(codes, values, erratic=True) > between / 2


def _likely_cause(labels: NDArray[Any], *, are_codes: bool) -> str:
    """Of a wrong guess at the task, with the command's flag for it."""
    values, counts = np.unique(labels, return_counts=True)
    has_gaps = bool((np.diff(values) > 1).any())
    if values[0] == -1 and values[1] in (0, 1) and not (np.diff(values[1:]) > 1).any():
        return " If -1 marks the rows without a label, set those aside (--missing -1)."
    if are_codes and (has_gaps or 5 * counts[-1] < counts.max()):
        return " Their high values are rare, as those of counts are (--task regression)."
    return ""
