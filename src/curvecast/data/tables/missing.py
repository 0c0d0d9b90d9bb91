"""What stands for a missing value in a column: the usual markers, or those that a user names."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats, is_among
from curvecast.data.tables.cells import INFINITE, MISSING, read_numeral
from curvecast.data.tables.frames import Name, as_text
from curvecast.data.tables.names import each_of, fold


class Markers(NamedTuple):
    words: frozenset[str] = MISSING
    """Folded. Among numbers, the usual markers count as well, since they can be nothing else."""
    numbers: tuple[float, ...] = ()

    @classmethod
    def of(cls, values: Any) -> "Markers":
        """An empty cell, and these values alone. None means the usual markers."""
        if values is None:
            return cls()
        words = {fold(as_text(value)) for value in each_of(values)}
        numerals = [read_numeral(word) for word in words]
        numbers = [next(iter(found.values())) for found, unit in numerals if found and not unit]
        numbers += [float(word) for word in words & INFINITE]
        return cls(frozenset({"", *words, *map(as_text, numbers)}), tuple(numbers))

    def blanked(self, numbers: Floats) -> Floats:
        if not self.numbers:
            return numbers
        return np.where(is_among(numbers, np.array(self.numbers)), np.nan, numbers)


def markers_by_column(missing: Any, names: Sequence[Name]) -> dict[Name, Markers]:
    """`missing` holds the values for all columns, or maps some columns to theirs."""
    if isinstance(missing, Mapping):
        return {name: Markers.of(missing.get(name)) for name in names}
    return dict.fromkeys(names, Markers.of(missing))


def with_entries(missing: Any, entries: Mapping[Name, Name]) -> Any:
    """`missing`, where what it says of a column of lists holds for each of its `entries`."""
    if not isinstance(missing, Mapping):
        return missing
    return {**missing, **{entry: missing.get(name) for entry, name in entries.items()}}
