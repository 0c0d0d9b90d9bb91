"""Which of the last rows of a table are remarks or totals, and no data."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from curvecast.data.tables.cells import is_figure, is_missing
from curvecast.data.tables.names import fold
from curvecast.io.tables.grid import Grid, Row

_TOTALS = re.compile(r"(grand )?totals?:?|sum:?")
_FEWEST_SUMMED = 6
_COLUMNS_SUMMED = 50
_LONGEST_FOOTNOTE = 10


def closing_remarks(grid: Grid, body: Sequence[Row], width: int) -> int:
    """How many of the last rows are comments, which only text has, or footnotes."""
    if grid.separator and (count := _comments(body, width)):
        return count
    # In a narrower table, a row of data with a gap would pass for a footnote.
    return _footnotes(grid, body) if width > 2 else 0


def _comments(body: Sequence[Row], width: int) -> int:
    # Data may start with # too, as in #1 or #ff0000.
    if not body or body[0].text.startswith("#"):
        return 0
    comments = takewhile(
        lambda row: row.text.startswith("# " if row.width == width else "#"), reversed(body)
    )
    return len(list(comments))


def _footnotes(grid: Grid, body: Sequence[Row]) -> int:
    """They follow a gap, or put a word where the table has numbers."""
    found = 0
    for count in range(1, min(len(body), _LONGEST_FOOTNOTE)):
        filled = _filled(grid, body[-count])
        if len(filled) > 1 or any(map(is_figure, filled)):
            break
        follows_gap = body[-count].line > body[-count - 1].line + 1
        if follows_gap or _has_word_under_figure(grid, body[-count], body[0]):
            found = count
    return found


def _has_word_under_figure(grid: Grid, row: Row, above: Row) -> bool:
    pairs = zip(grid.fields(row), grid.fields(above), strict=False)
    return any(is_figure(top) and not is_missing(cell) for cell, top in pairs)


def labelled_totals(grid: Grid, body: Sequence[Row]) -> bool:
    # A word that earlier rows use too is a category's level.
    return any(
        _TOTALS.fullmatch(label) and not any(label in row.text.lower() for row in body[:-1])
        for label in _filled(grid, body[-1])
    )


def ends_in_sums(frame: pd.DataFrame) -> bool:
    """Whether most numbers of the last row are the sums of those above, as AutoSum leaves them."""
    if len(frame) <= _FEWEST_SUMMED:
        return False
    numbers = frame.iloc[:, -_COLUMNS_SUMMED:].select_dtypes("number")
    values = numbers.to_numpy(float, na_value=np.nan)
    above = values[:-1]
    last = values[-1]
    # A sum of one or two values, or of none, is met by chance.
    telling = np.isfinite(last) & ((np.abs(above) > 0).sum(axis=0) >= _FEWEST_SUMMED) & (last != 0)
    with np.errstate(all="ignore"):
        sums = np.isclose(last, np.nansum(above, axis=0), rtol=1e-3, atol=0)[telling]
        # So is a small sum of both signs.
        stands_out = (np.abs(last) > np.nan_to_num(np.abs(above)).max(axis=0))[telling]
    return bool(2 * sums.sum() > len(sums) and (sums.sum() > 2 or (sums & stands_out).any()))


def _filled(grid: Grid, row: Row) -> list[str]:
    return [fold(field) for field in grid.fields(row) if field.strip()]
