"""Workbooks, by calamine. Their numbers stay numbers, so no decimal mark can spoil them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from zipfile import ZipFile, is_zipfile

import pandas as pd

from curvecast.data.tables.cells import MISSING, read_numeral
from curvecast.data.tables.frames import LARGEST_EXACT_INTEGER, Cell, Column, as_text
from curvecast.data.tables.names import find_name, listed, tidy
from curvecast.errors import InputError
from curvecast.io.limits import require_bytes, require_table
from curvecast.io.source import Source
from curvecast.io.tables.grid import Row
from curvecast.io.tables.layout import table_from_grid
from curvecast.io.tables.table import Table
from curvecast.resources import optional

_MAIN_SHEET_SHARE = 0.8


def read_workbook(source: Source) -> Table:
    calamine = optional("python_calamine", "excel")
    with source.binary("a workbook", calamine.CalamineError) as stream:
        if is_zipfile(stream):
            size = sum(member.file_size for member in ZipFile(stream).infolist())
            require_bytes(source, size, 5 * size)
        stream.seek(0)
        try:
            sheet = _chosen_sheet(source, calamine.load_workbook(stream), calamine)
        except calamine.PasswordError:
            raise InputError(f"{source} has a password. Save it without one.") from None
        except calamine.CalamineError as error:
            if "Cell limit" not in str(error):
                raise
            raise InputError(f"{source} is too large ({error}). Delete stray cells.") from None
        require_table(source, 3 * sheet.total_height, sheet.total_width)
        rows = sheet.to_python(skip_empty_area=False)
    with suppress(calamine.MergedCellsNotSupported):
        _fill(rows, sheet.merged_cell_ranges)
    if source.skip >= len(rows):
        raise InputError(f"--skip {source.skip} leaves no rows of {source}. Skip fewer.")
    grid = _Sheet([row[sheet.start[1] :] for row in rows[source.skip :]], source.skip + 1)
    if not grid.rows:
        raise source.empty_error()
    return table_from_grid(source, grid)


def _chosen_sheet(source: Source, workbook: Any, calamine: Any) -> Any:
    visible = calamine.SheetVisibleEnum.Visible
    shown = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == visible]
    names = shown or workbook.sheet_names
    if source.sheet is not None:
        names = [find_name(source.sheet, workbook.sheet_names, "--sheet", "sheet")]
    try:
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=True) for name in names}
    except calamine.MergedCellsNotSupported:  # In .ods files.
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    cells = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    largest = max(cells, key=cells.__getitem__)
    if not cells[largest]:
        raise InputError(f"{source} has no cells in {listed(names)}. Name another --sheet.")
    if cells[largest] < _MAIN_SHEET_SHARE * sum(cells.values()):
        filled = listed([name for name in names if cells[name]])
        raise InputError(f"{source} has several sheets of data: {filled}. Name one with --sheet.")
    if len(workbook.sheet_names) > 1:
        source.note(f"Read the sheet {largest!r} (see --sheet).")
    return sheets[largest]


def _fill(rows: list[list[Any]], merged: Sequence[Any]) -> None:
    """Give a merged cell's value to all the cells that it covers."""
    for (top, left), (bottom, right) in merged:
        covered = rows[top : bottom + 1]
        if not covered or left >= len(covered[0]):
            continue
        # A title or a footnote is alone in its row, and is known by that.
        is_alone = covered[0].count("") == len(covered[0]) - 1
        width = 1 if is_alone else len(covered[0][left : right + 1])
        for row in covered:
            row[left : left + width] = [covered[0][left]] * width


class _Sheet:
    separator = ""

    def __init__(self, rows: Sequence[Sequence[Any]], first_line: int) -> None:
        self.rows: list[Row] = []
        self._cells: dict[int, list[Cell]] = {}
        for line, values in enumerate(rows, start=first_line):
            cells = [_as_cell(value) for value in values]
            if any(cell != "" for cell in cells):
                words = "\t".join(cell for cell in cells if isinstance(cell, str))
                self.rows.append(Row(line, words, len(cells)))
                self._cells[line] = cells

    def fields(self, row: Row) -> list[str]:
        return [as_text(cell) for cell in self._cells[row.line]]

    def to_frame(self, rows: Sequence[Row], decimal: str | None) -> pd.DataFrame:
        columns = zip(*(self._cells[row.line] for row in rows), strict=True)
        return pd.DataFrame(dict(enumerate(map(_as_column, columns))))


def _as_cell(value: Any) -> Cell:
    """A workbook has no integers. Its dates and truth values are judged by their text."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    if float(value).is_integer() and abs(value) <= LARGEST_EXACT_INTEGER:
        return int(value)
    return value


def _as_column(cells: Sequence[Cell]) -> Column:
    """Numeric if it has only gaps and plain numbers, some of which may be stored as text."""
    column = pd.Series(cells, dtype=object)
    texts = {cell for cell in cells if isinstance(cell, str)}
    gaps = {text for text in texts if text.lower() in MISSING}
    present = ~column.isin(gaps)
    if present.any() and not any(map(_needs_a_mark, texts - gaps)):
        with suppress(ValueError):
            return pd.to_numeric(column.where(present, None))
    return column


def _needs_a_mark(text: str) -> bool:
    """Whether it is anything but a number of one value. 1.234 may be 1234."""
    return len(set(read_numeral(text.lower()).values.values())) != 1
