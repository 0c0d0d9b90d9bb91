"""What the user is told about a table's columns: their kinds, and what may be misread."""

from collections.abc import Iterable

from curvecast.data.tables.frames import Name
from curvecast.data.tables.kinds import Kind
from curvecast.data.tables.levels import marker_counts
from curvecast.data.tables.names import counted, fold, listed
from curvecast.data.tables.numerals import NumberReader
from curvecast.data.tables.schema import Schema
from curvecast.errors import warn
from curvecast.io.tables.table import Table

_MOST_NAMED = 30


def notes_on_kinds(table: Table, schema: Schema, *, in_full: bool) -> list[str]:
    """The other notes name the categories and what is left out. `in_full` is a line a column."""
    if in_full:
        kinds = dict.fromkeys(
            (_with_entries(table, [name])[0], schema.kinds.get(name)) for name in table.names
        )
        return [f"Column {name!r}: {_role(kind)}." for name, kind in kinds]
    numbers = _with_entries(table, schema.names_of(Kind.NUMBER))
    more = " (see --columns)" if len(numbers) > _MOST_NAMED else ""
    most = 8 if more else _MOST_NAMED
    return [f"Took as numbers: {listed(numbers, most)}{more}."] if numbers else []


def _with_entries(table: Table, names: Iterable[Name]) -> list[str]:
    """The entries of a column of lists go under one name, as in vector[]."""
    texts = map(str, names)
    return list(dict.fromkeys(f"{table.entries[n]}[]" if n in table.entries else n for n in texts))


def _role(kind: Kind | None) -> str:
    if kind is None:
        return "the target"
    if kind is Kind.DROPPED:
        return "left out on request"
    return kind.value if kind.is_feature else f"left out as {kind.value}"


def notes_on_markers(reader: NumberReader, names: Iterable[Name]) -> list[str]:
    """Among words, NA may be North America."""
    taken: dict[str, list[str]] = {}
    kept: dict[str, list[str]] = {}
    for name in names:
        for spelling, count in marker_counts(reader.frame[name]).items():
            found = taken if fold(spelling) in reader.markers[name].words else kept
            found.setdefault(spelling, []).append(f"{name} ({counted(count, 'row')})")
    return [
        *(
            f"Took {spelling!r} as missing in {listed(where)}. To keep it, add --missing '', "
            "which leaves only empty cells missing."
            for spelling, where in taken.items()
        ),
        *(
            f"Kept {spelling!r} in {listed(where)}, since --missing does not name it."
            for spelling, where in kept.items()
        ),
    ]


def warn_of_unused_lists(table: Table, schema: Schema) -> None:
    for name, reason in table.unused_lists.items():
        if schema.kinds.get(name) is Kind.IDENTIFIER:
            warn(
                f"The lists in {name!r} make no features: {reason}. Save them whole and of one "
                "length, or --drop the column."
            )
