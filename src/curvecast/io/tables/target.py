"""A table's column as labels."""

from dataclasses import replace

import numpy as np

from curvecast.data.tables.errors import CellError, describe_cell
from curvecast.data.tables.kinds import Kind, kind_of_levels
from curvecast.data.tables.levels import RowLevels, usual_spellings
from curvecast.data.tables.names import counted
from curvecast.data.tables.numerals import NumberReader
from curvecast.errors import InputError
from curvecast.io.labelled import LabelColumn
from curvecast.io.missing import warn_of_codes
from curvecast.io.tables.remarks import notes_on_markers
from curvecast.io.tables.table import Table

_MOST_MIXED_CLASSES = 30
_FEWEST_A_CLASS = 3


def read_target(table: Table, reader: NumberReader, name: str) -> LabelColumn:
    with table.placing_errors():
        labels = _numbers_or_classes(table, reader, name)
    count = len(labels.values)
    if count < min(3, len(table.frame) / 2):
        values = f"only {counted(count, 'value')}" if count else "no values"
        raise InputError(
            f"{table.source}: the target {name!r} has {values}. Name another with --target."
        )
    if labels.values.dtype.kind == "f":
        warn_of_codes({name: labels.values})
        return labels
    return replace(labels, notes=(*labels.notes, *notes_on_markers(reader, [name])))


def _numbers_or_classes(table: Table, reader: NumberReader, name: str) -> LabelColumn:
    if name in table.categorical:
        return _classes(table, reader, name)
    try:
        numbers = reader.read_unless_text(name)
    except CellError:
        if not _are_mixed_classes(reader.read_levels(name)):
            raise
        note = f"Took the numbers and words in {name!r} as classes."
        return replace(_classes(table, reader, name), notes=(note,))
    if numbers is None:
        return _classes(table, reader, name)
    present = ~np.isnan(numbers)
    return LabelColumn(name, numbers[present], present)


def _classes(table: Table, reader: NumberReader, name: str) -> LabelColumn:
    column = table.frame[name]
    levels = reader.read_levels(name)
    present = levels != ""
    if (kind := kind_of_levels(levels[present])) in (Kind.DATE, Kind.IDENTIFIER):
        first = int(present.argmax())
        raise table.error_at(
            column.index[first],
            f"{describe_cell(column, first)} is no number or class: the column holds {kind.value}",
            "Name the column to predict with --target.",
        )
    if kind is Kind.CONSTANT and len(table.names) > 1 and present.all():
        raise InputError(
            f"{table.source}: the target {name!r} has a single class, {levels[0]!r}. Add rows "
            "of another, or name another column with --target."
        )
    spelling = usual_spellings(column)
    return LabelColumn(name, np.array([spelling[level] for level in levels[present]]), present)


def _are_mixed_classes(levels: RowLevels) -> bool:
    """Labels such as 1, 2 and other are classes. A lone word among numbers is a slip."""
    classes, counts = np.unique(levels[levels != ""], return_counts=True)
    are_codes = all(each.isdigit() or each[0].isalpha() for each in classes)
    return are_codes and len(classes) <= _MOST_MIXED_CLASSES and counts.min() >= _FEWEST_A_CLASS
