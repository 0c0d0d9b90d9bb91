"""What a column holds: a feature, or something that a linear model cannot use."""

import re
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.io.names import fold, tidy
from curvecast.io.tables.cells import MISSING, is_date
from curvecast.io.tables.table import Table

_IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|idx|row|unnamed(: 0| 1))|.*[a-z](Id|ID)")
# So few distinct words can be levels even where the table is too short to repeat them.
_FEW_LEVELS = 10


class Kind(Enum):
    """The value is how the notes speak of such columns."""

    NUMBER = "numbers"
    CATEGORY = "categories"
    ROW_NUMBER = "row numbers"
    IDENTIFIER = "identifiers or free text"
    DATE = "dates"
    EMPTY = "empty"
    CONSTANT = "the same text throughout"


def read_words(table: Table, name: str) -> NDArray[Any]:
    """A column's text as levels, the same for every case and spacing, and "" where missing."""
    codes, spellings = pd.factorize(table.text(name))
    levels = ["" if level in MISSING else level for level in map(_level, spellings)]
    return np.array(levels, dtype=object)[codes]


def _level(spelling: str) -> str:
    return fold(spelling).removesuffix(".")


def usual_spellings(table: Table, name: str) -> dict[str, str]:
    """For each level, the way that the file most often spells it."""
    rarest_first = table.text(name).value_counts().index[::-1]
    return {_level(spelling): tidy(spelling) for spelling in rarest_first}


def differs_by_case(table: Table, name: str) -> bool:
    """Whether `read_words` merges spellings by letter case, which may matter, as in AA and Aa."""
    spellings = {tidy(cell) for cell in table.text(name).unique()}
    levels = [level for level in map(fold, spellings) if level not in MISSING]
    return len(set(levels)) < len(levels)


def kind_of_numbers(name: str, numbers: Floats, *, is_only_feature: bool) -> Kind:
    if np.isnan(numbers).all():
        return Kind.EMPTY
    if len(numbers) < 3 or not (numbers == np.floor(numbers)).all():
        return Kind.NUMBER
    counts_rows = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    if name == "unnamed 1" or (
        _IDENTIFIER_NAME.fullmatch(name) and 2 * len(np.unique(numbers)) > len(numbers)
    ):
        return Kind.ROW_NUMBER if counts_rows else Kind.IDENTIFIER
    # In a table of just x and y, an x of 1, 2, 3 is meant as the feature.
    return Kind.ROW_NUMBER if counts_rows and not is_only_feature else Kind.NUMBER


def kind_of_words(words: NDArray[Any]) -> Kind:
    present = words[words != ""]
    levels = set(present)
    if 2 * sum(map(is_date, levels)) > len(levels):
        return Kind.DATE
    if len(set(words)) == 1:
        return Kind.CONSTANT
    never_repeats = len(levels) == len(words) > 2
    if never_repeats or len(levels) > max(_FEW_LEVELS, len(present) / 2):
        return Kind.IDENTIFIER
    return Kind.CATEGORY
