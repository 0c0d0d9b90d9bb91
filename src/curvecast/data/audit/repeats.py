"""Columns that say whom a row is about, as a patient's number does, and that repeat."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.data.tables.frames import Name, as_text, distinct_cells
from curvecast.data.tables.kinds import names_identifier

_SUFFIX = r"[ _.-]?(id|no|nr|num|nbr|number|code|key|name|#)?"
_PERSON = re.compile(
    r"(patient|subject|subj|participant|respondent|person|individual|speaker|writer|author|user"
    rf"|customer|client|student|donor|animal|household|family){_SUFFIX}|mrn|[psu]id|uuid",
    re.IGNORECASE,
)
_BATCH = re.compile(
    r"(group|session|case|account|member|device|machine|unit|document|doc|video|recording|study"
    rf"|batch|cluster|trial){_SUFFIX}",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?=.*\d\d)(?=.*[A-Za-z])[\w.-]+")
# With fewer values than these, a column is more likely a category. Its name is evidence too.
_FEWEST_PEOPLE = 5
_FEWEST_NAMED = 10
_FEWEST_CODES = 20
_LEAST_REPEATED_SHARE = 0.1


class Repeats(NamedTuple):
    name: Name
    values: int


def find_repeated_identifier(frame: pd.DataFrame) -> Repeats | None:
    """The one with the fewest values, whose groups most likely hold the others'."""
    found = (_repeats(name, column) for name, column in frame.items())
    return min(filter(None, found), key=lambda each: each.values, default=None)


def _repeats(name: Name, column: "pd.Series[Any]") -> Repeats | None:
    is_named = names_identifier(str(name)) or _BATCH.fullmatch(str(name))
    if _PERSON.fullmatch(str(name)):
        fewest = _FEWEST_PEOPLE
    elif is_named:
        fewest = _FEWEST_NAMED
    elif column.dtype.kind in "OU":
        fewest = _FEWEST_CODES
    else:
        return None
    codes, cells = distinct_cells(column)
    counts = np.bincount(codes)[[cell != "" for cell in cells]]
    if len(counts) < fewest or np.sum(counts - 1) < _LEAST_REPEATED_SHARE * len(column):
        return None
    texts = [as_text(cell).strip() for cell in cells if cell != ""]
    if fewest == _FEWEST_CODES:
        is_identifier = _are_codes(texts)
    else:
        is_identifier = not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", text) for text in texts)
    return Repeats(name, len(counts)) if is_identifier else None


def _are_codes(texts: list[str]) -> bool:
    """As P017 is. A quantity with its unit, or a date, starts with a digit."""
    return all(_CODE.fullmatch(text) and text[0].isalpha() for text in texts)
