"""Tables that a batch is cut from, and tables that one has been added to."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from curvecast.arrays import Indices
from curvecast.data.at_random import MARK, find_mark
from curvecast.data.rows import BatchLayout
from curvecast.data.tables.formulas import as_first_written
from curvecast.data.tables.names import fold
from curvecast.io.tables.grid import Grid, Row
from curvecast.io.tables.table import Table

_FEWEST_MARKS = 5


def with_batches_aligned(grid: Grid) -> list[Row]:
    """A batch that was pasted below other rows has a field more, and perhaps its header again."""
    first, *others = grid.rows
    separator = grid.separator
    if not separator.strip(" "):
        return grid.rows
    headers = [row for row in others if row.text.rstrip('"').endswith(MARK)]
    pasted = {row.line for row in headers if row.line > first.line + _FEWEST_MARKS}
    rows = [first, *(row for row in others if row.line not in pasted)] if pasted else grid.rows
    width = max(row.width for row in rows)
    earlier = sum(row.width == width - 1 for row in rows[: _FEWEST_MARKS + 2])
    if earlier < _FEWEST_MARKS:
        return rows
    marks = [row.text.rpartition(separator)[2].strip('" ') for row in rows if row.width == width]
    if len(marks) < _FEWEST_MARKS or set(marks) != {"0", "1"}:
        return rows
    return [
        Row(row.line, row.text + separator, width) if row.width == width - 1 else row
        for row in rows
    ]


def with_batches_restored(table: Table) -> Table:
    """With the texts of any batch as they were, and a name for its marks if they have none."""
    frame = table.frame
    last = frame.iloc[:, -1]
    is_nameless = not table.has_header or re.fullmatch(r"unnamed \d+", str(last.name))
    is_below_gaps = last.dtype.kind == "f" and last.iloc[:_FEWEST_MARKS].isna().all()
    if is_nameless and is_below_gaps and set(last.dropna()) == {0, 1} and frame.shape[1] > 2:
        table.source.note(f"Took the last column, which has no name, for a batch's {MARK}.")
        frame = frame.rename(columns={last.name: MARK})
    if (mark := find_mark(frame.columns)) is None:
        return table
    was_written = frame[mark].notna() & (frame[mark] != "")
    return replace(table, frame=as_first_written(frame, was_written))


def batch_layout_of(
    table: Table, own: Indices, other: Table | None, labels: Sequence[str]
) -> BatchLayout:
    """The unlabelled rows are those at the table's `own` positions, and then the `other`'s."""
    encodings = table.source.encodings
    encoding = encodings.get(table.source.path) or next(iter(encodings.values()), "utf-8")
    return BatchLayout(partial(_cells, table, own, other), labels, table.separator or ",", encoding)


def _cells(table: Table, own: Indices, other: Table | None, positions: Indices) -> pd.DataFrame:
    is_own = positions < len(own)
    parts = [table.cells(own[positions[is_own]])]
    if other:
        cells = other.cells(other.frame.index[positions[~is_own] - len(own)])
        if not other.has_header:
            cells = cells.rename(columns=dict(zip(cells, other.names, strict=False)))
        spelling = {fold(name): name for name in parts[0].columns}
        parts.append(cells.rename(columns=lambda name: spelling.get(fold(name), name)))
    columns = list(dict.fromkeys(name for part in parts for name in part))
    places = np.r_[np.flatnonzero(is_own), np.flatnonzero(~is_own)]
    # Whole numbers beside gaps would be written with a decimal point.
    filled = pd.concat([part.convert_dtypes() for part in parts if len(part)])
    return filled.reindex(columns=columns).set_axis(places).sort_index()
