"""Tables that a batch is cut from, and tables that one has been added to."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from curvecast.arrays import Indices
from curvecast.data.at_random import MARK, find_mark
from curvecast.data.rows import Form
from curvecast.data.tables.cells import is_figure
from curvecast.data.tables.formulas import as_first_written
from curvecast.data.tables.names import fold
from curvecast.io.tables.grid import Grid, Row
from curvecast.io.tables.table import Table

_FEWEST_MARKS = 5


def with_marks_throughout(grid: Grid) -> list[Row]:
    """A batch that was pasted below the text of other rows has one field more than they have."""
    rows = grid.rows
    separator = grid.separator
    width = rows[-1].width
    marked = [row for row in rows if row.width == width]
    earlier = [row for row in rows if row.width == width - 1]
    if not separator.strip(" ") or min(len(marked), len(earlier)) < _FEWEST_MARKS:
        return rows
    marks = {row.text.rpartition(separator)[2] for row in marked} - {MARK}
    header = earlier[0]
    if marks != {"0", "1"} or earlier[-1].line > marked[0].line:
        return rows
    if any(map(is_figure, grid.fields(header))):
        return rows
    return [
        Row(row.line, row.text + separator + MARK * (row is header), width)
        if row.width == width - 1
        else row
        for row in rows
    ]


def as_labelled(frame: pd.DataFrame) -> pd.DataFrame:
    """With the texts of any batch as they were, and a name for its marks if they lost theirs."""
    last = frame.iloc[:, -1]
    if re.fullmatch(r"unnamed \d+", str(last.name)) and last.dtype.kind == "f":
        is_below_gaps = np.isnan(last.iloc[0]) and set(last.dropna()) == {0, 1}
        frame = frame.rename(columns={last.name: MARK}) if is_below_gaps else frame
    if (mark := find_mark(frame.columns)) is None:
        return frame
    return as_first_written(frame, frame[mark].notna() & (frame[mark] != ""))


def form_of(table: Table, own: Indices, other: Table | None, labels: Sequence[str]) -> Form:
    """The unlabelled rows are those at the table's `own` positions, and then the `other`'s."""
    return Form(partial(_cells, table, own, other), labels, table.separator or ",")


def _cells(table: Table, own: Indices, other: Table | None, positions: Indices) -> pd.DataFrame:
    is_own = positions < len(own)
    parts = [table.cells(own[positions[is_own]])]
    if other:
        spelling = {fold(name): name for name in parts[0].columns}
        cells = other.cells(other.frame.index[positions[~is_own] - len(own)])
        if not other.has_header:
            cells = (
                cells.set_axis(other.names, axis=1) if len(other.names) == cells.shape[1] else cells
            )
        parts.append(cells.rename(columns=lambda name: spelling.get(fold(name), name)))
    places = np.r_[np.flatnonzero(is_own), np.flatnonzero(~is_own)]
    return pd.concat([part.astype(object) for part in parts]).set_axis(places).sort_index()
