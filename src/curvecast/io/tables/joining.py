"""A table of labels, matched to the rows of the features' table by an identifier."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from curvecast.data.tables.frames import as_text, distinct_cells
from curvecast.data.tables.kinds import is_stored_index, names_identifier
from curvecast.data.tables.names import counted, fold, tidy
from curvecast.errors import InputError, warn
from curvecast.io.labelled import LabelColumn
from curvecast.io.tables.table import Table

_NAMELESS_INDEX = "unnamed 1"


class Key(NamedTuple):
    """One column's name in each of the two tables."""

    in_features: str
    in_labels: str


def find_key(features: Table, labels: Table, wanted: str | None, target: str | None) -> Key | None:
    """The column that --key names, or else one of identifiers that both tables have."""
    if wanted is not None:
        return Key(
            features.find(wanted, f"{features.source}: --key"),
            labels.find(wanted, f"{labels.source}: --key"),
        )
    if not (features.has_header and labels.has_header) or len(labels.names) < 2:
        return None
    own = {fold(name): name for name in features.names}
    shared = [Key(own[fold(name)], name) for name in labels.names if fold(name) in own]
    # A name such as id is better evidence than values that happen to be distinct.
    for key in sorted(shared, key=lambda key: not names_identifier(key.in_labels)):
        if key.in_labels == target or key.in_labels in labels.entries:
            continue
        if key.in_labels == _NAMELESS_INDEX or is_stored_index(key.in_labels):
            continue
        if _identifies(features, labels, key, is_only_one=len(shared) == 1):
            return key
    return None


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


def warn_of_other_order(features: Table, labels: Table) -> None:
    """A nameless index may have been reset in just one of the files, so it is never joined on."""
    for name in set(features.names) & set(labels.names):
        if name == _NAMELESS_INDEX or is_stored_index(name):
            own = _keys(features, name)
            theirs = _keys(labels, name)
            if not own.equals(theirs) and set(own) == set(theirs):
                warn(
                    f"{features.source} and {labels.source} have the same index in different "
                    "orders, but their rows are paired by position. To pair them by index, add "
                    f"--key '{name}'."
                )


def joined(labels: LabelColumn, table: Table, features: Table, key: Key) -> LabelColumn:
    """The labels of `table`, in the order of the features' rows."""
    theirs = _keys(table, key.in_labels)
    known = np.flatnonzero(theirs != "")
    if (repeats := theirs[known].duplicated()).any():
        first = known[repeats.argmax()]
        raise table.error_at(
            table.frame.index[first],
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
    notes = [f"Matched the labels to the rows by {key.in_features!r}."]
    if unmatched and (rows < 0).any():
        warn(
            f"{counted(unmatched, 'label')} and {counted(int((rows < 0).sum()), 'row')} have no "
            f"match by {key.in_labels!r}. Check that both files write it alike."
        )
    elif unmatched:
        notes.append(f"Ignored {counted(unmatched, 'label')} without a row.")
    return replace(labels.at(rows), key=key.in_features, notes=(*labels.notes, *notes))


def _keys(table: Table, name: str) -> "pd.Index[str]":
    """As text. One file may hold 007 where the other holds the number 7."""
    codes, cells = distinct_cells(table.whole_column(name).frame[name])
    texts = (tidy(as_text(cell)) for cell in cells)
    keys = [text.lstrip("0") or "0" if text.isdigit() else text for text in texts]
    return pd.Index(np.array(keys, dtype=object)[codes])
