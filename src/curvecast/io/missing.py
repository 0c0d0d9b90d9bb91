"""--missing: a value for every column or COLUMN=VALUE for one, and when to suggest it."""

from collections.abc import Mapping, Sequence
from typing import Any

from curvecast.arrays import Floats
from curvecast.data.audit.codes import likely_codes
from curvecast.data.tables.names import find_name, fold, listed
from curvecast.errors import warn

_MOST_CODES = 3
_NAME_IT = "add --missing {code}, or --missing COLUMN={code}"


def missing_by_column(
    flags: Sequence[str], names: Sequence[str]
) -> dict[str, tuple[str, ...]] | tuple[str, ...] | None:
    """The values for all columns, or for each that has any. None leaves the usual markers."""
    named = [_split(flag) for flag in flags]
    if not any(column for column, _ in named):
        return tuple(value for _, value in named) or None
    values = {
        name: tuple(value for column, value in named if fold(column) in ("", fold(name)))
        for name in names
    }
    return {name: own for name, own in values.items() if own}


def require_named_columns(flags: Sequence[str], names: Sequence[str]) -> None:
    known = set(map(fold, names))
    for column, _ in map(_split, flags):
        if column and fold(column) not in known:
            find_name(column, list(dict.fromkeys(names)), "--missing")


def warn_of_codes(columns: Mapping[Any, Floats], remedy: str = _NAME_IT) -> None:
    found: dict[float, list[Any]] = {}
    for name, numbers in columns.items():
        for code in likely_codes(numbers):
            found.setdefault(code, []).append(name)
    for code in sorted(found, key=lambda code: -len(found[code]))[:_MOST_CODES]:
        spelling = f"{code:.15g}"
        warn(
            f"The value {spelling} recurs far outside the range of {listed(found[code])}. If it "
            f"means missing, {remedy.format(code=spelling)}."
        )


def _split(flag: str) -> tuple[str, str]:
    column, _, value = flag.rpartition("=")
    return column, value
