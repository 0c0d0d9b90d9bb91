"""Rows of text to columns, by pandas. What it cannot be sure of stays text."""

import re
import warnings
from collections.abc import Sequence
from io import BytesIO
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from curvecast.arrays import Floats
from curvecast.data.tables.cells import MISSING

Dialect: TypeAlias = dict[str, Any]
"""The separator and quoting, as options that both the csv module and pandas take."""

_MISSING_SPELLINGS = [*MISSING, *map(str.upper, MISSING), "NaN"]
_COMMA_IN_NUMBER = re.compile(r"\d,\d")


def parse_rows(rows: Sequence[str], dialect: Dialect, decimal: str | None) -> pd.DataFrame:
    content = "\n".join(rows).encode(errors="replace")
    options: dict[str, Any] = {"header": None, "skip_blank_lines": False, **dialect}
    options["skipinitialspace"] &= b" " in content  # Looking for spaces slows pandas by a third.
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame: pd.DataFrame = pd.read_csv(
            BytesIO(content),
            decimal=decimal or ".",
            na_values=_MISSING_SPELLINGS,
            keep_default_na=False,
            **options,
        )
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    worded = [name for name, kind in kinds.items() if kind == "O"]
    unsure = []
    for name in worded:
        # Among words, NA may be a level, so its spelling is needed.
        if frame[name].hasnans or pd.api.types.infer_dtype(frame[name]) != "string":
            unsure.append(name)
    has_commas = decimal is None and any(
        _COMMA_IN_NUMBER.search(" ".join(map(str, frame[name].unique()))) for name in worded
    )
    # Without commas only an empty column is unsure, and the first row rules out most.
    suspects = frame.columns if has_commas else frame.columns[frame.iloc[0].isna().to_numpy()]
    for name in suspects:
        if kinds[name] == "f" and _is_unsure(frame[name].to_numpy(), has_commas=has_commas):
            unsure.append(name)
    if unsure:
        texts = pd.read_csv(BytesIO(content), usecols=unsure, dtype=str, na_filter=False, **options)
        frame[list(texts.columns)] = texts
    return frame


def _is_unsure(values: Floats, *, has_commas: bool) -> bool:
    """Whether a column has no number at all, or 1.234 in it may be 1234, beside decimal commas."""
    present = values[~np.isnan(values)]
    return not len(present) or (has_commas and bool((present == present.round(3)).all()))
