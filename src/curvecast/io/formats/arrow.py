"""Arrow's tables, and Feather, which stores them as they are."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, BinaryIO

import pandas as pd

from curvecast.data.tables.kinds import is_stored_index
from curvecast.data.tables.vectors import is_spark_vector
from curvecast.io.limits import require_bytes, require_table
from curvecast.io.source import Source
from curvecast.io.tables.table import Table
from curvecast.io.tables.typed import table_from_frame
from curvecast.resources import optional

_COPIES = 6
_STREAM_START = b"\xff" * 4


def pyarrow(module: str = "") -> Any:
    return optional(f"pyarrow.{module}" if module else "pyarrow", "parquet")


def read_feather(source: Source) -> Table:
    with source.binary("a Feather file", pyarrow().ArrowException) as stream:
        schema, unread = _open_batches(source, stream)
        # How long its lists and texts are shows only as the batches are read.
        batches = []
        size = 0
        rows = 0
        for batch in unread:
            batch.validate(full=True)  # Garbled offsets would crash the process later.
            batches.append(batch)
            size += batch.nbytes
            rows += batch.num_rows
            require_bytes(source, size, _COPIES * size, at_least=True)
            require_table(source, rows, len(schema))
        return table_from_arrow(source, pyarrow().Table.from_batches(batches, schema))


def _open_batches(source: Source, stream: BinaryIO) -> tuple[Any, Iterable[Any]]:
    """The schema and the batches of Arrow's file format, or of its format for streams."""
    is_stream = stream.read(len(_STREAM_START)) == _STREAM_START
    stream.seek(0)
    if is_stream:  # Hugging Face's datasets save these.
        reader = pyarrow("ipc").open_stream(stream)
        return reader.schema, reader
    file = pyarrow("ipc").open_file(stream)
    # This counts from the batches' headers, and decompresses nothing.
    fragment = pyarrow("dataset").IpcFileFormat().make_fragment(stream)
    require_table(source, fragment.count_rows(), len(file.schema))
    return file.schema, map(file.get_batch, range(file.num_record_batches))


def table_from_arrow(source: Source, stored: Any, rows: Any = None) -> Table:
    """With the categories that pandas noted in the file, a named index first, and no other.

    `rows` are their positions in the file, if these are only some of them.
    """
    # pandas cannot rebuild all the types that it records, such as Arrow's lists.
    frame = _flattened(stored).to_pandas(ignore_metadata=True)
    noted = stored.schema.pandas_metadata or {}
    for column in noted.get("columns", []):
        if column.get("pandas_type") == "categorical" and column.get("field_name") in frame:
            frame[column["field_name"]] = frame[column["field_name"]].astype("category")
    coded = _name_classes(frame, stored.schema)
    index = [name for name in frame if name in noted.get("index_columns", [])]
    names = [name for name in index if not is_stored_index(name)]
    names += [name for name in frame if name not in index]
    names.sort(key=lambda name: name in coded and name in ("label", "labels"))  # The target.
    table = table_from_frame(source, frame[names], rows)
    match noted.get("index_columns"):
        case [{"kind": "range", "start": start, "stop": stop, "step": step}]:
            return replace(table, stored_index=pd.RangeIndex(start, stop, step))
        case [str(name)] if is_stored_index(name) and name in frame:
            return replace(table, stored_index=pd.Index(frame[name]))
    return table


def _name_classes(frame: pd.DataFrame, schema: Any) -> list[str]:
    """Put names in place of the codes of Hugging Face's `ClassLabel`, in the columns returned."""
    noted = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    coded = []
    for name, feature in noted.get("info", {}).get("features", {}).items():
        match feature:
            case {"names": names} | {"feature": {"names": names}} | [{"names": names}]:
                classes = dict(enumerate(names))  # So -1, for no label, has no name.
            case _:
                continue
        if name not in frame:
            continue
        coded.append(name)
        if frame[name].dtype.kind in "iuf":
            frame[name] = frame[name].map(classes).astype("category")
        elif "names" not in feature:
            lists = (() if codes is None else codes for codes in frame[name])
            frame[name] = [[classes[code] for code in each if code in classes] for each in lists]
    return coded


def _flattened(stored: Any) -> Any:
    """The fields of a column of records become columns, named as in user.age."""
    is_struct = pyarrow().types.is_struct
    for place, field in enumerate(stored.schema):
        if is_struct(field.type) and not is_spark_vector(each.name for each in field.type):
            inner = stored.select([place]).flatten()
            stored = stored.remove_column(place)
            for offset, column in enumerate(inner.columns):
                stored = stored.add_column(place + offset, inner.field(offset), column)
            return _flattened(stored)
    return stored
