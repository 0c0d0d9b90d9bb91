"""A frame whose columns have types, as a table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from curvecast.data.tables.cells import is_date, is_figure
from curvecast.data.tables.kinds import is_stored_index
from curvecast.data.tables.vectors import is_spark_vector
from curvecast.errors import InputError
from curvecast.io.source import Source
from curvecast.io.tables.table import Table, distinct_names
from curvecast.resources import optional


def table_from_arrow(source: Source, stored: Any) -> Table:
    table = table_from_frame(source, frame_from_arrow(stored))
    return replace(table, stored_index=_stored_index(stored))


def _stored_index(stored: Any) -> "pd.Index[Any] | None":
    match (stored.schema.pandas_metadata or {}).get("index_columns"):
        case [{"kind": "range", "start": start, "stop": stop, "step": step}]:
            return pd.RangeIndex(start, stop, step)
        case [str(name)] if is_stored_index(name) and name in stored.column_names:
            return pd.Index(stored[name].to_pandas())
    return None


def frame_from_arrow(stored: Any) -> pd.DataFrame:
    """With the categories that pandas noted in the file, a named index first, and no other."""
    # pandas cannot rebuild all the types that it records, such as Arrow's lists.
    frame = _flattened(stored).to_pandas(ignore_metadata=True)
    metadata = stored.schema.pandas_metadata or {}
    for column in metadata.get("columns", []):
        if column["pandas_type"] == "categorical" and column["field_name"] in frame:
            frame[column["field_name"]] = frame[column["field_name"]].astype("category")
    index = [name for name in frame if name in metadata.get("index_columns", [])]
    named = [name for name in index if not is_stored_index(str(name))]
    return frame[[*named, *(name for name in frame if name not in index)]]


def _flattened(stored: Any) -> Any:
    """The fields of a column of records become columns, named as in user.age."""
    is_struct = optional("pyarrow", "parquet").types.is_struct
    for place, field in enumerate(stored.schema):
        if is_struct(field.type) and not is_spark_vector(each.name for each in field.type):
            inner = stored.select([place]).flatten()
            stored = stored.remove_column(place)
            for offset, column in enumerate(inner.columns):
                stored = stored.add_column(place + offset, inner.field(offset), column)
            return _flattened(stored)
    return stored


def table_from_frame(source: Source, frame: pd.DataFrame, first_row: int = 1) -> Table:
    if frame.empty:
        raise InputError(f"{source} has no rows of data. Export it again.")
    frame = frame.set_axis(distinct_names([str(name) for name in frame.columns]), axis=1)
    frame.index = pd.RangeIndex(first_row, first_row + len(frame))
    # Words are judged as in any table, since identifiers and dates are stored as categories too.
    categorical = tuple(
        str(name)
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
        and any(is_figure(str(level)) and not is_date(str(level)) for level in dtype.categories)
    )
    table = Table(source, frame, has_header=True, place="row", categorical=categorical)
    table = table.with_lists_expanded()
    plain = {name: _numbers_or_text(column) for name, column in table.frame.items()}
    return replace(table, frame=pd.DataFrame(plain, index=frame.index, copy=False))


def _numbers_or_text(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind in "iu" and not column.hasnans:
        return column.to_numpy()  # As floats, long identifiers would lose their last digits.
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.astype(object).map(str).where(column.notna(), "").to_numpy(object)
