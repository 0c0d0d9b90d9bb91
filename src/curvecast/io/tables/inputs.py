"""A table's columns beside the target, with their numbers parsed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.arrays import Floats, Mask
from curvecast.data.tables.columns import read_quantities
from curvecast.data.tables.errors import CellError
from curvecast.data.tables.frames import LARGEST_EXACT_INTEGER, Column, Name
from curvecast.data.tables.kinds import Kind, kind_of_levels
from curvecast.data.tables.numerals import ColumnReader, Notation
from curvecast.errors import warn
from curvecast.io.missing import missing_by_column
from curvecast.io.tables.image_paths import with_image_paths
from curvecast.io.tables.table import Table


class Inputs(NamedTuple):
    frame: pd.DataFrame
    """All rows, with and without a label."""
    reading: dict[str, Any]
    """`drop`, `categorical` and `missing`, as `Rows` and `read_columns` take them."""
    notations: dict[Name, Notation]


def parse_inputs(table: Table, target: list[str], drop: Sequence[str], labelled: Mask) -> Inputs:
    """All rows show what a column holds, also those that are not `labelled`."""
    table = with_image_paths(table)
    columns = {str(name): column for name, column in table.frame.items() if name not in target}
    drop = list(dict.fromkeys(drop))
    categorical = [name for name in dict.fromkeys(table.categorical) if name not in target]
    settled = {*drop, *categorical}
    with table.reading() as reader:
        for name, column in columns.items():
            if name in settled or column.dtype.kind == "M":
                continue
            if (numbers := read_quantities(reader, column)) is not None:
                columns[name] = as_parsed(column, numbers)
            elif name in table.unused_lists and _never_repeat(reader, column):
                warn(
                    f"The lists in {name!r} make no features: {table.unused_lists[name]}. Save "
                    "them whole and of one length, or --drop the column."
                )
                drop.append(name)
            elif not labelled.all() and _pass_for_numbers(table, column[labelled]):
                categorical.append(name)
    missing = missing_by_column(table.source.missing, list(columns))
    reading = {"drop": tuple(drop), "categorical": tuple(categorical), "missing": missing}
    return Inputs(pd.DataFrame(columns), reading, reader.notations)


def as_parsed(column: Column, numbers: Floats) -> Any:
    """Its numbers. Integers stay as they are, and so do identifiers that floats would round."""
    if column.dtype.kind in "iu" and not np.isnan(numbers).any():
        return column
    is_long = column.dtype.kind not in "iuf" and (np.abs(numbers) > LARGEST_EXACT_INTEGER).any()
    return column if is_long and column.astype(str).str.fullmatch(r"\d*").all() else numbers


def _never_repeat(reader: ColumnReader, cells: Column) -> bool:
    return kind_of_levels(reader.levels(cells)) is Kind.IDENTIFIER


def _pass_for_numbers(table: Table, cells: Column) -> bool:
    """Whether these cells of a column of words would be numbers alone, as 0, 1, 2 without 3+."""
    reader = ColumnReader(cells.to_frame(), ".", table.missing)
    try:
        return read_quantities(reader, cells) is not None
    except CellError:
        return True
