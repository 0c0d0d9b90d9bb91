"""Which labelled rows were drawn at random. Rows that a model chose are no fair test of it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from curvecast.arrays import Mask
from curvecast.checks import as_array
from curvecast.errors import InputError

MARK = "at_random"
"""The name of the column that a batch adds."""
_YES = ("1", "1.0", "true", "yes", "y", "random")
_NO = ("0", "0.0", "false", "no", "n", "chosen")
_BLANK = ("", "nan", "none", "<na>")


def find_mark(names: Iterable[Any]) -> Any:
    """The name of the column of marks, as it is spelt there, or None."""
    spelt = (name for name in names if str(name).strip().lower().replace(" ", "_") == MARK)
    return next(spelt, None)


def as_at_random(marks: Any, rows: int) -> Mask | None:
    """None if all rows are random. Beside marks of 0, a row without one came before any choice."""
    if marks is None:
        return None
    values = as_array("at_random", marks)
    if values.shape != (rows,):
        raise InputError(
            f"at_random must be True or False for each of the {rows:,} labelled rows, but its "
            f"shape is {values.shape}."
        )
    words = np.strings.lower(np.strings.strip(values.astype(str)))
    is_yes, is_no, is_blank = (np.isin(words, each) for each in (_YES, _NO, _BLANK))
    if not (is_known := is_yes | is_no | is_blank).all():
        raise InputError(
            "at_random must be 1 for a row that was drawn at random, and 0 for one that was "
            f"chosen, but it is {str(values[is_known.argmin()])!r} at position {is_known.argmin()}."
        )
    if not is_no.any() and is_yes.any():
        is_no = is_blank  # Only what applies is marked.
    return ~is_no if is_no.any() else None
