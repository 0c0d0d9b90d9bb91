"""Whatever is passed as a table, to a frame; and a column of any dtype, to text and numbers."""

from collections.abc import Hashable
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

from curvecast.arrays import Indices
from curvecast.errors import InputError

Name: TypeAlias = Hashable
"""A column's label in its frame. An array's columns are 0, 1, 2 and so on."""
Column: TypeAlias = "pd.Series[Any]"
Cell: TypeAlias = str | float
"""Text, which is "" where missing, or a number that came as one."""

LARGEST_EXACT_INTEGER = 2**53
"""Beyond it, a float loses the last digits."""


def to_pandas(X: Any) -> Any:
    """A frame or a series of polars, Arrow and the like, as pandas'. All else stays as it is.

    A lazy frame is collected, unless it is Dask's, which may not fit in memory.
    """
    if isinstance(X, pd.DataFrame | pd.Series) or nw.dependencies.is_dask_dataframe(X):
        return X
    known = nw.from_native(X, pass_through=True, allow_series=True)
    if isinstance(known, nw.LazyFrame):
        known = known.collect()
    if not isinstance(known, nw.DataFrame | nw.Series):
        return X
    if not known.implementation.is_polars():
        return known.to_pandas()
    if isinstance(known, nw.Series):
        return _from_polars(known)
    return pd.DataFrame({column.name: _from_polars(column) for column in known.iter_columns()})


def _from_polars(column: "nw.Series[Any]") -> Column:
    """polars' own conversion needs pyarrow."""
    values = column.to_list() if column.dtype.is_nested() else column.to_numpy()
    is_coded = column.dtype in (nw.Categorical, nw.Enum)
    return pd.Series(values, name=column.name, dtype="category" if is_coded else None)


def is_list_of_items(X: Any) -> bool:
    """Whether it has a text, or a path, for each row."""
    is_column = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    return is_column and any(isinstance(each, str | PurePath) for each in islice(X, 100))


def as_frame(X: Any) -> pd.DataFrame:
    X = to_pandas(X)
    if is_list_of_items(X):
        X = pd.DataFrame({getattr(X, "name", None) or "input": pd.Series(X, dtype=object)})
    frame = X if isinstance(X, pd.DataFrame) else _frame_of_array(X)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].tolist()[0]
        raise InputError(f"X has several columns named {repeated!r}. Give each a name of its own.")
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "c":
            raise InputError(f"Complex data not supported: give column {name!r} real numbers.")
    return frame


def _frame_of_array(X: Any) -> pd.DataFrame:
    if sparse.issparse(X):
        raise InputError("X is sparse. Use it as it is, or pass X.toarray().")
    # As objects, numbers beside text stay numbers.
    array = np.asanyarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim != 2:
        raise InputError(
            f"X has the shape {array.shape}. Reshape your data to a row for each sample and a "
            "column for each feature."
        )
    if array.dtype.kind == "S":
        array = np.strings.decode(array, "utf-8", "backslashreplace")
    return pd.DataFrame(array).infer_objects()


def distinct_cells(column: Column) -> tuple[Indices, list[Cell]]:
    """Each row's place among the distinct cells, and those, in the order of their first rows."""
    if column.dtype.kind == "O" and pd.api.types.infer_dtype(column) != "string":
        # Lists cannot be hashed, and True would be taken for 1.
        column = pd.Series([_as_cell(value) for value in column], dtype=object)
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes, [_as_cell(value) for value in values.tolist()]


def as_text(cell: Cell) -> str:
    """1.0 is spelt as 1 is, since a gap turns a column of integers into floats."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _as_cell(value: Any) -> Cell:
    if isinstance(value, str | bool):
        return str(value)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real | Decimal) else str(value)
