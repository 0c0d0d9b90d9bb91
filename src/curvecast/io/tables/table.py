"""A table as it stands in a file, whatever the file's format."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from curvecast.errors import InputError
from curvecast.io.source import Source


@dataclass(frozen=True)
class Table:
    source: Source
    cells: pd.DataFrame
    """Columns of numbers or of text, with distinct names. The index holds the line numbers."""
    has_header: bool
    notes: tuple[str, ...] = ()
    separator: str = ""
    decimal: str | None = None
    """The mark of the numbers that could be read both ways, if it is known."""
    place: str = "line"
    coded: tuple[str, ...] = ()
    """Columns that the file declares to be categories."""

    def text(self, name: str) -> "pd.Series[Any]":
        column = self.cells[name]
        if column.dtype.kind == "f":
            return column.map("{:.15g}".format)
        return column.astype(str)

    def error_at(self, name: str, row: int, problem: str, remedy: str) -> InputError:
        value = str(self.cells[name].iloc[row]).strip()[:60]
        return InputError(
            f"{self.source}, {self.place} {self.cells.index[row]}: {value!r} in column {name!r} "
            f"{problem}.\n{remedy}"
        )
