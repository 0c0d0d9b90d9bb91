"""Rows of text or of a sheet, before it is known which of them make the table."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import pandas as pd


class Row(NamedTuple):
    line: int
    text: str
    """As it is written. Of a sheet's row, only the words."""
    width: int


class Grid(Protocol):
    rows: list[Row]
    """Those that are not blank."""
    separator: str
    """Empty for a sheet."""

    def fields(self, row: Row) -> list[str]:
        """Its cells as text, by which titles, headers and footers are told from data."""

    def to_frame(self, rows: Sequence[Row], decimal: str | None) -> pd.DataFrame:
        """The columns of numbers have a numeric dtype. In the others, an empty cell is ""."""
