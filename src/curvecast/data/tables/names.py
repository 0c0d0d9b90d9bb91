"""Matching the names that users type, and listing names in messages."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches

from curvecast.errors import InputError


def tidy(text: str) -> str:
    """The text with single plain spaces, and one spelling of each Unicode character."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def fold(text: str) -> str:
    """A key that is the same for spellings that differ only in letter case or spacing."""
    return tidy(text).casefold()


def find_name(wanted: str, names: Sequence[str], argument: str, noun: str = "column") -> str:
    """The one name that `wanted` stands for. An exact match wins. Errors name `argument`."""
    if wanted.strip() in names:
        return wanted.strip()
    matches = [name for name in names if fold(name) == fold(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            f"{argument} {wanted!r} could be any of {listed(matches)}. Type it exactly."
        )
    close = get_close_matches(wanted, names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(
        f"{argument} {wanted!r} is not a {noun}.{hint}\nThe {noun}s are: {listed(names, most=40)}."
    )


def listed(names: Iterable[Hashable], most: int = 8) -> str:
    """The names with commas. A long list keeps its end, where the target usually is."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 2], f"({len(words) - most + 1} more)", words[-1]]
    return ", ".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"
