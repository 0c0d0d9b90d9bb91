"""Numbers and lists, as a sentence says them. Large numbers are written out, with commas."""

import math
from collections.abc import Iterable
from typing import NamedTuple

_LONGEST_PLAIN = 1e15


class Price(NamedTuple):
    """Of one label."""

    amount: float
    currency: str = ""

    def of(self, labels: float) -> str:
        total = self.amount * labels
        digits = f"{total:,.0f}" if total >= 100 or total == round(total) else f"{total:,.2f}"
        return self.currency + (digits if total >= 0.01 or not total else figure(total, 2))


def rough(n: float) -> int:
    """To two digits, which is all that a forecast of a count knows."""
    return round(float(f"{n:.2g}"))


def figure(value: float, digits: int = 3) -> str:
    if math.isnan(value):
        return "n/a"
    rounded = float(f"{value:.{digits}g}")
    if min(10**digits, 1e3) <= abs(rounded) < _LONGEST_PLAIN:
        return f"{rounded:,.0f}"
    return f"{value:#.{digits}g}".rstrip(".") if value else "0"


def as_typed(value: float) -> str:
    return f"{value:,.12g}"


def joined(names: Iterable[object], conjunction: str = "and") -> str:
    *others, last = map(str, names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
