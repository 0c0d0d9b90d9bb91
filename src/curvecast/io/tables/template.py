"""Test rows, unlabelled rows and the parts of a large folder, read as the training rows were."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from curvecast.arrays import Floats, Mask
from curvecast.data.tables.columns import read_columns
from curvecast.data.tables.errors import CellError
from curvecast.data.tables.frames import Column
from curvecast.data.tables.kinds import Kind
from curvecast.data.tables.names import counted, fold
from curvecast.data.tables.numerals import ColumnReader, Notation
from curvecast.errors import InputError
from curvecast.io.tables.image_paths import with_image_paths
from curvecast.io.tables.inputs import Inputs, as_parsed
from curvecast.io.tables.table import Table


class Template:
    """The training table's names, features and notation. It keeps none of the rows."""

    def __init__(self, table: Table, inputs: Inputs, labelled: Mask) -> None:
        self._header = table.names
        self._names: list[str] = inputs.frame.columns.tolist()
        self._mark = table.mark
        self._decimal = table.decimal
        self._notations = inputs.notations
        self._kinds = read_columns(inputs.frame[labelled], **inputs.reading).kinds
        self._entries = {key: name for key, name in table.entries.items() if key in self._kinds}

    def with_header(self, other: Table) -> Table:
        """A table without one has the training table's columns, with or without the target."""
        if other.has_header:
            return other
        whole = (self._header, self._names)
        unmarked = ([name for name in each if name != self._mark] for each in whole)
        for names in (*unmarked, *whole):
            if len(names) == len(other.names):
                return replace(other, frame=other.frame.set_axis(names, axis=1))
        raise InputError(
            f"{other.source} has no header and {counted(len(other.names), 'column')}, but the "
            f"labelled file has {len(self._header)}. Give both the same columns."
        )

    def parse(self, other: Table) -> pd.DataFrame:
        """The training columns that it has, under their names. It must have all the features."""
        other = with_image_paths(self._with_all_entries(other))
        own = {fold(name): name for name in other.names} | {name: name for name in other.names}
        found = {}
        for name in self._names:
            if match := own.get(name) or own.get(fold(name)):
                found[name] = match
            elif self._kinds[name].is_feature:
                try:
                    found[name] = other.find(name, f"{other.source}: the feature")
                except InputError as error:
                    raise InputError(f"{error}\nIf new rows will lack it, --drop it.") from None
        frame = other.frame[list(found.values())].set_axis(list(found), axis=1)
        other = replace(other, frame=frame, decimal=other.decimal or self._decimal)
        columns = {name: frame[name] for name in found}
        with other.reading(self._notations) as reader:
            for name, column in columns.items():
                if self._kinds[name] is Kind.NUMBER:
                    columns[name] = as_parsed(column, _numbers(reader, column))
        return pd.DataFrame(columns)

    def _with_all_entries(self, other: Table) -> Table:
        """Lists must have the training table's length. Where all are missing, they showed none."""
        widths = Counter(self._entries.values())
        own_widths = Counter(other.entries.values())
        frame = other.frame
        used = {name for entry, name in self._entries.items() if self._kinds[entry].is_feature}
        for name in used:
            if name in frame and frame[name].isin(["", "[]"]).all():
                gaps = [entry for entry, origin in self._entries.items() if origin == name]
                frame = frame.reindex(columns=[*frame.columns, *gaps])
            elif name in frame or own_widths[name] not in (0, widths[name]):
                first, last = map(other.place, frame.index[[0, -1]])
                raise InputError(
                    f"{other.source}, {first} to {last}: not every list in {name!r} has "
                    f"{widths[name]:,} numbers. Give them one length, or --drop the column."
                )
        return replace(other, frame=frame)


def _numbers(reader: ColumnReader, column: Column) -> Floats:
    """Under the training table's decimal mark, unless the column's own cells rule that out."""
    try:
        return reader.numbers(column)
    except CellError:
        known = reader.notations.get(column.name, Notation())
        reader.notations[column.name] = known._replace(mark=None)
        return reader.numbers(column)
