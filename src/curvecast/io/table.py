"""A table as it stands in a file, whatever the file's format."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from curvecast.errors import InputError


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame
    """Columns of numbers or of text, with distinct names. The index holds the line numbers."""
    has_header: bool
    notes: tuple[str, ...] = ()
    separator: str = ""

    def error_at(self, name: str, row: int, problem: str, remedy: str) -> InputError:
        value = str(self.cells[name].iloc[row]).strip()[:60]
        return InputError(
            f"{self.path}, line {self.cells.index[row]}: {value!r} in column {name!r} "
            f"{problem}.\n{remedy}"
        )
