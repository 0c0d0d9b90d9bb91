"""Columns that hold a list of numbers in each cell, such as embeddings, as a column an entry."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from curvecast.arrays import Floats
from curvecast.checks import as_array
from curvecast.data.tables.cells import is_missing
from curvecast.data.tables.frames import Column, Name
from curvecast.errors import InputError
from curvecast.resources import require_memory

# As JSON, Python, NumPy, torch and PostgreSQL print a list.
_WRITTEN = re.compile(r"(?:(?:array|tensor)\()?\[(.*)\](?:,[^()]*\)|\))?|\{(.*)\}", re.DOTALL)
# With a comma and a space, since (3) is an accountant's −3, and (3,5) may be one too.
_TUPLE = re.compile(r"c?\((.*, .*)\)", re.DOTALL)
_FEWEST_BARE = 8
"""Fewer numbers without brackets may be a date, a telephone number or groups of thousands."""
_BARE = re.compile(rf"(?:[-+\d.eE]++[,;\s]++){{{_FEWEST_BARE - 1},}}+[-+\d.eE]++")
_SPARK_FIELDS = {"type", "size", "indices", "values"}
_WRAPPED_ENTRY = re.compile(r"np\.\w+\(([^()]*)\)")
_ABSENT_ENTRY = re.compile(r"null|NULL|None")
_PUNCTUATION = str.maketrans(dict.fromkeys("[],;'\"", " "))
_NO_VECTOR = np.empty(0)

Place: TypeAlias = Callable[[Any], str]
"""How messages speak of the row that has a label in the index."""
_ROW: Place = "row {}".format


class Expansion(NamedTuple):
    frame: pd.DataFrame
    entries: dict[Name, Name]
    """For each new column, the column of lists that it came from."""
    faults: dict[Name, str]
    """For each column of lists that stayed as it was, the reason."""


class _UnusableError(Exception):
    """A column starts as lists of numbers, but makes no matrix."""


def expand_vectors(
    frame: pd.DataFrame, place: Place = _ROW, kept: Collection[Name] = ()
) -> Expansion:
    """The column v becomes v[0], v[1] and so on. An empty list is missing.

    The columns in `kept` stay as they are.
    """
    parts = []
    entries: dict[Name, Name] = {}
    faults = {}
    done = 0
    for position, (name, dtype) in enumerate(frame.dtypes.items()):
        if dtype.kind not in "OU" or name in kept:
            continue
        try:
            matrix = _as_matrix(frame[name], place)
        except _UnusableError as error:
            faults[name] = str(error)
            continue
        if matrix is not None:
            names = _entry_names(name, matrix.shape[1])
            if taken := frame.columns.intersection(names).tolist():
                faults[name] = f"another column is named {taken[0]!r}"
                continue
            parts.append(frame.iloc[:, done:position])
            parts.append(pd.DataFrame(matrix, frame.index, names, copy=False))
            entries |= dict.fromkeys(names, name)
            done = position + 1
    if parts:
        frame = pd.concat([*parts, frame.iloc[:, done:]], axis=1)
    return Expansion(frame, entries, faults)


def expand_as_fitted(frame: pd.DataFrame, widths: Mapping[Name, int]) -> pd.DataFrame:
    """These columns must hold lists of these lengths, or gaps."""
    parts = [frame.drop(columns=list(widths))]
    for name, width in widths.items():
        try:
            matrix = _as_matrix(frame[name], _ROW, width)
        except _UnusableError as error:
            raise InputError(
                f"The lists in {name!r} cannot be read: {error}. Give each {width:,} numbers."
            ) from None
        parts.append(pd.DataFrame(matrix, frame.index, _entry_names(name, width), copy=False))
    return pd.concat(parts, axis=1)


def is_spark_vector(fields: Iterable[str]) -> bool:
    """Whether a record has the fields in which Spark's MLlib stores a vector."""
    return set(fields) == _SPARK_FIELDS


def _entry_names(name: Name, width: int) -> list[str]:
    return [f"{name}[{entry}]" for entry in range(width)]


def _as_matrix(column: Column, place: Place, width: int | None = None) -> Floats | None:
    """Without a `width`, None if its first value is no list of numbers."""
    matrix = None if width is None else _gaps(column, width)
    for position, (row, cell) in enumerate(column.items()):
        vector = _as_vector(cell)
        if vector is None:
            if isinstance(cell, str) and _is_shortened(cell):
                raise _UnusableError(f"the one in {place(row)} was shortened with ...")
            if matrix is None:
                return None
            raise _UnusableError(f"the cell in {place(row)} is no list of numbers")
        if not len(vector):
            continue
        if matrix is None:
            matrix = _gaps(column, len(vector))
        if len(vector) != matrix.shape[1]:
            raise _UnusableError(
                f"the first has {matrix.shape[1]:,} entries, but the one in {place(row)} has "
                f"{len(vector):,}"
            )
        matrix[position] = vector
    return matrix


def _gaps(column: Column, width: int) -> Floats:
    work = f"Reading {len(column):,} lists of {width:,} numbers in {column.name!r}"
    require_memory(24.0 * len(column) * width, work, "Use fewer rows.")
    return np.full((len(column), width), np.nan, order="F")


def _as_vector(cell: Any) -> Floats | None:
    """Empty where the cell is missing, and None if it is no list of numbers."""
    if isinstance(cell, str):
        return _NO_VECTOR if len(cell) < 10 and is_missing(cell) else _parsed(cell)
    if isinstance(cell, dict) and is_spark_vector(cell):
        return _from_spark(cell)
    if hasattr(cell, "detach"):
        cell = as_array("X", cell)
    if not isinstance(cell, list | tuple | np.ndarray):
        return _NO_VECTOR if pd.api.types.is_scalar(cell) and pd.isna(cell) else None
    try:
        # Arrow gives a list of lists as an array of arrays.
        is_nested = isinstance(cell, np.ndarray) and cell.dtype.kind == "O"
        vector = np.asarray(list(cell) if is_nested else cell)
        return vector.astype(float).ravel() if vector.dtype.kind in "biufOU" else None
    except (TypeError, ValueError, OverflowError):
        return None


def _from_spark(cell: Mapping[str, Any]) -> Floats | None:
    """A sparse vector lists only the entries that are not zero."""
    values = _as_vector(cell["values"])
    if values is None or cell["indices"] is None:
        return values
    try:
        vector = np.zeros(int(cell["size"]))
        vector[np.asarray(cell["indices"], int)] = values
    except (IndexError, TypeError, ValueError):
        return None
    return vector


def _parsed(cell: str) -> Floats | None:
    entries = _written_entries(cell.strip())
    if entries is None:
        return None
    inside = _WRAPPED_ENTRY.sub(r"\1", entries)
    try:
        return np.array(_ABSENT_ENTRY.sub("nan", inside).translate(_PUNCTUATION).split(), float)
    except ValueError:
        return None


def _written_entries(cell: str) -> str | None:
    if found := _WRITTEN.fullmatch(cell):
        return found[1] or found[2] or ""
    if found := _TUPLE.fullmatch(cell):
        return found[1]
    # Between semicolons, a comma is a decimal mark.
    is_plain = not ("," in cell and ";" in cell)
    return cell if is_plain and _BARE.fullmatch(cell) else None


def _is_shortened(cell: str) -> bool:
    return "..." in cell and _parsed(cell.replace("...", "")) is not None
