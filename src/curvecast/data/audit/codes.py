"""Numbers that probably stand for a missing value, as −999 does."""

import re
from typing import Any

import numpy as np

from curvecast.arrays import Floats

_SCREENED_ROWS = 256
_MOST_CODES_AN_END = 3
_FEWEST_READINGS = 10
_FEWEST_DISTINCT = 4
_USUAL_CODE = re.compile(r"-?9+[789]|-[789]")
_FAR = 5
"""How many times the range of the readings a code lies beyond them."""


@np.errstate(over="ignore")
def likely_codes(numbers: Floats) -> list[float]:
    """Repeated values far outside the range of the rest, as −999 is."""
    if not _may_hold_codes(numbers):
        return []
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    for first in reversed(range(_MOST_CODES_AN_END + 1)):
        for end in range(len(values) - _MOST_CODES_AN_END, len(values) + 1):
            if end - first < 2 or not _are_readings(counts[first:end]):
                continue
            outside = np.r_[:first, end : len(values)]
            # Two or three values, such as 0 and 1, say little of how far a column may range.
            if end - first < _FEWEST_DISTINCT and not all(map(_is_usual_code, values[outside])):
                continue
            low = values[first]
            high = values[end - 1]
            distances = np.maximum(low - values[outside], values[outside] - high)
            if len(outside) and distances.min() > _FAR * (high - low):
                # A column that is mostly zero is sparse, and not mostly missing.
                is_sparse = (values == 0) & (2 * counts > counts.sum())
                return [float(values[k]) for k in outside if counts[k] > 1 and not is_sparse[k]]
    return []


def _is_usual_code(value: float) -> bool:
    return _USUAL_CODE.fullmatch(f"{value:.15g}") is not None


def _may_hold_codes(numbers: Floats) -> bool:
    """A sample bounds the range of the readings from below, which spares most columns a sort."""
    sample = np.unique(numbers[:: max(len(numbers) // _SCREENED_ROWS, 1)])
    readings = sample[~np.isnan(sample)][_MOST_CODES_AN_END:-_MOST_CODES_AN_END]
    if not len(readings):
        return True
    whole_range = np.fmax.reduce(numbers) - np.fmin.reduce(numbers)
    return bool(whole_range > (_FAR + 1) * (readings[-1] - readings[0]))


def _are_readings(counts: Any) -> bool:
    """Whether enough rows vary for their range to mean something."""
    return bool(counts.sum() >= _FEWEST_READINGS and counts.max() <= 0.75 * counts.sum())
