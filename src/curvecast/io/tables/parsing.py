"""Rows of text to columns, by pandas. What it cannot be sure of stays text."""

import re
import warnings
from collections.abc import Sequence
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from curvecast.io.tables.cells import MISSING, readings

_MISSING_SPELLINGS = [*MISSING, *map(str.upper, MISSING), "NaN"]
_COMMA_IN_NUMBER = re.compile(r"\d,\d")
_CELLS_FOR_NOTATION = 2000


def decimal_mark(head: Sequence[Sequence[str]]) -> str | None:
    """The comma, if the first rows prove that mark and no other."""
    cells = islice((cell.strip() for row in head for cell in row), _CELLS_FOR_NOTATION)
    values = (readings(cell)[0] for cell in cells if "," in cell or "." in cell)
    proven = {mark for value in values if len(value) == 1 for mark in value}
    return "," if proven == {","} else None


def parse_rows(rows: Sequence[str], dialect: dict[str, Any], decimal: str | None) -> pd.DataFrame:
    content = "\n".join(rows).encode(errors="replace")
    options: dict[str, Any] = {"header": None, "skip_blank_lines": False, **dialect}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        cells: pd.DataFrame = pd.read_csv(
            BytesIO(content),
            decimal=decimal or ".",
            na_values=_MISSING_SPELLINGS,
            keep_default_na=False,
            **options,
        )
    kinds = {name: dtype.kind for name, dtype in cells.dtypes.items()}
    worded = [name for name, kind in kinds.items() if kind == "O"]
    again = [name for name in worded if pd.api.types.infer_dtype(cells[name]) != "string"]
    for name in (worded := [name for name in worded if name not in again]):
        cells[name] = cells[name].fillna("")
    # Beside decimal commas, 1.234 may be 1234.
    has_commas = decimal is None and any(
        _COMMA_IN_NUMBER.search(" ".join(map(str, cells[name].unique()))) for name in worded + again
    )
    for name in (name for name, kind in kinds.items() if kind == "f"):
        values = cells[name].to_numpy()
        values = values[~np.isnan(values)] if has_commas or np.isnan(values[0]) else values
        if not len(values) or (has_commas and (values == values.round(3)).all()):
            again.append(name)
    if again:
        texts = pd.read_csv(BytesIO(content), usecols=again, dtype=str, na_filter=False, **options)
        cells[list(texts.columns)] = texts
    return cells
