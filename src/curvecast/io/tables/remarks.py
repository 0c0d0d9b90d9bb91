"""What the user is told about a table's columns: their kinds, and what may be misread."""

from collections.abc import Iterable, Mapping

from curvecast.arrays import Floats
from curvecast.data.tables.frames import Name
from curvecast.data.tables.kinds import Kind, are_serial_dates, kind_of_numbers, names_identifier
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


def warn_of_serial_dates(columns: Mapping[Name, Floats]) -> None:
    names = [name for name, numbers in columns.items() if are_serial_dates(str(name), numbers)]
    if names:
        warn(
            f"The numbers in {listed(names)} look like a spreadsheet's dates, but are used as a "
            "feature. To leave them out, as other dates are, add --drop."
        )


def warn_if_target_identifies(name: str, numbers: Floats) -> None:
    """For a target that was taken only because it is the last column."""
    if not names_identifier(name):
        return
    kind = kind_of_numbers(name, numbers, is_only_feature=False)
    if not kind.is_feature:
        warn(
            f"The last column, {name!r}, is the target, but seems to hold {kind.value}. Name the "
            "column to predict with --target."
        )


def warn_of_unused_lists(table: Table, schema: Schema) -> None:
    for name, reason in table.unused_lists.items():
        if schema.kinds.get(name) is Kind.IDENTIFIER:
            warn(
                f"The lists in {name!r} make no features: {reason}. Save them whole and of one "
                "length, or --drop the column."
            )
