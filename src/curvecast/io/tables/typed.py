"""A frame whose columns have types, as a table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from curvecast.data.tables.cells import is_date, is_figure
from curvecast.data.tables.frames import Column
from curvecast.errors import InputError
from curvecast.io.source import Source
from curvecast.io.tables.batches import with_batches_restored
from curvecast.io.tables.exports import unwrapped
from curvecast.io.tables.table import Table, distinct_names


def table_from_frame(source: Source, frame: pd.DataFrame, rows: Any = None) -> Table:
    """`rows` are their positions in the file, if the frame is only a part of it."""
    if frame.empty:
        raise InputError(f"{source} has no rows of data. Export it again.")
    frame = frame.set_axis(distinct_names([str(name) for name in frame.columns]), axis=1)
    frame.index = pd.Index(range(len(frame)) if rows is None else rows)
    # Words are judged as in any table, since identifiers and dates are stored as categories too.
    categorical = tuple(
        str(name)
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
        and any(is_figure(str(level)) and not is_date(str(level)) for level in dtype.categories)
    )
    table = with_batches_restored(Table(source, frame, categorical=categorical))
    table = unwrapped(table) if rows is None else table
    table = replace(table, written=table.frame.reindex).with_lists_expanded()
    plain = {name: _plain(column) for name, column in table.frame.items()}
    return replace(table, frame=pd.DataFrame(plain, index=table.frame.index, copy=False))


def _plain(column: Column) -> Any:
    """Numbers, dates, or else text in which a gap is ""."""
    if column.dtype.kind == "M":
        return column
    if column.dtype.kind in "iu" and not column.hasnans:
        return column.to_numpy()  # As floats, long identifiers would lose their last digits.
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.astype(object).map(str).where(column.notna(), "").to_numpy(object)
