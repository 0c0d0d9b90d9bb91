"""Columns that hold a list of numbers in each cell, such as embeddings, as a column an entry."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.arrays import Floats
from curvecast.data.tables.cells import is_missing
from curvecast.resources import require_memory

# As JSON, Python, NumPy, torch and PostgreSQL print a list.
_WRITTEN = re.compile(r"(?:(?:array|tensor)\()?\[(.*)\](?:,[^()]*\)|\))?|\{(.*)\}", re.DOTALL)
_WRAPPED_ENTRY = re.compile(r"np\.\w+\(([^()]*)\)")
_ABSENT_ENTRY = re.compile(r"null|NULL|None")
_PUNCTUATION = str.maketrans("[],", "   ")
_NO_VECTOR = np.empty(0)


class Expansion(NamedTuple):
    frame: pd.DataFrame
    entries: dict[str, str]
    """For each new column, the column of lists that it came from."""
    faults: dict[str, str]
    """For each column of lists that stayed as it was, the reason."""


class _UnusableError(Exception):
    """A column starts as lists of numbers, but makes no matrix."""


def expand_vectors(frame: pd.DataFrame, place: str = "row") -> Expansion:
    """The column v becomes v[0], v[1] and so on. An empty list is missing.

    `place` is what the index counts.
    """
    parts = []
    entries: dict[str, str] = {}
    faults = {}
    done = 0
    for position, (name, dtype) in enumerate(frame.dtypes.items()):
        try:
            matrix = _as_matrix(frame[name], place) if dtype.kind in "OU" else None
        except _UnusableError as error:
            faults[str(name)] = str(error)
            continue
        if matrix is not None:
            names = [f"{name}[{entry}]" for entry in range(matrix.shape[1])]
            if taken := frame.columns.intersection(names).tolist():
                faults[str(name)] = f"another column is named {taken[0]!r}"
                continue
            parts.append(frame.iloc[:, done:position])
            parts.append(pd.DataFrame(matrix, frame.index, names, copy=False))
            entries |= dict.fromkeys(names, str(name))
            done = position + 1
    if parts:
        frame = pd.concat([*parts, frame.iloc[:, done:]], axis=1)
    return Expansion(frame, entries, faults)


def _as_matrix(column: "pd.Series[Any]", place: str) -> Floats | None:
    """None if its first value is no list of numbers."""
    matrix = None
    for position, (row, cell) in enumerate(column.items()):
        vector = _as_vector(cell)
        if vector is None:
            if isinstance(cell, str) and _is_shortened(cell):
                raise _UnusableError(f"the one in {place} {row} was shortened with ...")
            if matrix is None:
                return None
            raise _UnusableError(f"{str(cell)[:40]!r} in {place} {row} is no list of numbers")
        if not len(vector):
            continue
        if matrix is None:
            work = f"Reading {len(column):,} lists of {len(vector):,} numbers in {column.name!r}"
            require_memory(24.0 * len(column) * len(vector), work, "Use fewer rows.")
            matrix = np.full((len(column), len(vector)), np.nan, order="F")
        if len(vector) != matrix.shape[1]:
            raise _UnusableError(
                f"the first has {matrix.shape[1]:,} entries, but the one in {place} {row} has "
                f"{len(vector):,}"
            )
        matrix[position] = vector
    return matrix


def _as_vector(cell: Any) -> Floats | None:
    """Empty where the cell is missing, and None if it is no list of numbers."""
    if isinstance(cell, str):
        return _NO_VECTOR if len(cell) < 10 and is_missing(cell) else _parsed(cell)
    if not isinstance(cell, list | tuple | np.ndarray):
        return _NO_VECTOR if pd.api.types.is_scalar(cell) and pd.isna(cell) else None
    if len(cell) and isinstance(cell[0], str):
        return None
    try:
        # Arrow gives a list of lists as an array of arrays.
        is_nested = isinstance(cell, np.ndarray) and cell.dtype.kind == "O"
        vector = np.asarray(list(cell) if is_nested else cell)
        return vector.astype(float).ravel() if vector.dtype.kind in "biufO" else None
    except (TypeError, ValueError, OverflowError):
        return None


def _parsed(cell: str) -> Floats | None:
    found = _WRITTEN.fullmatch(cell.strip())
    if found is None:
        return None
    inside = _WRAPPED_ENTRY.sub(r"\1", found[1] or found[2] or "")
    try:
        return np.array(_ABSENT_ENTRY.sub("nan", inside).translate(_PUNCTUATION).split(), float)
    except ValueError:
        return None


def _is_shortened(cell: str) -> bool:
    return "..." in cell and _parsed(cell.replace("...", "")) is not None
