"""Columns whose cells are whole items, texts or images."""

import os
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from curvecast.data.tables.frames import Column, as_text, distinct_cells
from curvecast.data.tables.names import IMAGE_NAME

Items: TypeAlias = NDArray[np.object_]
"""Each row's text, or its image's path. It is "" where missing."""

_FILE_OR_ADDRESS = re.compile(r"[\w ()/\\:.-]*\w\.[a-z]\w{1,3}|\S*(://|@)\S+", re.IGNORECASE)
_UNSPACED_LETTER = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
)
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words."""
_LETTERS_A_WORD = 3
_MOST_WORDS_A_NAME = 3
_JUDGED_CELLS = 200


def read_items(column: Column) -> Items:
    codes, cells = distinct_cells(column)
    return np.array([as_text(cell).strip() for cell in cells], object)[codes]


def name_images(items: Items) -> bool:
    return _mostly(IMAGE_NAME.fullmatch, items)


def are_files(items: Items) -> bool:
    return _mostly(os.path.isfile, items)


def are_prose(items: Items, fewest_words: int) -> bool:
    """Whether most cells have so many words, and are no names, codes, dates or addresses."""

    def is_prose(cell: str) -> bool:
        words = cell.split()
        count = max(len(words), len(_UNSPACED_LETTER.findall(cell)) / _LETTERS_A_WORD)
        is_worded = sum(map(str.isdigit, cell)) < sum(map(str.isalpha, cell)) / 2
        is_name = 1 < len(words) <= _MOST_WORDS_A_NAME and cell.istitle()
        is_code = count < 2 and not cell.isalpha()
        is_other = is_name or is_code or _FILE_OR_ADDRESS.fullmatch(cell[:300])
        return count >= fewest_words and is_worded and not is_other

    return _mostly(is_prose, items)


def _mostly(holds: Callable[[str], Any], items: Items) -> bool:
    present = items[items != ""]
    some = present[:: max(len(present) // _JUDGED_CELLS, 1)]
    return 2 * sum(bool(holds(each)) for each in some) > len(some)
