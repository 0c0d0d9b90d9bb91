"""What the text of a single cell looks like: missing, a number or a date."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from curvecast.data.tables.names import fold, tidy

# SPSS exports #NULL!, and MySQL and PostgreSQL \N.
MISSING = frozenset(
    {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "(null)", "[null]", "#null!", "\\n"}
)
# Among words these can be real levels ("none", or the classes + and -).
MISSING_NUMBER = MISSING | {"none", "missing", "sysmis", "-", "--", "–", "—", "."}
INFINITE = frozenset({"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"})

_DIGITS = r"[.,]?\d(?:[\d.,'’]|\ (?=\d{3}))*(?:e[-+]?\d+)?"
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_NUMBER = re.compile(
    rf"""(?P<bracket>\()? (?P<sign>[-+]?) (?P<currency>[$€£¥₹]?) \ ? (?P<late_sign>-?)
    (?P<digits>{_DIGITS}) (?P<last_sign>-?)
    (?:\ ?(?P<unit>[%$€£¥₹]|[^\W\d_]{{1,3}})|\ (?P<word>[^\d\s().,+-]{{1,12}}[23]?))?
    (?(bracket)\))""",
    re.VERBOSE,
)
_FILE_NAME = re.compile(r"\d+\.[a-z]{3}")
# How the digits look under each decimal mark, with or without groups of thousands.
_UNDER_MARK = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:{re.escape(group)}\d\d)+"
        rf"{re.escape(group)}\d{{3}})(?:[{mark}]\d*)?(?:e[-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[t ]{_TIME})?|{_TIME}"
)
_OPEN_ENDED = re.compile(r"[<>≤≥]=? ?\d+|\d+ ?\+|(?:\d+[ -]?(?:or |and )?)?(?:more|plus|over|less)")
# Units that may stand for a factor (1.2k, $3bn) or a level (2a).
_NOT_ONLY_A_UNIT = re.compile(r"[$€£¥₹]?(?:[a-z]|[bmt]n|mio|mln|thousand|[bm]illion)")
# A milliwatt is no megawatt, and a bit no byte.
_CASE_MATTERS = re.compile(r"m(?:[wa]h?|[vjnω]|ev|hz|pa|ohm)|[kmgt]b(?:/s|ps)?")


class Numeral(NamedTuple):
    values: dict[str, float]
    """Under each decimal mark that fits: "1,234" has two, "1,5" has one, and a word has none."""
    unit: str = ""


def read_numeral(cell: str) -> Numeral:
    """The cell must be folded."""
    parts = _NUMBER.fullmatch(cell.replace("−", "-").replace("–", "-"))
    if parts is None or _FILE_NAME.fullmatch(cell):
        return Numeral({})
    negative = parts["bracket"] or "-" in parts.group("sign", "late_sign", "last_sign")
    values = {}
    for mark, pattern in _UNDER_MARK.items():
        if pattern.fullmatch(parts["digits"]):
            plain = re.sub(rf"[^\de{mark}+-]", "", parts["digits"]).replace(mark, ".")
            values[mark] = -float(plain) if negative else float(plain)
    return Numeral(values, parts["currency"] + (parts["unit"] or parts["word"] or ""))


def with_cased_unit(numeral: Numeral, cell: str) -> Numeral:
    """The unit as the unfolded cell spells it, where its letter case is part of its meaning."""
    if not _CASE_MATTERS.fullmatch(numeral.unit):
        return numeral
    return numeral._replace(unit=tidy(cell).removesuffix(")")[-len(numeral.unit) :])


def proven_marks(numerals: Iterable[Numeral]) -> list[str]:
    """The decimal mark of each numeral that only one fits."""
    return [mark for numeral in numerals if len(numeral.values) == 1 for mark in numeral.values]


def may_omit(unit: str, value: float) -> bool:
    """Whether a bare number means the same as with the unit. Beside 45%, 0.45 may not."""
    is_doubtful = _NOT_ONLY_A_UNIT.fullmatch(unit) or (unit == "%" and abs(value) <= 1)
    return value == 0 or not is_doubtful


def is_open_ended(cell: str) -> bool:
    """Whether a folded cell is the end of a scale of counts, such as 3+, >5 or 5more."""
    return _OPEN_ENDED.fullmatch(cell) is not None


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return fold(cell) in MISSING_NUMBER


def is_figure(cell: str) -> bool:
    """Whether a cell is a number or a date, rather than a word."""
    if _PLAIN_NUMBER.fullmatch(cell):  # Most are, and a wide table has thousands to judge.
        return True
    cell = fold(cell)
    return bool(read_numeral(cell).values) or is_date(cell)
