"""Which column of a table of scores holds what, by its name."""

import re
from typing import Any

import numpy as np

from curvecast.errors import InputError
from curvecast.words import joined

_COUNTED = "(samples?|rows|labels|examples|images|size|sizes|train|training|data|dataset|set)"
_A_SIZE = re.compile(rf"(n|num|number of|n?{_COUNTED})( {_COUNTED})*( abs)?")
_NO_SIZE = re.compile(r"\b(epochs?|steps?|iter\w*|percent\w*|pct|frac\w*|share)\b")
_RUN = "(seed|run|fold|repeat|trial)"
_A_REPEAT = re.compile(rf"(.*?) ?{_RUN} ?\d+")
_AN_ASIDE = re.compile(
    rf"\b(train\w*|std\w*|sd|se|sem|time|seconds|n test|unnamed)\b|^({_RUN}( id)?|index)$"
)
"""It may differ between the repeats at one size, and is not what was asked about."""
_AN_ERROR = re.compile(r"\b(err|error|loss|mse|rmse|mae|wer|cer|brier)\b")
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
_MOST_COLUMNS = 12
_MOST_SIZES = 100
_LEAST_LARGEST_SIZE = 50
"""These three bound a table that is taken for one of scores without being said to be."""


def scoring_in(name: Any) -> str | None:
    """What a column's name says that it holds. None for an error, and for an unknown name."""
    words = _words(name)
    known = (own for pattern, own in _SCORES.items() if re.search(rf"\b({pattern})\b", words))
    return None if _AN_ERROR.search(words) else next(known, None)


def is_per_cent(name: Any) -> bool:
    return bool(re.search(r"%|\b(pct|percent)\b", f"{name} {_words(name)}"))


def columns_of(table: Any, value_name: Any) -> tuple[Any, list[Any]]:
    """The name of the sizes, and those of the values, of which several are repeats."""
    size = _size_column(table, value_name)
    rest = [name for name in table.columns if name != size]
    values = _value_columns(rest) if value_name is None else [_named(value_name, rest)]
    for name in (size, *values):
        if table[name].dtype.kind not in "iuf":
            raise InputError(f"The column '{name}' must hold plain numbers, or else nothing.")
    for name in rest:
        is_measured = name in values or _is_result(name) or _AN_ASIDE.search(_words(name))
        if not is_measured and table.groupby(size)[name].nunique().max() > 1:
            raise InputError(
                f"The column '{name}' differs between rows of one size, so the table holds several "
                "curves. Keep the rows of one or, if they are repeats, name that column run."
            )
    return size, values


def size_column_of_curve(features: Any, target: Any, labels: Any) -> Any:
    """Its name, if these are the points of a learning curve, and not labelled rows."""
    if features.shape[1] >= _MOST_COLUMNS or np.ndim(labels) != 1:
        return None
    names = [*features.columns, target]
    sizes = [name for name in names if _A_SIZE.fullmatch(_words(name))]
    rest = [name for name in names if name not in sizes]
    is_known = all(_is_result(name) or _AN_ASIDE.search(_words(name)) for name in rest)
    if len(sizes) != 1 or not is_known or not any(map(_is_result, rest)):
        return None
    counts = np.asarray(labels if sizes[0] == target else features[sizes[0]])
    if counts.dtype.kind not in "iuf" or not np.all((counts >= 1) & (counts % 1 == 0)):
        return None
    is_few = len(np.unique(counts)) <= _MOST_SIZES
    return sizes[0] if is_few and counts.max() >= _LEAST_LARGEST_SIZE else None


def _size_column(table: Any, value_name: Any) -> Any:
    others = [name for name in table.columns if name != value_name]
    sizes = [name for name in others if _A_SIZE.fullmatch(_words(name))]
    if table.shape[1] == 2 and not sizes:
        unknown = (name for name in others if not _is_result(name))
        sizes = [name for name in unknown if not _NO_SIZE.search(_words(name))][:1]
    if len(sizes) != 1:
        raise InputError("The table needs one column of counts of training rows, with the name n.")
    return sizes[0]


def _value_columns(names: list[Any]) -> list[Any]:
    if not names:
        raise InputError("The table has sizes, but no column of scores or errors. Add one.")
    plain = [name for name in names if not _AN_ASIDE.search(_words(name))]
    results = [name for name in plain if _is_result(name)] or plain
    kinds = {found[1] if (found := _A_REPEAT.fullmatch(_words(name))) else name for name in results}
    if len(kinds) == 1:
        return results
    raise InputError(
        f"Which column holds the values: {joined((f'{name!r}' for name in results or names), 'or')}"
        "? Name it with --target (in Python, as values). Name repeats run1, run2 and so on."
    )


def _named(wanted: Any, names: list[Any]) -> Any:
    for name in (wanted, *names):
        if name in names and _words(name) == _words(wanted):
            return name
    raise InputError(f"There is no column {wanted!r} of values.")


def _is_result(name: Any) -> bool:
    words = _words(name)
    return bool(scoring_in(name) or _AN_ERROR.search(words) or _A_REPEAT.fullmatch(words))


def _words(name: Any) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
