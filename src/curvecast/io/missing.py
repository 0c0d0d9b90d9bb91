"""--missing: a value for every column, or COLUMN=VALUE for one."""

from collections.abc import Sequence

from curvecast.data.tables.names import find_name, fold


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


def _split(flag: str) -> tuple[str, str]:
    column, _, value = flag.rpartition("=")
    return column, value
