"""The labels in one cell: a plain one, a list, a tool's wrapping, or several joined by a mark."""

import json
import re
from ast import literal_eval
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from curvecast.data.tables.frames import as_text

Tags: TypeAlias = tuple[str, ...]

JOINING_MARKS = "|;,#"
_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[-\d.]++"""
# Python would read NumPy's ['a' 'b'] as ['ab'].
_WITHOUT_COMMAS = re.compile(rf"\[\s*+(?:(?:{_ITEM})\s*+)++\]")


def unprinted(cell: Any) -> Any:
    """The list or record that JSON, Python or NumPy printed. Any other cell stays as it is."""
    if isinstance(cell, np.ndarray):
        return cell.tolist()
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{")):
        return cell
    if _WITHOUT_COMMAS.fullmatch(text):
        text = f"[{', '.join(re.findall(_ITEM, text))}]"
    for parse in (json.loads, literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return cell


def tags_of(cell: Any) -> Tags | None:
    """None if it holds anything but labels of the whole item, as spans and boxes do."""
    match value := unprinted(cell):
        case {"choices": inner} | {"rating": inner} | {"number": inner} if len(value) == 1:
            return tags_of(inner)
        case {"taxonomy": [*paths]} if len(value) == 1:
            return tuple(" > ".join(tags_of(path) or ()) for path in paths)
        case [dict(only)]:
            return tags_of(only)
        case [*items] if all(map(pd.api.types.is_scalar, items)):
            return tuple(as_text(item) for item in items if pd.notna(item) and item != "")
        case list() | dict():
            return None
        case str() if value.startswith("[{"):  # Records that hold NumPy's arrays.
            return None
    return tags_of([value if pd.api.types.is_scalar(value) else str(value)])


def split(cell: str, mark: str) -> Tags:
    return tuple(tag for part in cell.split(mark) if (tag := part.strip()))


def joining_mark(cells: Mapping[str, int]) -> str:
    """The mark that joins tags in these cells, which come with their counts of rows, or "".

    "Paris, France" is one class, since Paris comes in no other combination.
    """
    for mark in JOINING_MARKS:
        sets = {cell: frozenset(split(cell, mark)) for cell in cells}
        if len(set(map(len, sets.values()))) < 2:
            continue
        combinations = Counter(tag for tags in set(sets.values()) for tag in tags)
        joined = [cell for cell, tags in sets.items() if len(tags) > 1]
        recurring = [cell for cell in joined if all(combinations[tag] > 1 for tag in sets[cell])]
        if 2 * sum(cells[cell] for cell in recurring) > sum(cells[cell] for cell in joined):
            return mark
    return ""
