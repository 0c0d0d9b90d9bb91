"""Matching the names that users type, and listing names in messages."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from curvecast.errors import InputError

IMAGE_NAME = re.compile(r"(?is).*\.(png|jpe?g|bmp|gif|tiff?|webp)")
# Unicode's normal form would make 102 of 10².
_RAISED_AFTER_DIGIT = re.compile(r"(?<=\d)(?=[²³¹⁰⁴-⁹₀-₉])")
_STRAIGHT_QUOTES = str.maketrans("‘’ʼ“”", "'''\"\"")


def tidy(text: str) -> str:
    """The text with single plain spaces, and one spelling of each Unicode character."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _RAISED_AFTER_DIGIT.sub("^", text))
    return " ".join(text.split())


def fold(text: str) -> str:
    """A key that is the same for spellings that differ only in letter case, spacing or quotes."""
    key = tidy(text).casefold()
    return key if key.isascii() else key.translate(_STRAIGHT_QUOTES)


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
    words = [f"'{name}'" if "," in str(name) else str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 2], f"({len(words) - most + 1} more)", words[-1]]
    return ", ".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"


def each_of(given: Any) -> Iterable[Any]:
    """Of an argument that takes one value, several or None."""
    if given is None:
        return ()
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else given


def find_names(argument: str, wanted: Any, names: Iterable[Hashable]) -> tuple[Hashable, ...]:
    """The names that one word, or each of several, stands for."""
    by_text = {str(name): name for name in names}
    texts = (
        text if text in by_text else find_name(text, list(by_text), argument)
        for text in map(str, each_of(wanted))
    )
    return tuple(by_text[text] for text in dict.fromkeys(texts))
