"""A workbook's sheet to a table. Its numbers stay numbers, so no decimal mark can spoil them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from curvecast.data.tables.cells import MISSING, read_numeral
from curvecast.data.tables.frames import Cell, as_text
from curvecast.data.tables.names import tidy
from curvecast.data.tables.numerals import marks_in
from curvecast.errors import InputError
from curvecast.io.source import Source
from curvecast.io.tables.grid import Row
from curvecast.io.tables.layout import table_from_grid
from curvecast.io.tables.table import Table

_LARGEST_EXACT_INTEGER = 2**53


def table_from_sheet(source: Source, rows: Sequence[Sequence[Any]], first_line: int) -> Table:
    skipped = max(source.skip - first_line + 1, 0)
    if skipped >= len(rows):
        raise InputError(f"--skip {source.skip} leaves no rows of {source}. Skip fewer.")
    grid = _Sheet(rows[skipped:], first_line + skipped)
    if not grid.rows:
        raise InputError(f"{source} is empty. Save or export it again.")
    table = table_from_grid(source, grid)
    # Beside fractions, a text such as 1,234 has a thousands' comma, unless other text says not.
    has_fractions = any(dtype.kind == "f" for dtype in table.frame.dtypes)
    text = table.frame.select_dtypes(exclude="number")
    if table.decimal is None and has_fractions and "," not in marks_in(text):
        return replace(table, decimal=".")
    return table


class _Sheet:
    separator = ""

    def __init__(self, rows: Sequence[Sequence[Any]], first_line: int) -> None:
        self.rows: list[Row] = []
        self._cells: dict[int, list[Cell]] = {}
        for line, values in enumerate(rows, start=first_line):
            cells = [_from_workbook(value) for value in values]
            if any(cell != "" for cell in cells):
                words = "\t".join(cell for cell in cells if isinstance(cell, str))
                self.rows.append(Row(line, words, len(cells)))
                self._cells[line] = cells

    def fields(self, row: Row) -> list[str]:
        return [as_text(cell) for cell in self._cells[row.line]]

    def to_frame(self, rows: Sequence[Row], decimal: str | None) -> pd.DataFrame:
        columns = zip(*(self._cells[row.line] for row in rows), strict=True)
        return pd.DataFrame(dict(enumerate(map(_as_column, columns))))


def _from_workbook(value: Any) -> Cell:
    """A workbook has no integers. Its dates and truth values are judged by their text."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    if float(value).is_integer() and abs(value) <= _LARGEST_EXACT_INTEGER:
        return int(value)
    return value


def _as_column(cells: Sequence[Cell]) -> "pd.Series[Any]":
    """Numeric if it has only gaps and plain numbers, some of which may be stored as text."""
    column = pd.Series(cells, dtype=object)
    texts = {cell for cell in cells if isinstance(cell, str)}
    gaps = {text for text in texts if text.lower() in MISSING}
    present = ~column.isin(gaps)
    if not present.any() or any(map(_needs_a_mark, texts - gaps)):
        return column
    try:
        # Integers stay integers beside a gap, since 1.0 would pass for proof of a decimal point.
        return pd.to_numeric(column.where(present, None), dtype_backend="numpy_nullable")
    except ValueError:
        return column


def _needs_a_mark(text: str) -> bool:
    """Whether it is anything but a number of one value. 1.234 may be 1234."""
    return len(set(read_numeral(text.lower()).values.values())) != 1
