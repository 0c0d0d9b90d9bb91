"""Formats that hold a table. They import pandas late, which an archive need not wait for."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile, is_zipfile

from curvecast.data.tables.names import find_name, listed
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays
from curvecast.io.formats.arrays import svmlight_from_text
from curvecast.io.limits import require_bytes, require_table
from curvecast.io.source import Source
from curvecast.resources import optional

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

# svmlight files are mostly published as .txt, or with no suffix.
_SVMLIGHT_LINE = re.compile(r"(#.*\n)*[-+]?[\d.e]+( qid:\d+)?([ \t]+\d+:[-+\d.e]+){2}[ \t\n]")
_MAIN_SHEET_SHARE = 0.8


def read_text(source: Source) -> "Table | Arrays":
    from curvecast.io.tables.delimited import table_from_text

    text = source.text()
    if source.format is None and _SVMLIGHT_LINE.match(text):
        return svmlight_from_text(source, text)
    return table_from_text(source, text)


def read_excel(source: Source) -> "Table":
    from curvecast.io.tables.sheet import table_from_sheet

    calamine = optional("python_calamine", "excel")
    with source.binary("a workbook", Exception) as stream:
        if is_zipfile(stream):
            size = sum(member.file_size for member in ZipFile(stream).infolist())
            require_bytes(source, size, 5 * size)
        stream.seek(0)
        workbook = calamine.load_workbook(stream)
        name, sheet = _chosen_sheet(source, workbook)
        require_table(source, 3 * sheet.total_height, sheet.total_width)
        rows = sheet.to_python()
    table = table_from_sheet(source, rows, first_line=sheet.start[0] + 1)
    if len(workbook.sheet_names) == 1:
        return table
    return replace(table, notes=(f"Read the sheet {name!r} (see --sheet).", *table.notes))


def _chosen_sheet(source: Source, workbook: Any) -> tuple[str, Any]:
    names = workbook.sheet_names
    if source.sheet is not None:
        names = [find_name(source.sheet, names, "--sheet", "sheet")]
    sheets = {name: workbook.get_sheet_by_name(name) for name in names}
    cells = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    largest = max(cells, key=cells.__getitem__)
    if not cells[largest]:
        raise InputError(f"{source} has no cells in {listed(names)}. Save it again.")
    if cells[largest] < _MAIN_SHEET_SHARE * sum(cells.values()):
        filled = listed([name for name in names if cells[name]])
        raise InputError(f"{source} has several sheets of data: {filled}. Name one with --sheet.")
    return largest, sheets[largest]


def read_parquet(source: Source) -> "Table":
    from curvecast.io.tables.typed import as_recorded, table_from_frame

    parquet = optional("pyarrow.parquet", "parquet")
    with source.binary("a Parquet file", Exception) as stream:
        file = parquet.ParquetFile(stream)
        groups = [file.metadata.row_group(k) for k in range(file.num_row_groups)]
        size = sum(group.total_byte_size for group in groups)
        require_bytes(source, size, 3 * size)
        # A column of lists counts once, but holds many values.
        chunks = (group.column(k) for group in groups for k in range(group.num_columns))
        values = sum(chunk.num_values for chunk in chunks)
        require_table(source, file.metadata.num_rows, values // max(file.metadata.num_rows, 1))
        # pandas cannot rebuild all the types that it records, such as Arrow's lists.
        frame = file.read().to_pandas(ignore_metadata=True)
        recorded = file.schema_arrow.pandas_metadata or {}
    return table_from_frame(source, as_recorded(frame, recorded))


FORMATS: dict[str, tuple[str, Callable[[Source], Any]]] = {
    "csv": (r"\.(csv|tsv)", read_text),
    "excel": (r"\.(xls[xmb]?|ods)", read_excel),
    "parquet": (r"\.(parquet|pq)", read_parquet),
}
