"""Stata's and SPSS's files, by pyreadstat."""

import codecs
from collections.abc import Callable
from typing import Any

from curvecast.errors import InputError
from curvecast.io import limits
from curvecast.io.source import Source
from curvecast.io.tables.table import Table
from curvecast.io.tables.typed import table_from_frame
from curvecast.resources import optional

_ICONV_NAMES = {"utf-8-sig": "utf-8", "mac-roman": "macintosh", "mac-latin2": "mac-centraleurope"}
_ENCODING_FAULTS = ("unsupported character set", "Unable to convert string", "codec can't decode")


def read_stata(source: Source) -> Table:
    return _read(source, "a Stata file", optional("pyreadstat", "stata").read_dta)


def read_spss(source: Source) -> Table:
    return _read(source, "an SPSS file", optional("pyreadstat", "spss").read_sav)


def _read(source: Source, kind: str, read: Callable[..., Any]) -> Table:
    """The file's own codes for missing values come as NaN."""
    failure = optional("pyreadstat", "stata").ReadstatError
    encoding = source.encoding and _iconv_name(source.encoding)
    with source.binary(kind, failure) as stream:
        try:
            _, header = read(stream, metadataonly=True, encoding=encoding)
            rows = header.number_rows or 0
            size = rows * sum(header.variable_storage_width.values())
            limits.require_bytes(source, size, 2 * size)
            # The reader holds each cell as an object at first.
            limits.require_table(source, rows, header.number_columns, copies=2)
            stream.seek(0)
            frame, header = read(stream, encoding=encoding)
        except (failure, UnicodeError) as error:
            if not any(fault in str(error) for fault in _ENCODING_FAULTS):
                raise
            raise InputError(
                f"{source} cannot be read as {source.encoding or 'the encoding that it names'}: "
                f"{error}. Name another --encoding."
            ) from None
    for name, labels in header.variable_value_labels.items():
        # Labels on only some values, such as a scale's ends, leave it a column of numbers.
        if name in frame and frame[name].dropna().isin(labels).all():
            frame[name] = frame[name].map(labels).astype("category")
    return table_from_frame(source, frame)


def _iconv_name(encoding: str) -> str:
    """pyreadstat decodes by iconv, which knows few of Python's spellings."""
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        return encoding
    return _ICONV_NAMES.get(name, name.replace("_", "-"))
