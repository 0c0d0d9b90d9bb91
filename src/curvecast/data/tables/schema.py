"""What each column of a frame is taken for, and the values of those that are features."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.arrays import Floats
from curvecast.data.tables.frames import Name
from curvecast.data.tables.kinds import (
    Kind,
    holds_digit_codes,
    is_stored_index,
    kind_of_levels,
    kind_of_numbers,
)
from curvecast.data.tables.levels import RowLevels, differs_by_case
from curvecast.data.tables.names import listed
from curvecast.data.tables.numerals import Notation, NumberReader


class FeatureColumns(NamedTuple):
    """Read, but not yet encoded. Each has the shape (rows,)."""

    numbers: dict[Name, Floats]
    levels: dict[Name, RowLevels]

    def followed_by(self, more: "FeatureColumns") -> "FeatureColumns":
        return FeatureColumns(
            {name: np.hstack([own, more.numbers[name]]) for name, own in self.numbers.items()},
            {name: np.hstack([own, more.levels[name]]) for name, own in self.levels.items()},
        )


@dataclass(frozen=True)
class Schema:
    kinds: dict[Name, Kind]
    """Of every column, in the frame's order."""
    notations: dict[Name, Notation]
    """Of every column of numbers."""
    dropped: Sequence[Name]
    """In the order that they were asked for."""
    merged: Sequence[Name]
    """The columns with levels that differ only in letter case."""

    @property
    def features(self) -> list[Name]:
        return [*self.names_of(Kind.NUMBER), *self.names_of(Kind.CATEGORY)]

    def names_of(self, kind: Kind) -> list[Name]:
        return [name for name, own in self.kinds.items() if own is kind]

    def read(self, reader: NumberReader) -> FeatureColumns:
        """The same features, of another frame."""
        return FeatureColumns(
            {name: reader.read(name) for name in self.names_of(Kind.NUMBER)},
            {name: reader.read_levels(name) for name in self.names_of(Kind.CATEGORY)},
        )

    def notes_on_left_out(self) -> list[str]:
        notes = [f"Left out on request: {listed(self.dropped)}."] if self.dropped else []
        for kind in dict.fromkeys(self.kinds.values()):
            if not kind.is_feature and kind is not Kind.DROPPED:
                notes.append(f"Left out as {kind.value}: {listed(self.names_of(kind))}.")
        return notes


def notes_on_merged(names: Sequence[Name]) -> list[str]:
    return [f"Merged levels that differ only in letter case, in {listed(names)}."] if names else []


def infer_schema(
    reader: NumberReader,
    names: Sequence[Name],
    drop: Sequence[Name],
    categorical: Collection[Name],
    known: Mapping[Name, Kind] | None = None,
) -> tuple[Schema, FeatureColumns]:
    """Of the `names` in the reader's frame. Judging a column reads it, so its values come too.

    `known` holds the kinds of columns that are no features, whatever they look like.
    """
    kinds = dict.fromkeys(names, Kind.DROPPED)
    dtypes = reader.frame.dtypes.to_dict()
    unwanted = set(drop)
    declared = set(categorical)
    kept = [name for name in names if name not in unwanted]
    columns = FeatureColumns({}, {})
    for name in kept:
        if name in declared or isinstance(dtypes[name], pd.CategoricalDtype):
            kinds[name] = Kind.CATEGORY
            columns.levels[name] = reader.read_levels(name)
        elif known and name in known:
            kinds[name] = known[name]
        elif is_stored_index(str(name)):
            kinds[name] = Kind.ROW_NUMBER
        elif dtypes[name].kind == "M" or isinstance(dtypes[name], pd.PeriodDtype):
            kinds[name] = Kind.DATE
        elif (numbers := _quantities(reader, name, dtypes[name])) is not None:
            kinds[name] = kind_of_numbers(str(name), numbers, is_only_feature=len(kept) == 1)
            if kinds[name] is Kind.NUMBER:
                columns.numbers[name] = numbers
        else:
            levels = reader.read_levels(name)
            kinds[name] = kind_of_levels(levels)
            if kinds[name] is Kind.CATEGORY:
                columns.levels[name] = levels

    notations = {name: reader.notations.get(name, Notation()) for name in columns.numbers}
    constant = [name for name in kept if kinds[name] is Kind.CONSTANT]
    merged = [name for name in (*columns.levels, *constant) if differs_by_case(reader.frame[name])]
    return Schema(kinds, notations, drop, merged), columns


def _quantities(reader: NumberReader, name: Name, dtype: Any) -> Floats | None:
    """None if the column holds words, or codes that are written in digits."""
    if dtype.kind in "OU" and holds_digit_codes(reader.frame[name]):
        return None
    return reader.read_unless_text(name)
