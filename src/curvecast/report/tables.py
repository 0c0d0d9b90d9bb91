"""A sheet as a table for a terminal."""

from rich import box
from rich.table import Table
from rich.text import Text

from curvecast.data.tables.names import inert
from curvecast.report.sheets import Sheet


def as_table(sheet: Sheet) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in sheet.headers:
        table.add_column(Text(inert(header)), justify="right", overflow="fold")
    for row in sheet.rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    return table
