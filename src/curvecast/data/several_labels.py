"""Several labels a row, from a list for each row to a column of 0 and 1 for each label."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.errors import InputError

_MOST_LABELS = 500


def as_columns(y: Any, like: Any = None) -> Any:
    """Lists of tags become a frame, with the columns of any training labels. All else stays."""
    if sparse.issparse(y):
        return y.toarray()
    names = getattr(like, "columns", None)
    if not _holds_tags(y, is_expected=names is not None):
        is_alike = names is not None and set(getattr(y, "columns", ())) == set(names)
        return y[names] if is_alike else y
    import pandas as pd

    if not all(map(_is_list, y)):
        raise InputError("y has a list of labels in some rows, so it needs one in every row.")
    tags = sorted({tag for row in y for tag in row}, key=str)
    if len(tags) > _MOST_LABELS:
        raise InputError(f"y has {len(tags):,} labels, and the limit is {_MOST_LABELS}.")
    if names is not None and (unknown := set(tags) - set(names)):
        raise InputError(f"test's y has a label that y lacks: {min(map(repr, unknown))}.")
    records = [dict.fromkeys(row, 1) for row in y]
    marks = pd.DataFrame(records, columns=tags if names is None else names).fillna(0).astype(int)
    return marks.set_axis(y.index) if hasattr(y, "iloc") else marks


def _holds_tags(y: Any, *, is_expected: bool) -> bool:
    """Lists of numbers that are all of one length are columns, and lists of one are classes."""
    is_column = isinstance(y, Sequence) or (getattr(y, "ndim", 0) == 1 and str(y.dtype) == "object")
    if not is_column or isinstance(y, str):
        return False
    lists = [row for row in y if _is_list(row)]
    lengths = set(map(len, lists))
    if lengths in (set(), {1}):
        return bool(lengths) and is_expected
    first = lists[0]
    return len(lengths) > 1 or isinstance(first, Set) or any(isinstance(tag, str) for tag in first)


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple | Set) or (isinstance(cell, np.ndarray) and cell.ndim == 1)
