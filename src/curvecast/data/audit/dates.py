"""A column of dates, as numbers that put its rows in order."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from curvecast.arrays import Floats
from curvecast.data.tables.cells import is_date

_LOOKED_AT = 20


def holds_dates(column: "pd.Series[Any]") -> bool:
    head = column.head(_LOOKED_AT).dropna().astype(str).str.strip().str.lower()
    return len(head) > 0 and bool(head.map(is_date).all())


def as_times(values: Any) -> Floats | None:
    """NaN where a row has none. None if most have none, or only a time of day."""
    if np.ndim(values) != 1:
        return None
    column = pd.Series(values)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    if column.dtype.kind != "M":
        column = _parsed(column.astype(object).where(column.notna(), "").astype(str).str.strip())
    seconds = (column - column.min()).dt.total_seconds().to_numpy(float, na_value=np.nan)
    return seconds if 2 * np.isfinite(seconds).sum() > len(seconds) else None


def _parsed(texts: "pd.Series[str]") -> "pd.Series[Any]":
    """01/02/2024 reads both ways. The way that fits more rows wins, and then the less jumpy one."""
    texts = texts.mask(texts.str.match(r"\d\d?:"), "")
    first = next(iter(texts[texts.str.contains(r"\d")]), "")
    readings = []
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for dayfirst in (False,) if first[:4].isdigit() else (False, True):
            for layout in (guess_datetime_format(first, dayfirst=dayfirst) or "mixed", "mixed"):
                times = pd.to_datetime(
                    texts, format=layout, dayfirst=dayfirst, errors="coerce", utc=True
                )
                readings.append((layout == "mixed", times))
                if times.notna().sum() == (texts != "").sum():
                    break

    def misfit(reading: tuple[bool, "pd.Series[Any]"]) -> tuple[int, bool, float]:
        is_mixed, times = reading
        return int(times.isna().sum()), is_mixed, times.diff().dt.total_seconds().abs().sum()

    return min(readings, key=misfit)[1]
