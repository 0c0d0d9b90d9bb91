"""A frame's columns, each judged and read, but not yet encoded."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from curvecast.arrays import Floats
from curvecast.data.tables.frames import Name
from curvecast.data.tables.kinds import Kind
from curvecast.data.tables.levels import RowLevels
from curvecast.data.tables.numerals import NumberReader
from curvecast.data.tables.schema import infer_schema
from curvecast.data.tables.vectors import expand_vectors


@dataclass(frozen=True)
class Columns:
    kinds: dict[Name, Kind]
    """Of every column, in the frame's order. A column of lists is one of numbers."""
    numbers: dict[Name, Floats]
    """NaN where missing. The column of lists v has the entries v[0], v[1] and so on."""
    levels: dict[Name, RowLevels]
    entries: dict[Name, Name]
    """For each such entry, the column of lists that it came from."""


def read_columns(
    frame: pd.DataFrame,
    *,
    drop: Sequence[Hashable] = (),
    categorical: Sequence[Hashable] = (),
    missing: Any = None,
) -> Columns:
    """As `TableEncoder` reads them, with the same arguments. The names must be the frame's own."""
    frame, entries, _ = expand_vectors(frame, kept={*drop, *categorical})
    reader = NumberReader(frame, None, missing=missing)
    schema, columns = infer_schema(reader, frame.columns.tolist(), drop, categorical)
    kinds = {entries.get(name, name): kind for name, kind in schema.kinds.items()}
    return Columns(kinds, columns.numbers, columns.levels, entries)
