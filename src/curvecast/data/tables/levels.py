"""A column as categories, whose levels are the same for every letter case and spacing."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from curvecast.data.tables.cells import MISSING
from curvecast.data.tables.frames import Column, as_text, distinct_cells
from curvecast.data.tables.missing import Markers
from curvecast.data.tables.names import fold, tidy

RowLevels: TypeAlias = NDArray[np.object_]
"""Each row's level, which is "" where missing."""


def read_levels(column: Column, markers: Markers) -> RowLevels:
    codes, cells = distinct_cells(column)
    gaps = {_level(word) for word in markers.words}
    levels = (_level(as_text(cell)) for cell in cells)
    return np.array(["" if level in gaps else level for level in levels], dtype=object)[codes]


def marker_counts(column: Column) -> dict[str, int]:
    """How many rows hold each of the usual markers that could also be a level, as NA could."""
    codes, cells = distinct_cells(column)
    spellings = (tidy(as_text(cell)) for cell in cells)
    return {
        spelling: int(count)
        for spelling, count in zip(spellings, np.bincount(codes), strict=True)
        if fold(spelling) in MISSING and spelling.isalpha()
    }


def usual_spellings(column: Column) -> dict[str, str]:
    """For each level, the way that the column most often spells it."""
    codes, cells = distinct_cells(column)
    usual: dict[str, str] = {}
    for code in np.argsort(-np.bincount(codes), kind="stable"):
        spelling = as_text(cells[code])
        usual.setdefault(_level(spelling), tidy(spelling))
    return usual


def differs_by_case(column: Column) -> bool:
    """Whether a level merges spellings by letter case, which may matter, as in AA and Aa."""
    _, cells = distinct_cells(column)
    spellings = {tidy(as_text(cell)) for cell in cells}
    levels = [level for level in map(str.casefold, spellings) if level not in MISSING]
    return len(set(levels)) < len(levels)


def _level(spelling: str) -> str:
    return fold(spelling).removesuffix(".").replace("–", "-")
