"""Labels that stand for no label, as −999 does. They must go before the task is guessed."""

from typing import Any

import numpy as np

from curvecast.arrays import Indices, is_among
from curvecast.checks import as_array
from curvecast.data.audit.codes import IF_READINGS, LONG_CODES, named_for, spelt, usual_codes
from curvecast.data.audit.finding import Finding
from curvecast.data.rows import Rows, rows_of


def missing_labels(rows: Rows) -> tuple[tuple[Any, ...], tuple[Finding, ...]]:
    """The values that mean missing, among training and test labels, and what is said of them."""
    parts = [_as_column(y) for y in (rows.y, *(rows.test or ())[1:])]
    if any(each is None for each in parts) or len({each.dtype.kind in "iuf" for each in parts}) > 1:
        return (), ()
    labels = np.concatenate(parts)
    if (named := named_for(rows.missing, rows.label_name)) is not None:
        return tuple(each for each in named if _is_coded(labels, (each,)).any()), ()
    if labels.dtype.kind not in "iuf":
        return (), ()
    codes = tuple(each for each in usual_codes(labels * 1.0) if is_among(each, LONG_CODES))
    if not codes:
        return (), ()
    finding = Finding(
        kind="missing_code",
        text=f"The label is {spelt(codes)}, far outside its range, in "
        f"{_is_coded(labels, codes).sum():,} of the rows, so those count as unlabelled",
        remedy=IF_READINGS,
    )
    return codes, (finding,)


def labelled_only(y: Any, codes: tuple[Any, ...]) -> tuple[Indices, Any]:
    """The positions of the rows that have a label, and those labels."""
    if not codes:
        return np.arange(len(y)), y
    positions = np.flatnonzero(~_is_coded(y, codes))
    return positions, rows_of(y, positions)


def _is_coded(labels: Any, codes: tuple[Any, ...]) -> Any:
    labels = np.ravel(as_array("y", labels))
    return np.logical_or.reduce([labels == code for code in codes])


def _as_column(y: Any) -> Any:
    try:
        labels = as_array("y", y)
    except ValueError:  # The labels' own check names the cause.
        return None
    return labels.ravel() if labels.shape[1:] in ((), (1,)) else None
