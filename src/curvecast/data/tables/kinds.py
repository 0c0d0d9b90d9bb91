"""What a column holds: a feature, or something that a linear model cannot use."""

import re
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from curvecast.arrays import Floats
from curvecast.data.tables.cells import is_date, is_missing
from curvecast.data.tables.frames import Column, distinct_cells
from curvecast.data.tables.items import Items, are_files, are_prose, name_images
from curvecast.data.tables.levels import RowLevels

_IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|idx|row|unnamed(: 0| 1))|.*[a-z](Id|ID)")
_LONG_CODE_NAME = re.compile(r"(?i)phone|(\b|_)(tel|mobile|cell|fax|ssn|isbn|ean|barcode)(\b|_)")
_SMALLEST_LONG_CODE = 1e6
_STORED_INDEX_NAME = re.compile(r"__index_level_\d+__|__null_dask_index__")
_DIGIT_CODE = re.compile(r"[0-9]{4,}")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
# So few distinct words can be levels even where the table is too short to repeat them.
_FEW_LEVELS = 10
_MANY_LEVELS = 100
_WORDS_A_SENTENCE = 5
_FEWEST_SERIALS = 20


class Kind(Enum):
    """The name, in lower case, is public. The value is how the notes speak of such columns."""

    NUMBER = "numbers"
    CATEGORY = "categories"
    TEXT = "free text"
    IMAGE = "images"
    ROW_NUMBER = "row numbers"
    IDENTIFIER = "identifiers"
    FILE_NAME = "names of images that were not found"
    DATE = "dates"
    EMPTY = "empty"
    CONSTANT = "the same text throughout"
    DROPPED = "on request"

    @property
    def is_feature(self) -> bool:
        return self in (Kind.NUMBER, Kind.CATEGORY, Kind.TEXT, Kind.IMAGE)


def is_stored_index(name: str) -> bool:
    """Whether pandas or Dask wrote the column for a frame's nameless index."""
    return _STORED_INDEX_NAME.fullmatch(name) is not None


def names_identifier(name: str) -> bool:
    return _IDENTIFIER_NAME.fullmatch(name) is not None


def kind_of_numbers(
    name: str, numbers: Floats, index: "pd.Index[Any]", *, is_only_feature: bool
) -> Kind:
    """`index` is that of the column's frame."""
    # The name and the first value settle most columns, without a pass over their rows.
    if _LONG_CODE_NAME.search(name) and _are_long_codes(numbers[~np.isnan(numbers)]):
        return Kind.IDENTIFIER
    if np.isnan(numbers[0]):
        return Kind.EMPTY if np.isnan(numbers).all() else Kind.NUMBER
    if len(numbers) < 3:
        return Kind.NUMBER
    counts_rows = _count_rows(numbers, index)
    may_identify = name == "unnamed 1" or (names_identifier(name) and _are_mostly_distinct(numbers))
    # A file without a header calls its first column "1".
    may_identify |= name == "1" and not is_only_feature and _are_serials(numbers)
    if may_identify and (numbers == np.floor(numbers)).all():
        return Kind.ROW_NUMBER if counts_rows else Kind.IDENTIFIER
    # In a table of just x and y, an x of 1, 2, 3 is meant as the feature.
    return Kind.ROW_NUMBER if counts_rows and not is_only_feature else Kind.NUMBER


def _count_rows(numbers: Floats, index: "pd.Index[Any]") -> bool:
    """Whether they count up from 0 or 1, or did before the rows were filtered or shuffled."""
    if numbers[0] in (0, 1) and (numbers == numbers[0] + np.arange(len(numbers))).all():
        return True
    if index.dtype.kind not in "iu" or index.hasnans or numbers[0] - index[0] not in (0, 1):
        return False
    return index.is_unique and np.ptp(numbers - index.to_numpy(float)) == 0


def _are_serials(numbers: Floats) -> bool:
    is_a_year = numbers[0] > 1800 and numbers[-1] < 2100
    return len(numbers) >= _FEWEST_SERIALS and not is_a_year and bool((np.diff(numbers) > 0).all())


def _are_long_codes(numbers: Floats) -> bool:
    are_long = (numbers >= _SMALLEST_LONG_CODE) & (numbers == np.floor(numbers))
    return bool(are_long.all()) and _are_mostly_distinct(numbers)


def _are_mostly_distinct(numbers: Floats) -> bool:
    return 2 * len(np.unique(numbers)) > len(numbers)


def holds_digit_codes(column: Column) -> bool:
    """Whether it is text of digits, all of one length, that is no quantity: postcodes, say."""
    _, cells = distinct_cells(column)
    texts = [cell for cell in cells if isinstance(cell, str)]
    codes = [text for text in texts if not is_missing(text)]
    if len(texts) < len(cells) or len(set(map(len, codes))) != 1:
        return False
    if not all(map(_DIGIT_CODE.fullmatch, codes)) or all(map(_YEAR.fullmatch, codes)):
        return False
    if any(code.startswith("0") for code in codes):
        return True
    # A marker such as ? is reason enough for a column of numbers to be text.
    has_marker = any(text and is_missing(text) for text in texts)
    return not has_marker and 2 * len(codes) <= len(column)


def kind_of_levels(levels: RowLevels) -> Kind:
    present = levels[levels != ""]
    distinct = set(present)
    if 2 * sum(map(is_date, distinct)) > len(distinct):
        return Kind.DATE
    if len(set(levels)) == 1:
        return Kind.CONSTANT
    never_repeats = len(distinct) == len(levels) > 2
    if never_repeats or len(distinct) > max(_FEW_LEVELS, len(present) / 2):
        return Kind.IDENTIFIER
    return Kind.CATEGORY


def kind_of_words(levels: RowLevels, items: Items, *, is_only_feature: bool) -> Kind:
    """`levels` and `items` are one column, folded and as typed."""
    kind = kind_of_levels(levels)
    if kind not in (Kind.IDENTIFIER, Kind.CATEGORY):
        return kind
    if name_images(items):
        return Kind.IMAGE if are_files(items) else Kind.FILE_NAME
    if kind is Kind.IDENTIFIER:
        # Single words, such as surnames, are texts only if there is nothing else to learn from.
        return Kind.TEXT if are_prose(items, 1 if is_only_feature else 2) else kind
    is_varied = len(set(levels)) > _MANY_LEVELS
    return Kind.TEXT if is_varied and are_prose(items, _WORDS_A_SENTENCE) else kind
