"""A frame whose columns have types, as a table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from curvecast.data.tables.cells import is_date, is_figure
from curvecast.errors import InputError
from curvecast.io.source import Source
from curvecast.io.tables.table import Table, distinct_names


def as_recorded(frame: pd.DataFrame, metadata: dict[str, Any]) -> pd.DataFrame:
    """With the categories that pandas noted in the file, a named index first, and no other."""
    for column in metadata.get("columns", []):
        if column["pandas_type"] == "categorical" and column["field_name"] in frame:
            frame[column["field_name"]] = frame[column["field_name"]].astype("category")
    index = [name for name in frame if name in metadata.get("index_columns", [])]
    named = [name for name in index if not str(name).startswith("__index_level_")]
    return frame[[*named, *(name for name in frame if name not in index)]]


def table_from_frame(source: Source, frame: pd.DataFrame) -> Table:
    if frame.empty:
        raise InputError(f"{source} has no rows of data. Export it again.")
    parts = [part for name, column in frame.items() for part in _plain_columns(str(name), column)]
    names = distinct_names([name for name, _ in parts])
    plain = pd.DataFrame(dict(zip(names, (values for _, values in parts), strict=True)))
    # Words are judged as in any table, since identifiers and dates are stored as categories too.
    categorical = tuple(
        str(name)
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
        and any(is_figure(str(level)) and not is_date(str(level)) for level in dtype.categories)
    )
    plain.index += 1
    return Table(source, plain, has_header=True, place="row", categorical=categorical)


def _plain_columns(name: str, column: "pd.Series[Any]") -> Iterator[tuple[str, Any]]:
    """Numbers or text. Lists of one length, such as embeddings, make a column for each entry."""
    if column.dtype.kind in "iuf":
        yield name, column.to_numpy(float, na_value=np.nan)
    elif (matrix := _stacked(column)) is not None:
        yield from ((f"{name}[{place}]", values) for place, values in enumerate(matrix.T))
    else:
        yield name, np.where(column.isna(), "", column.astype(object).map(str))


def _stacked(column: "pd.Series[Any]") -> Any:
    present = column.dropna()
    if not len(present) or not isinstance(first := present.iloc[0], np.ndarray):
        return None
    if first.dtype.kind not in "biuf" or present.map(len).nunique() > 1:
        return None
    matrix = np.full((len(column), len(first)), np.nan)
    matrix[column.notna()] = np.stack(present.tolist())
    return matrix
