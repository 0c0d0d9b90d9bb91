"""Errors or scores that were measured elsewhere, at a few sizes."""

from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.data.score_columns import columns_of
from curvecast.errors import InputError

FEWEST_SIZES = 3
_MOST_SIZES = 1000
_LARGEST_SIZE = 1e11


class Scores(NamedTuple):
    """An entry for each measurement, so a size may repeat."""

    sizes: Floats
    values: Floats
    names: list[Any]
    """Those of the values' columns, if they had any."""


def as_scores(sizes: Any, values: Any) -> Scores:
    """From two lists; or from a table, and perhaps the name of its column of values."""
    if hasattr(sizes, "columns"):
        if np.ndim(values):
            raise InputError("With a table, values is the name of its column, or is left out.")
        size, names = columns_of(sizes, values)
        sizes, values = sizes[size], sizes[names]
    else:
        names = [values.name] if getattr(values, "name", None) else []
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
        raise InputError(f"sizes must be whole counts of rows, from 1 to {_LARGEST_SIZE:,.0f}.")
    if np.isinf(values).any():
        raise InputError("values must be finite. Leave out the runs that diverged.")
    if not FEWEST_SIZES <= (count := len(np.unique(sizes))) <= _MOST_SIZES:
        raise InputError(
            f"A curve needs values at {FEWEST_SIZES} to {_MOST_SIZES:,} different sizes, but there "
            f"are {count:,}."
        )
    return Scores(sizes, values[is_known], names)


def _numbers(name: str, given: Any) -> Floats:
    try:
        return np.array(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, with as many repeats for each size.") from None
