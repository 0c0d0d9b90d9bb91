"""A table of labels, matched to the rows of the features' table by an identifier."""

from collections import Counter
from dataclasses import replace
from itertools import product, starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.data.tables.frames import as_text, distinct_cells
from curvecast.data.tables.kinds import is_stored_index, names_identifier
from curvecast.data.tables.names import counted, fold, tidy
from curvecast.errors import InputError, warn
from curvecast.io.contents import Labels
from curvecast.io.tables.table import Table

NAMELESS_INDEX = "unnamed 1"
_MOST_TRIED = 5
"""Columns of each table, in the search for signs of another order."""


class Key(NamedTuple):
    """One column's name in each of the two tables."""

    in_features: str
    in_labels: str


def find_key(features: Table, labels: Table, target: list[str]) -> Key | None:
    """The column that --key names, or else one of identifiers that both tables have."""
    if features.source.key is not None:
        return _named_key(features, labels, features.source.key)
    if len(labels.names) < 2:
        return None
    shared = _shared_columns(features, labels)
    # A name such as id is better evidence than values that happen to be distinct.
    for key in sorted(shared, key=lambda key: not names_identifier(key.in_labels)):
        if key.in_labels in target or key.in_labels in labels.entries:
            continue
        if key.in_labels == NAMELESS_INDEX or is_stored_index(key.in_labels):
            continue
        if _identifies(features, labels, key, is_only_one=len(shared) == 1):
            return key
    return None


def _named_key(features: Table, labels: Table, wanted: str) -> Key:
    """One name for both tables, or the features' and the labels', as in id=patient."""
    if "=" in wanted and wanted not in features.names:
        in_features, in_labels = wanted.split("=", 1)
    else:
        in_features = in_labels = wanted
    return Key(
        features.find(in_features, f"{features.source}: --key"),
        labels.find(in_labels, f"{labels.source}: --key"),
    )


def _shared_columns(features: Table, labels: Table) -> list[Key]:
    if not (features.has_header and labels.has_header):
        return []
    own = {fold(name): name for name in features.names}
    return [Key(own[fold(name)], name) for name in labels.names if fold(name) in own]


def _identifies(features: Table, labels: Table, key: Key, *, is_only_one: bool) -> bool:
    column = labels.frame[key.in_labels]
    if column.dtype.kind == "f" and (column.dropna() % 1).any():
        return False
    keys = _keys(labels, key.in_labels)
    is_named_so = names_identifier(key.in_labels)
    if keys.equals(_keys(features, key.in_features)):
        # Already paired. Among many shared columns, a distinct one may well be a feature.
        return keys.is_unique and (is_named_so or is_only_one)
    return is_named_so or 2 * keys.nunique() > len(keys)


def warn_of_other_order(features: Table, labels: Table, target: list[str]) -> None:
    """For rows that are paired by position, although the tables hint at another order.

    Such hints are never joined on: a nameless index may have been reset in just one of the files.
    """
    if evidence := _evidence_of_other_order(features, labels, target):
        finding, remedy = evidence
        warn(
            f"{features.source} and {labels.source} have {finding} in different orders, but their "
            f"rows are paired by position. {remedy}"
        )


def _evidence_of_other_order(
    features: Table, labels: Table, target: list[str]
) -> tuple[str, str] | None:
    """What the two tables hold in different orders, and how to pair them."""
    if features.rows != labels.rows:
        return None
    if _is_reordered(features.stored_index, labels.stored_index):
        return "the same index", "To pair them by it, save it as a column named id in both."
    shared = _shared_columns(features, labels)
    crossed = product(_possible_keys(features), _possible_keys(labels))
    for key in [*shared[:_MOST_TRIED], *starmap(Key, crossed)]:
        if key.in_labels in target or len(labels.names) < 2:
            continue
        theirs = _keys(labels, key.in_labels)
        if not (theirs.is_unique or key in shared):
            continue
        if not _is_reordered(_keys(features, key.in_features), theirs):
            continue
        finding = f"the same values of {key.in_features!r}"
        if not theirs.is_unique:
            return finding, "Sort both alike, or give both one column that identifies each row."
        flag = "=".join(dict.fromkeys(key))
        return finding, f"To pair them by those, add --key '{flag}'."
    return None


def _possible_keys(table: Table) -> list[str]:
    """The first column, those of text, and those named like an identifier."""
    names = [
        str(name)
        for place, (name, dtype) in enumerate(table.frame.dtypes.items())
        if place == 0 or dtype.kind not in "iuf" or names_identifier(str(name))
    ]
    return names[:_MOST_TRIED]


def _is_reordered(first: "pd.Index[Any] | None", second: "pd.Index[Any] | None") -> bool:
    if first is None or second is None or first.equals(second):
        return False
    return Counter(first.tolist()) == Counter(second.tolist())


def joined(labels: Labels, table: Table, features: Table, key: Key) -> Labels:
    """The labels of `table`, in the order of the features' rows."""
    theirs = _keys(table, key.in_labels)
    known = np.flatnonzero(theirs != "")
    if (repeats := theirs[known].duplicated()).any():
        first = known[repeats.argmax()]
        raise table.error_at(
            first,
            f"{theirs[first]!r} comes again in {key.in_labels!r}, which matches labels to rows",
            "Keep one label for each, or name another --key.",
        )
    found = theirs[known].get_indexer(_keys(features, key.in_features))
    if (found < 0).all():
        raise InputError(
            f"{features.source} and {table.source} share no value of {key.in_labels!r}.\n"
            "Name another --key, or rename that column to pair the rows by position."
        )
    rows = np.where(found < 0, -1, known[found])
    unmatched = len(theirs) - len(np.unique(rows[rows >= 0]))
    features.source.note(f"Matched the labels to the rows by {key.in_features!r}.")
    if unmatched and (rows < 0).any():
        warn(
            f"{counted(unmatched, 'label')} and {counted(int((rows < 0).sum()), 'row')} have no "
            f"match by {key.in_labels!r}. Check that both files write it alike."
        )
    elif unmatched:
        features.source.note(f"Ignored {counted(unmatched, 'label')} without a row.")
    return replace(labels.at(rows), key=key.in_features)


def _keys(table: Table, name: str) -> "pd.Index[str]":
    """As text. One file may hold 007 where the other holds the number 7."""
    codes, cells = distinct_cells(table.with_all_rows_of(name).frame[name])
    texts = (tidy(as_text(cell)) for cell in cells)
    keys = [text.lstrip("0") or "0" if text.isdigit() else text for text in texts]
    return pd.Index(np.array(keys, dtype=object)[codes])
