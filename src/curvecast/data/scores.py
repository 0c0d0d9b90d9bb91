"""Errors or scores that were measured elsewhere, at a few sizes."""

import re
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.data.rows import Rows
from curvecast.errors import InputError
from curvecast.words import joined

FEWEST_SIZES = 3
_MOST_SIZES = 1000
_LARGEST_SIZE = 1e11
_MOST_COLUMNS = 8
"""Of a table that is taken for one of scores without being said to be."""

_COUNTED = "(samples?|rows|labels|examples|images|size|sizes|train|training|data|dataset|set)"
_A_SIZE = re.compile(rf"(n|num|number of|n?{_COUNTED})( {_COUNTED})*( abs)?")
_A_MODEL = re.compile(r"(model|method|learner|estimator|architecture|dataset)( name)?")
_NO_RESULT = re.compile(
    r"\b(train\w*|std|sd|se|sem|time|seconds|epochs?)\b|^(seed|run|fold|repeat|trial)$"
)
_SCORES = {
    r"balanced acc(uracy)?": "balanced_accuracy",
    r"acc(uracy)?|top ?1": "accuracy",
    r"(roc )?auc|auroc": "roc_auc",
    r"f1": "f1",
    r"r2|r²": "r2",
    r"precision": "precision",
    r"recall": "recall",
    r"score|map|iou|miou|dice|bleu|rouge": "score",
}
_AN_ERROR = re.compile(r"\b(err|error|loss|mse|rmse|mae|wer|cer)\b")


class Scores(NamedTuple):
    """An entry for each measurement, so a size may repeat."""

    sizes: Floats
    values: Floats
    name: str = ""
    """That of the values' column."""


def scoring_in(name: Any) -> str | None:
    """What a column's name says that it holds. None for an error, and for an unknown name."""
    words = _words(name)
    known = (own for pattern, own in _SCORES.items() if re.search(rf"\b({pattern})\b", words))
    return None if _AN_ERROR.search(words) else next(known, None)


def as_scores(sizes: Any, values: Any) -> Scores:
    """From two lists; or from a table, and perhaps the name of its column of values."""
    if isinstance(sizes, Rows) or (hasattr(sizes, "columns") and np.ndim(values) == 0):
        sizes, values = _columns_of(_whole_table(sizes), values)
    name = getattr(values, "name", None) or next(iter(getattr(values, "columns", [""])))
    sizes, values = _numbers("sizes", sizes), _numbers("values", values)
    if sizes.ndim != 1 or values.ndim not in (1, 2) or len(values) != len(sizes):
        raise InputError(
            "values must have one number for each of the sizes, or a row of repeats for each. "
            f"Their shapes are {values.shape} and {sizes.shape}."
        )
    values = values.reshape(len(sizes), -1) if len(sizes) else values[:, None]
    is_known = ~np.isnan(values)
    sizes = np.broadcast_to(sizes[:, None], values.shape)[is_known]
    if not np.all((sizes >= 1) & (sizes <= _LARGEST_SIZE) & (sizes == np.round(sizes))):
        raise InputError(
            f"sizes must be counts of rows, from 1 to {_LARGEST_SIZE:,.0f}, and not shares."
        )
    if np.isinf(values).any():
        raise InputError("values must be finite. Leave out the runs that diverged.")
    if not FEWEST_SIZES <= (count := len(np.unique(sizes))) <= _MOST_SIZES:
        raise InputError(
            f"A curve needs values at {FEWEST_SIZES} to {_MOST_SIZES:,} different sizes, but there "
            f"are {count:,}."
        )
    return Scores(sizes, values[is_known], str(name))


def size_column_of_curve(columns: list[Any], target: Any) -> Any:
    """Its name, if a table with these names holds a learning curve, and not labelled rows."""

    def is_result(name: Any) -> bool:
        return bool(scoring_in(name) or _AN_ERROR.search(_words(name)))

    if len(columns) > _MOST_COLUMNS or not is_result(target):
        return None
    sizes = [name for name in columns if _A_SIZE.fullmatch(_words(name))]
    others = [_words(name) for name in columns if name not in sizes]
    are_of_runs = (
        is_result(each) or _NO_RESULT.search(each) or _A_MODEL.match(each) for each in others
    )
    return sizes[0] if sizes and all(are_of_runs) else None


def _whole_table(table: Any) -> Any:
    if not isinstance(table, Rows):
        return table
    if not hasattr(table.X, "columns") or table.origin is None or np.ndim(table.y) != 1:
        raise InputError("The scores must be a table, with a column of sizes and one of values.")
    return table.X.assign(**{table.origin.target: np.asarray(table.y)})


def _columns_of(table: Any, value_name: Any) -> tuple[Any, Any]:
    """The sizes, and the values. Columns whose names differ only in a number are repeats."""
    for name in table.columns:
        if _A_MODEL.fullmatch(_words(name)) and table[name].nunique() > 1:
            raise InputError(f"The column '{name}' names several curves. Keep the rows of one.")
    if value_name is not None and value_name not in table.columns:
        raise InputError(f"There is no column {value_name!r} of values.")
    numeric = [name for name in table.columns if table[name].dtype.kind in "iuf"]
    sizes = [name for name in numeric if _A_SIZE.fullmatch(_words(name)) and name != value_name]
    if len(numeric) == 2 and not sizes:
        sizes = [name for name in numeric if name != value_name][:1]
    if len(sizes) != 1:
        raise InputError(
            "The table needs one column of training sizes, with the name n, and one of numbers "
            "that were measured at them."
        )
    if value_name is not None:
        return table[sizes[0]], table[value_name]
    rest = [name for name in numeric if name != sizes[0]]
    results = [name for name in rest if not _NO_RESULT.search(_words(name))] or rest
    if len({re.sub(r"(?<!top)[ _]?\d+$", "", str(name)) for name in results}) != 1:
        names = joined((f"'{name}'" for name in results), "or") or "none"
        raise InputError(
            f"Which column holds the values: {names}? Name it with --target (in Python, as values)."
        )
    return table[sizes[0]], table[results]


def _numbers(name: str, given: Any) -> Floats:
    try:
        return np.array(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, with as many repeats for each size.") from None


def _words(name: Any) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
