"""JSON Lines, and JSON that holds records or columns."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from curvecast.errors import InputError
from curvecast.io.limits import require_table
from curvecast.io.source import Source
from curvecast.io.tables.table import Table
from curvecast.io.tables.typed import table_from_frame

# Each number and key becomes an object.
_COPIES = 12
_FILLED = re.compile(r"\S")


def read_json(source: Source) -> Table:
    values = list(_values(source, source.text(_COPIES)))
    content = values[0] if len(values) == 1 else values
    if isinstance(content, dict):
        frame = _frame_of_object(source, content)
    elif isinstance(content, list):
        frame = _frame_of_rows(source, content)
    else:
        raise _no_table(source)
    has_header = all(isinstance(name, str) for name in frame.columns)
    if not has_header:
        frame.columns = [str(number + 1) for number in range(frame.shape[1])]
    table = table_from_frame(source, frame)
    keys = None if frame.index.dtype.kind == "i" else frame.index
    return replace(table, has_header=has_header, stored_index=keys)


def _values(source: Source, text: str) -> Iterator[Any]:
    """One after another, since files of JSON Lines are often named .json too."""
    decoder = json.JSONDecoder()
    end = 0
    try:
        while start := _FILLED.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            yield value
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {error.lineno}, column {error.colno}: it is damaged, or is not JSON "
            f"({error.msg}). Correct it there."
        ) from None
    except (RecursionError, ValueError):
        raise _no_table(source) from None


def _frame_of_object(source: Source, content: dict[str, Any]) -> pd.DataFrame:
    """As pandas writes a frame, or a service wraps its records."""
    parts = list(content.values())
    lists = [part for part in parts if isinstance(part, list)]
    if isinstance(content.get("data"), list) and isinstance(content.get("columns"), list):
        frame = _frame_of_rows(source, content["data"])
        if frame.shape[1] == len(content["columns"]):
            return frame.set_axis(list(map(str, content["columns"])), axis=1)
    elif 1 < len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        require_table(source, len(parts[0]), len(parts))
        return pd.DataFrame(content)
    elif parts and all(isinstance(part, dict) for part in parts):
        rows = {key: None for part in parts for key in part}
        # The inner keys are pandas' row numbers, or else the names of the columns.
        if not all(key.isdigit() for key in rows):
            return _frame_of_rows(source, parts).set_axis(list(content))
        require_table(source, len(rows), len(parts))
        return pd.DataFrame(content, index=list(rows))
    elif len(lists) == 1:
        return _frame_of_rows(source, lists[0])
    raise _no_table(source)


def _frame_of_rows(source: Source, rows: list[Any]) -> pd.DataFrame:
    if all(isinstance(row, dict) for row in rows):
        records = [dict(_fields(row)) for row in rows]
        require_table(source, len(rows), len({key for record in records for key in record}))
        return pd.DataFrame(records)
    lengths = {len(row) if isinstance(row, list) else None for row in rows}
    if len(lengths) > 1 or any(isinstance(row, dict) for row in rows):
        raise _no_table(source)
    require_table(source, len(rows), lengths.pop() or 1)
    return pd.DataFrame(rows)


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Those of a nested object are named as in user.age."""
    for key, value in record.items():
        if isinstance(value, dict) and value.keys() != {"choices"}:  # That is a wrapped label.
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _no_table(source: Source) -> InputError:
    return InputError(
        f"{source} holds no table. Save an object for each row, in a list or one a line.\n"
        "A file of eigenvalues is for curvecast solve."
    )
