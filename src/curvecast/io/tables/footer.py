"""Which of the last rows of a table are remarks or totals, and no data."""

import csv
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.io.names import fold
from curvecast.io.tables.cells import is_figure

_TOTALS = re.compile(r"(grand )?totals?:?|sum:?")
_FEWEST_SUMMED, _COLUMNS_SUMMED, _LONGEST_FOOTNOTE = 6, 50, 10


class Row(NamedTuple):
    line: int
    text: str
    width: int


def closing_remarks(body: Sequence[Row], width: int, dialect: dict[str, Any]) -> int:
    """How many of the last rows are comments, or footnotes below a gap."""
    # Data may start with # too, as in #1 or #ff0000.
    comments = takewhile(
        lambda row: row.text.startswith("# " if row.width == width else "#"), reversed(body)
    )
    if body and not body[0].text.startswith("#") and (count := len(list(comments))):
        return count
    found = 0
    for count in range(1, min(len(body), _LONGEST_FOOTNOTE) if width > 2 else 0):
        filled = _filled(body[-count], dialect)
        if len(filled) > 1 or is_figure(filled[0]):
            break
        if body[-count].line > body[-count - 1].line + 1:
            found = count
    return found


def labelled_totals(body: Sequence[Row], dialect: dict[str, Any]) -> bool:
    # A word that earlier rows use too is a category's level.
    return any(
        _TOTALS.fullmatch(label) and not any(label in row.text.lower() for row in body[:-1])
        for label in _filled(body[-1], dialect)
    )


def ends_in_sums(cells: pd.DataFrame) -> bool:
    """Whether most numbers of the last row are the sums of those above, as AutoSum leaves them."""
    if len(cells) <= _FEWEST_SUMMED:
        return False
    values = cells.iloc[:, -_COLUMNS_SUMMED:].select_dtypes("number").to_numpy(float)
    above, last = values[:-1], values[-1]
    # A sum of one or two values, or of none, is met by chance.
    telling = np.isfinite(last) & ((np.abs(above) > 0).sum(axis=0) >= _FEWEST_SUMMED) & (last != 0)
    with np.errstate(all="ignore"):
        sums = np.isclose(last, np.nansum(above, axis=0), rtol=1e-3, atol=0)[telling]
        # So is a small sum of both signs.
        stands_out = (np.abs(last) > np.nan_to_num(np.abs(above)).max(axis=0))[telling]
    return bool(2 * sums.sum() > len(sums) and (sums.sum() > 2 or (sums & stands_out).any()))


def _filled(row: Row, dialect: dict[str, Any]) -> list[str]:
    return [fold(cell) for cell in next(csv.reader([row.text], **dialect)) if cell.strip()] or [""]
