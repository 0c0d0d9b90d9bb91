"""What was done to a table's columns, in sentences that quote no cell."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from curvecast.data.tables.columns import Columns
from curvecast.data.tables.frames import Column, Name
from curvecast.data.tables.kinds import Kind
from curvecast.data.tables.levels import differs_by_case, marker_counts
from curvecast.data.tables.missing import Markers
from curvecast.data.tables.names import counted, fold, listed

_MOST_NAMED = 30
_ENTRY = re.compile(r"\[\d+\]$")


def notes_on_left_out(kinds: Mapping[Name, Kind]) -> list[str]:
    groups: dict[Kind, list[Name]] = {Kind.DROPPED: []}
    for name, kind in kinds.items():
        groups.setdefault(kind, []).append(name)
    return [
        f"Left out {'' if kind is Kind.DROPPED else 'as '}{kind.value}: {_listed(names)}."
        for kind, names in groups.items()
        if names and not kind.is_feature
    ]


def notes_on_words(columns: Iterable[Column], markers: Mapping[Name, Markers]) -> list[str]:
    """Where levels were merged, and what became of markers. NA may be North America."""
    merged = []
    taken: dict[str, list[str]] = {}
    kept: dict[str, list[str]] = {}
    for column in columns:
        if differs_by_case(column):
            merged.append(column.name)
        for marker, count in marker_counts(column).items():
            found = taken if fold(marker) in markers[column.name].words else kept
            found.setdefault(marker, []).append(f"{column.name} ({counted(count, 'row')})")
    notes = []
    if merged:
        notes.append(f"Merged levels that differ only in letter case, in {listed(merged)}.")
    for marker, where in taken.items():
        notes.append(
            f"Took {marker!r} as missing in {listed(where)}. To keep it, add --missing '' or "
            "missing='', which leaves only empty cells missing."
        )
    for marker, where in kept.items():
        notes.append(f"Kept {marker!r} in {listed(where)}, since it is not named as missing.")
    return notes


def notes_on_numbers(columns: Columns, *, scale: bool) -> list[str]:
    if not columns.numbers:
        return []
    notes = [f"Took as numbers: {_listed(columns.numbers, _MOST_NAMED)}."]
    if scale:
        notes.append(f"Standardised {counted(len(columns.numbers), 'numeric column')}.")
    gaps = {name: np.count_nonzero(np.isnan(each)) for name, each in columns.numbers.items()}
    if total := int(sum(gaps.values())):
        where = _listed(name for name, count in gaps.items() if count)
        notes.append(f"Imputed {counted(total, 'missing number')} by the median, in {where}.")
    return notes


def notes_on_levels(columns: Columns, *, features: int, pooled: int) -> list[str]:
    notes = [f"One-hot encoded {listed(columns.levels)} as {counted(features, 'feature')}."]
    if pooled:
        notes.append(f"Merged {pooled} rare categories.")
    if gaps := sum(int((each == "").sum()) for each in columns.levels.values()):
        notes.append(f"Gave {counted(gaps, 'missing category value')} a level of their own.")
    return notes


def _listed(names: Iterable[Name], most: int = 8) -> str:
    """The entries of a column of lists go under one name, as in vector[]."""
    return listed(dict.fromkeys(_ENTRY.sub("[]", str(name)) for name in names), most)
