"""What stands for a missing value in a column: the usual markers, or those that a user names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.data.tables.cells import MISSING, read_numeral
from curvecast.data.tables.frames import Name, as_text
from curvecast.data.tables.names import fold

_SCREENED_ROWS = 256
_MOST_CODES_AN_END = 3
_FEWEST_READINGS = 10
_FEWEST_DISTINCT = 4
_FAR = 5
"""How many times the range of the readings a code lies beyond them."""


class Markers(NamedTuple):
    words: frozenset[str] = MISSING
    """Folded. Among numbers, the usual markers count as well, since they can be nothing else."""
    numbers: tuple[float, ...] = ()

    @classmethod
    def of(cls, values: Any) -> "Markers":
        """An empty cell, and these values alone. None means the usual markers."""
        if values is None:
            return cls()
        if isinstance(values, str) or not isinstance(values, Iterable):
            values = [values]
        words = {fold(as_text(value)) for value in values}
        numerals = [read_numeral(word) for word in words]
        numbers = [next(iter(found.values())) for found, unit in numerals if found and not unit]
        return cls(frozenset({"", *words, *map(as_text, numbers)}), tuple(numbers))

    def blanked(self, numbers: Floats) -> Floats:
        if not self.numbers:
            return numbers
        # A file in single precision has rounded a code such as -99.9.
        codes = np.array(self.numbers)
        with np.errstate(over="ignore"):
            rounded = codes[codes != codes.round()].astype(np.float32)
        return np.where(np.isin(numbers, [*codes, *rounded]), np.nan, numbers)


def markers_by_column(missing: Any, names: Sequence[Name]) -> dict[Name, Markers]:
    """`missing` holds the values for all columns, or maps some columns to theirs."""
    if isinstance(missing, Mapping):
        return {name: Markers.of(missing.get(name)) for name in names}
    return dict.fromkeys(names, Markers.of(missing))


@np.errstate(over="ignore")
def likely_codes(numbers: Floats) -> list[float]:
    """Repeated values far outside the range of the rest, as −999 is."""
    if not _may_hold_codes(numbers):
        return []
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    for first in reversed(range(_MOST_CODES_AN_END + 1)):
        for end in range(len(values) - _MOST_CODES_AN_END, len(values) + 1):
            if end - first < _FEWEST_DISTINCT or not _are_readings(counts[first:end]):
                continue
            outside = np.r_[:first, end : len(values)]
            low = values[first]
            high = values[end - 1]
            distances = np.maximum(low - values[outside], values[outside] - high)
            if len(outside) and distances.min() > _FAR * (high - low):
                # A column that is mostly zero is sparse, and not mostly missing.
                is_sparse = (values == 0) & (2 * counts > counts.sum())
                return [float(values[k]) for k in outside if counts[k] > 1 and not is_sparse[k]]
    return []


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
