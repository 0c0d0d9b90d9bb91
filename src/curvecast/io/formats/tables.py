"""Delimited text and workbooks, whose tables have to be found among their cells."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile, is_zipfile

from curvecast.data.tables.names import find_name, listed
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays
from curvecast.io.formats.arrays import starts_as_svmlight, svmlight_from_text
from curvecast.io.limits import require_bytes, require_table
from curvecast.io.source import Source
from curvecast.resources import optional

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

_MAIN_SHEET_SHARE = 0.8


def read_text(source: Source) -> "Table | Arrays":
    from curvecast.io.tables.delimited import table_from_text

    text, encoding = source.decoded()
    if source.format is None and starts_as_svmlight(text):
        return svmlight_from_text(source, text)
    return replace(table_from_text(source, text), encoding=encoding)


def read_excel(source: Source) -> "Table":
    from curvecast.io.tables.sheet import table_from_sheet

    calamine = optional("python_calamine", "excel")
    with source.binary("a workbook", calamine.CalamineError) as stream:
        if is_zipfile(stream):
            size = sum(member.file_size for member in ZipFile(stream).infolist())
            require_bytes(source, size, 5 * size)
        stream.seek(0)
        workbook = calamine.load_workbook(stream)
        name, sheet = _chosen_sheet(source, workbook, calamine)
        require_table(source, 3 * sheet.total_height, sheet.total_width)
        rows = _cells(sheet, calamine)
    table = table_from_sheet(source, rows, first_line=sheet.start[0] + 1)
    if len(workbook.sheet_names) == 1:
        return table
    return replace(table, notes=(f"Read the sheet {name!r} (see --sheet).", *table.notes))


def _chosen_sheet(source: Source, workbook: Any, calamine: Any) -> tuple[str, Any]:
    visible = calamine.SheetVisibleEnum.Visible
    shown = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == visible]
    names = shown or workbook.sheet_names
    if source.sheet is not None:
        names = [find_name(source.sheet, workbook.sheet_names, "--sheet", "sheet")]
    sheets = {name: _sheet(workbook, name, calamine) for name in names}
    cells = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    largest = max(cells, key=cells.__getitem__)
    if not cells[largest]:
        raise InputError(f"{source} has no cells in {listed(names)}. Name another --sheet.")
    if cells[largest] < _MAIN_SHEET_SHARE * sum(cells.values()):
        filled = listed([name for name in names if cells[name]])
        raise InputError(f"{source} has several sheets of data: {filled}. Name one with --sheet.")
    return largest, sheets[largest]


def _sheet(workbook: Any, name: str, calamine: Any) -> Any:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # In .ods files.
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _cells(sheet: Any, calamine: Any) -> list[list[Any]]:
    """A merged cell's value fills all that it covers."""
    rows = sheet.to_python(skip_empty_area=False)
    try:
        ranges = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        ranges = []
    for (top, left), (bottom, right) in ranges:
        covered = rows[top : bottom + 1]
        if not covered or left >= len(covered[0]):
            continue
        # A title or a footnote is alone in its row, and is known by that.
        is_alone = covered[0].count("") == len(covered[0]) - 1
        width = 1 if is_alone else len(covered[0][left : right + 1])
        for row in covered:
            row[left : left + width] = [covered[0][left]] * width
    return [row[sheet.start[1] :] for row in rows[sheet.start[0] :]]
