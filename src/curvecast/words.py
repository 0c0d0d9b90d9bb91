"""Numbers and lists, as a sentence says them. Large numbers are written out, with commas."""

import math
import os
import shlex
import unicodedata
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


def inert(text: str) -> str:
    """Control characters could move the cursor or retitle the window, so they are spelt out."""
    return "".join(c if is_harmless(c) or c == "\n" else ascii(c)[1:-1] for c in text)


def is_harmless(character: str) -> bool:
    """Python calls no-break spaces unprintable, and the joiners that some scripts need."""
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in "\u200c\u200d"


def for_shell(word: str) -> str:
    """The word as a shell must be given it. A control character is spelt as its bytes."""
    if all(map(is_harmless, word)):
        return shlex.quote(word)
    return f"$'{''.join(map(_spelt, word))}'"


def _spelt(character: str) -> str:
    if is_harmless(character) and character not in "\\'":
        return character
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))
