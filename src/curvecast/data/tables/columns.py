"""A frame's columns, each judged and read, but not yet encoded."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from curvecast.arrays import Floats
from curvecast.data.tables.frames import Column, Name
from curvecast.data.tables.items import Items, read_items
from curvecast.data.tables.kinds import (
    Kind,
    holds_digit_codes,
    is_stored_index,
    kind_of_numbers,
    kind_of_words,
)
from curvecast.data.tables.levels import RowLevels
from curvecast.data.tables.missing import with_entries
from curvecast.data.tables.numerals import ColumnReader, Notation
from curvecast.data.tables.vectors import expand_vectors


@dataclass(frozen=True)
class Columns:
    kinds: dict[Name, Kind]
    """Of every column, in the frame's order. A column of lists is one of numbers."""
    numbers: dict[Name, Floats]
    """NaN where missing. The column of lists v has the entries v[0], v[1] and so on."""
    levels: dict[Name, RowLevels]
    items: dict[Name, Items]
    """Of the columns of texts and of images."""
    entries: dict[Name, Name]
    """For each such entry, the column of lists that it came from."""
    notations: dict[Name, Notation] = field(default_factory=dict)
    """Of the numbers that were written as text."""
    faults: dict[Name, str] = field(default_factory=dict)
    """For each column of lists that makes no matrix, the reason."""


def read_columns(
    frame: pd.DataFrame,
    *,
    drop: Sequence[Hashable] = (),
    categorical: Sequence[Hashable] = (),
    mapped: Mapping[Hashable, Any] | None = None,
    missing: Any = None,
    decimal: str | None = None,
) -> Columns:
    """As `TableEncoder` reads them, with the same arguments. The names must be the frame's own."""
    dropped = set(drop)
    declared = set(categorical)
    frame, entries, faults = expand_vectors(frame, kept=dropped | declared | set(mapped or ()))
    reader = ColumnReader(frame, decimal, with_entries(missing, entries))
    is_only_feature = len(set(frame.columns) - dropped) == 1
    found = Columns({}, {}, {}, {}, entries, reader.notations, faults)
    for name, column in frame.items():
        values: Any = None
        if name in dropped:
            kind = Kind.DROPPED
        elif mapped and name in mapped:
            kind = getattr(mapped[name], "kind", Kind.TEXT)
        elif name in entries:
            kind, values = Kind.NUMBER, reader.numbers(column)
        elif name in declared or isinstance(column.dtype, pd.CategoricalDtype):
            kind, values = Kind.CATEGORY, reader.levels(column)
        elif is_stored_index(str(name)):
            kind = Kind.ROW_NUMBER
        elif column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
            kind = Kind.DATE
        elif (values := read_quantities(reader, column)) is not None:
            kind = kind_of_numbers(str(name), values, frame.index, is_only_feature=is_only_feature)
        else:
            values = reader.levels(column)
            kind = kind_of_words(values, read_items(column), is_only_feature=is_only_feature)
        found.kinds[entries.get(name, name)] = kind
        if kind is Kind.NUMBER:
            found.numbers[name] = values
        elif kind is Kind.CATEGORY:
            found.levels[name] = values
        elif kind.is_feature:
            found.items[name] = read_items(column)
    return found


def read_quantities(reader: ColumnReader, column: Column) -> Floats | None:
    """A column's numbers, or None if it holds words, or codes that are written in digits."""
    if column.dtype.kind in "OU" and holds_digit_codes(column):
        return None
    return reader.numbers_unless_text(column)
