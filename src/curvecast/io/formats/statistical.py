"""Stata's and SPSS's files, by pyreadstat."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from curvecast.io import limits
from curvecast.io.source import Source
from curvecast.resources import optional

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table


def read_stata(source: Source) -> "Table":
    return _read(source, "a Stata file", optional("pyreadstat", "stata").read_dta)


def read_spss(source: Source) -> "Table":
    return _read(source, "an SPSS file", optional("pyreadstat", "spss").read_sav)


def _read(source: Source, kind: str, read: Callable[..., Any]) -> "Table":
    """The file's own codes for missing values come as NaN."""
    from curvecast.io.tables.typed import table_from_frame

    with source.binary(kind, Exception) as stream:
        _, header = read(stream, metadataonly=True, encoding=source.encoding)
        rows = header.number_rows or 0
        size = rows * sum(header.variable_storage_width.values())
        limits.require_bytes(source, size, 2 * size)
        # The reader holds each cell as an object at first.
        limits.require_table(source, rows, header.number_columns, copies=2)
        stream.seek(0)
        frame, header = read(stream, encoding=source.encoding)
    for name, labels in header.variable_value_labels.items():
        # Labels on only some values, such as a scale's ends, leave it a column of numbers.
        if name in frame and frame[name].dropna().isin(labels).all():
            frame[name] = frame[name].map(labels).astype("category")
    return table_from_frame(source, frame)
