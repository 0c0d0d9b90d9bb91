"""A table's column as labels."""

import numpy as np
import pandas as pd

from curvecast.data.tables.errors import CellError, describe_cell
from curvecast.data.tables.frames import Column
from curvecast.data.tables.kinds import Kind, kind_of_levels, kind_of_numbers, names_identifier
from curvecast.data.tables.levels import RowLevels, usual_spellings
from curvecast.data.tables.names import counted
from curvecast.data.tables.notes import notes_on_words
from curvecast.data.tables.numerals import ColumnReader
from curvecast.errors import InputError, warn
from curvecast.io.contents import Labels
from curvecast.io.tables.table import Table

_MOST_MIXED_CLASSES = 30
_FEWEST_A_CLASS = 3


def read_target(table: Table, name: str) -> Labels:
    """Numbers in their own units, or classes in their usual spelling."""
    is_declared = name in table.categorical
    table = table.with_all_rows_of(name)
    column = table.frame[name]
    with table.reading() as reader:
        try:
            is_text = is_declared or column.dtype.kind == "M"
            numbers = None if is_text else reader.numbers_unless_text(column)
        except CellError:
            if not _are_mixed_classes(reader.levels(column)):
                raise
            table.source.note(f"Took the numbers and words in {name!r} as classes.")
            numbers = None
    if numbers is None:
        labels = _classes(table, reader, column)
    else:
        labels = Labels(table.source, name, numbers, ~np.isnan(numbers))
    if (count := len(labels.y)) < min(3, table.rows / 2):
        values = f"only {counted(count, 'value')}" if count else "no values"
        raise InputError(
            f"{table.source}: the target {name!r} has {values}. Name another with --target."
        )
    return labels


def warn_if_identifiers(labels: Labels) -> None:
    """For a target that was taken only because it is the last column."""
    if labels.values.dtype.kind != "f" or not names_identifier(labels.name):
        return
    index = pd.Index(np.flatnonzero(labels.present))
    kind = kind_of_numbers(labels.name, labels.y, index, is_only_feature=False)
    if not kind.is_feature:
        warn(
            f"The last column, {labels.name!r}, is the target, but seems to hold {kind.value}. "
            "Name the column to predict with --target."
        )


def _classes(table: Table, reader: ColumnReader, column: Column) -> Labels:
    levels = reader.levels(column)
    present = levels != ""
    if (kind := kind_of_levels(levels[present])) in (Kind.DATE, Kind.IDENTIFIER):
        first = int(present.argmax())
        raise table.error_at(
            first,
            f"{describe_cell(column, first)} is no number or class: the column holds {kind.value}",
            "Name the column to predict with --target.",
        )
    if kind is Kind.CONSTANT and len(table.names) > 1 and present.all():
        raise InputError(
            f"{table.source}: the target {column.name!r} has a single class, {levels[0]!r}. Add "
            "rows of another, or name another column with --target."
        )
    for note in notes_on_words([column], reader.markers):
        table.source.note(note)
    spelling = usual_spellings(column) | {"": ""}
    classes = np.array([spelling[level] for level in levels])
    return Labels(table.source, str(column.name), classes, present)


def _are_mixed_classes(levels: RowLevels) -> bool:
    """Labels such as 1, 2 and other are classes. A lone word among numbers is a slip."""
    classes, counts = np.unique(levels[levels != ""], return_counts=True)
    are_codes = all(each.isdigit() or each[0].isalpha() for each in classes)
    return are_codes and len(classes) <= _MOST_MIXED_CLASSES and counts.min() >= _FEWEST_A_CLASS
