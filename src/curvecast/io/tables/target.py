"""A table's columns as labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from curvecast.arrays import Floats
from curvecast.data.tables.errors import CellError, describe_cell
from curvecast.data.tables.frames import Column, as_text, distinct_cells
from curvecast.data.tables.kinds import Kind, kind_of_levels
from curvecast.data.tables.levels import RowLevels, usual_spellings
from curvecast.data.tables.names import counted, listed
from curvecast.data.tables.notes import notes_on_words
from curvecast.data.tables.numerals import ColumnReader
from curvecast.errors import InputError
from curvecast.io.contents import Labels
from curvecast.io.limits import require_table
from curvecast.io.tables.table import Table
from curvecast.io.tables.tags import JOINING_MARKS, Tags, joining_mark, split, tags_of

_MOST_MIXED_CLASSES = 30
_FEWEST_A_CLASS = 3
_TRUTH = (
    dict.fromkeys(["1", "yes", "y", "true", "accept"], 1.0)
    | dict.fromkeys(["0", "no", "n", "false", "reject"], 0.0)
    | {"": np.nan}
)


class TextTargetError(InputError):
    """The target holds free text or identifiers."""


def read_target(table: Table, wanted: Sequence[str], training: Labels | None = None) -> Labels:
    """Numbers in their own units, classes in their usual spelling, or several labels a row.

    `training` are the labels that those of a test file must be read like.
    """
    flag = "--target" if training is None else f"--test {table.source}: the target"
    names = table.columns_of(wanted, flag)
    if len(names) > 1:
        labels = _of_columns(table, names, wanted)
    else:
        labels = _of_column(table, names[0], training)
    _require_enough(table, labels, names, is_test=training is not None)
    return labels


def _require_enough(table: Table, labels: Labels, names: list[str], *, is_test: bool) -> None:
    values = labels.values[labels.present]
    if len(values) < min(3, table.rows / 2):
        fault = f"only {counted(len(values), 'value')}" if len(values) else "no values"
        remedy = "Label more rows" + (f" in all of {listed(names)}" if len(names) > 1 else "")
    elif not is_test and len(table.names) > 1 and values.ndim == 1 and (values == values[0]).all():
        fault = f"a single class, {as_text(values[0].item())!r}"
        remedy = "Add rows of another"
    else:
        return
    raise InputError(
        f"{table.source}: the target {labels.name!r} has {fault}. {remedy}, or name another column "
        f"with --target.\nUnlabelled rows: {table.rows - len(values):,} of {table.rows:,}. A label "
        "of −1 often marks a hidden one, as in a published test set."
    )


def _of_columns(table: Table, names: list[str], wanted: Sequence[str]) -> Labels:
    matrix = np.column_stack([_numbers_or_truths(table, name) for name in names])
    gaps = np.isnan(matrix)
    if (matrix[~gaps] == 1).all():  # Only what applies is marked.
        matrix[gaps & ~gaps.all(axis=1, keepdims=True)] = 0
    if len(wanted) > 1:
        return Labels.of_matrix(table.source, ", ".join(names), matrix, names)
    name = wanted[0].strip()
    fields = [each[len(name) + 1 :] if each not in table.entries else each for each in names]
    return Labels.of_matrix(table.source, name, matrix, fields)


def _numbers_or_truths(table: Table, name: str) -> Floats:
    table = table.with_all_rows_of(name)
    with table.reading() as reader:
        levels = reader.levels(table.frame[name])
        if set(levels) <= _TRUTH.keys():
            return np.array([_TRUTH[level] for level in levels])
        numbers = reader.numbers_unless_text(table.frame[name])
    if numbers is None:
        raise InputError(
            f"{table.source}: {name!r} holds words, but each of several targets must hold numbers, "
            "0 and 1, or yes and no. Name it alone with --target."
        )
    return numbers


def _of_column(table: Table, name: str, training: Labels | None) -> Labels:
    is_declared = name in table.categorical
    table = table.with_all_rows_of(name)
    if table.frame[name].dtype.kind == "O" and not is_declared and _has_marks(table.frame[name]):
        mark = _joining_mark(table, name) if training is None else training.mark
        tags = _tags(table, name, mark)
        if mark or any(len(each) > 1 for each in tags):
            return replace(_of_tags(table, name, tags), mark=mark)
        single = [each[0] if each else "" for each in tags]
        table = replace(table, frame=table.frame.assign(**{name: single}))
    column = table.frame[name]
    with table.reading() as reader:
        try:
            are_classes = training is not None and training.holds_classes
            is_text = is_declared or are_classes or column.dtype.kind == "M"
            numbers = None if is_text else reader.numbers_unless_text(column)
        except CellError:
            if not _are_mixed_classes(reader.levels(column)):
                raise
            table.source.note(f"Took the numbers and words in {name!r} as classes.")
            numbers = None
    if numbers is None:
        return _classes(table, reader, column, is_test=training is not None)
    return Labels(table.source, name, numbers, ~np.isnan(numbers))


def _has_marks(column: Column) -> bool:
    """Most columns have none, and need no closer look."""
    return not set("[{" + JOINING_MARKS).isdisjoint("".join(map(str, column.unique())))


def _joining_mark(table: Table, name: str) -> str:
    column = table.frame[name]
    with table.reading() as reader:
        cells = Counter(column[reader.levels(column) != ""].map(str))
        if any(tags_of(cell) != (cell,) for cell in cells) or not (mark := joining_mark(cells)):
            return ""
        try:  # 3,5 is a number, unless other cells are such as 3,5,6.
            are_tags = reader.numbers_unless_text(column) is None
        except CellError:
            are_tags = all(tag.isdigit() for cell in cells for tag in split(cell, mark))
    if are_tags:
        table.source.note(f"Took {name!r} as labels joined by {mark!r} (see --categorical).")
    return mark if are_tags else ""


def _tags(table: Table, name: str, mark: str) -> list[Tags]:
    """Those of each row."""
    codes, cells = distinct_cells(table.frame[name])
    with table.reading() as reader:
        is_gap = reader.levels(table.frame[name]) == ""
    distinct = []
    for code, cell in enumerate(map(as_text, cells)):
        if (tags := split(cell, mark) if mark else tags_of(cell)) is None:
            raise table.error_at(
                table.frame.index[(codes == code).argmax()],
                f"the target {name!r} holds spans, boxes or other records",
                "curvecast needs labels of whole items. Name a column of those with --target.",
            )
        distinct.append(tags)
    return [() if gap and mark else distinct[code] for code, gap in zip(codes, is_gap, strict=True)]


def _of_tags(table: Table, name: str, tags: list[Tags]) -> Labels:
    if 2 * sum(len(set(each)) < len(each) for each in tags) > sum(map(bool, tags)):
        raise InputError(
            f"{table.source}: most lists in the target {name!r} repeat a label, as those of tokens "
            "do.\ncurvecast needs labels of whole items. Name a column of those with --target."
        )
    column = pd.Series(tags, name=name).explode().dropna()
    with table.reading() as reader:
        levels = reader.levels(column)
    spelling = usual_spellings(column)
    names, places = np.unique([spelling[level] for level in levels if level], return_inverse=True)
    require_table(table.source, len(tags), len(names))
    matrix = np.zeros((len(tags), len(names)))
    matrix[column.index[levels != ""], places] = 1
    matrix[~matrix.any(axis=1)] = np.nan
    return Labels.of_matrix(table.source, name, matrix, names.tolist())


def _classes(table: Table, reader: ColumnReader, column: Column, *, is_test: bool) -> Labels:
    levels = reader.levels(column)
    present = levels != ""
    kind = kind_of_levels(levels[present])
    if present.any() and not is_test and kind not in (Kind.CATEGORY, Kind.CONSTANT):
        first = int(present.argmax())
        error = table.error_at(
            first,
            f"{describe_cell(column, first)} is no number or class: the column holds "
            f"{'dates' if kind is Kind.DATE else 'identifiers or free text'}",
            "Name the column to predict with --target.",
        )
        raise error if kind is Kind.DATE else TextTargetError(str(error))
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
