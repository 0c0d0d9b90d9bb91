"""Text that a spreadsheet would run as a formula gets an apostrophe, which reading takes off."""

import re
from typing import Any

import numpy as np
import pandas as pd

from curvecast.data.tables.cells import is_figure

_FORMULA = re.compile(r"'*(?:\s*[=+\-@].|[\t\r])", re.DOTALL)


def as_inert_table(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name in _texts(frame):
        frame[name] = frame[name].astype(object).map(_shielded)
    return frame.rename(columns=_shielded)


def as_first_written(frame: pd.DataFrame, was_written: Any) -> pd.DataFrame:
    """`was_written` marks the rows that came through `as_inert_table`."""
    frame = frame.copy(deep=False)
    for name in _texts(frame):
        cells = frame[name].astype(object)
        frame[name] = cells.mask(was_written, cells.map(_unshielded))
    return frame.rename(columns=_unshielded)


def _texts(frame: pd.DataFrame) -> list[Any]:
    return list(frame.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]))


def _shielded(cell: Any) -> Any:
    if isinstance(cell, np.ndarray):  # NumPy would print only its ends.
        return cell.tolist()
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not is_figure(cell.strip())
    return f"'{cell}" if is_formula else cell


def _unshielded(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell) else cell
