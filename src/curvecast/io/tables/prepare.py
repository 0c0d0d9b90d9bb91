"""A table to features and labels for a linear model."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import gen_batches

from curvecast.arrays import Floats, Mask
from curvecast.errors import InputError
from curvecast.io.labelled import LabelledFile, Labels
from curvecast.io.names import counted, find_name, fold, listed
from curvecast.io.tables.columns import (
    Kind,
    differs_by_case,
    kind_of_numbers,
    kind_of_words,
    read_words,
)
from curvecast.io.tables.leaks import warn_of_leaks
from curvecast.io.tables.numerals import NumberReader
from curvecast.io.tables.table import Table
from curvecast.io.tables.target import read_target
from curvecast.resources import require_memory

_MOST_LEVELS, _CACHED_VALUES = 100, 500_000

Columns = dict[str, NDArray[Any]]


def prepare_table(
    table: Table,
    target: Labels | str | None,
    drop: Sequence[str],
    categorical: Sequence[str],
    extra: Table | None,
    *,
    scale: bool = True,
) -> LabelledFile:
    """`target` names a column, the last by default, or is the labels from another file.

    The transformers are fitted on the labelled rows, so unlabelled ones never change X.
    """
    names = list(table.cells.columns)
    dropped = list(dict.fromkeys(each for name in drop for each in _to_drop(name, names)))
    coded = [find_name(name, names, "--categorical") for name in categorical]
    table = replace(table, coded=(*table.coded, *coded))
    reader, own = NumberReader(table), None
    if not isinstance(target, Labels):
        own = names[-1] if target is None else find_name(target, names, "--target")
        if own in dropped:
            raise InputError(f"--drop names the target, {own!r}. Choose another with --target.")
        target = read_target(reader, own)
    target.require_rows(table.source, len(table.cells))
    y, has_label = target.values, target.present
    groups = _read_by_kind(reader, [name for name in names if name not in (own, *dropped)])
    numbers, categories = groups.pop(Kind.NUMBER, {}), groups.pop(Kind.CATEGORY, {})

    left_out = [
        f"Left out as {kind.value}: {listed(list(group))}." for kind, group in groups.items()
    ]
    if dropped:
        left_out.insert(0, f"Left out on request: {listed(dropped)}.")
    if not numbers and not categories:
        raise InputError(
            " ".join(
                [f"{table.source} has no features beside the target {target.name!r}.", *left_out]
            )
            + "\nGive it a column of numbers or categories, or name its --separator."
        )
    shape = f"{counted(len(has_label), 'row')} and {counted(len(names), 'column')}"
    notes = [f"Read {shape}; the target is {target.name!r}.", *table.notes, *target.notes]
    notes += [*reader.notes, *left_out]
    worded = [
        *categories,
        *groups.get(Kind.CONSTANT, {}),
        *([own] if own and y.dtype.kind == "U" else []),
    ]
    if merged := [name for name in worded if differs_by_case(table, name)]:
        notes.append(f"Merged levels that differ only in letter case, in {listed(merged)}.")
    if not has_label.all():
        notes.append(target.note_on_missing())
    warn_of_leaks(numbers, categories, np.flatnonzero(has_label), y, target.name)

    if extra is not None:
        extra = _aligned(extra, names, own, [*numbers, *categories])
        extra_reader = NumberReader(extra)
        for name, values in numbers.items():
            numbers[name] = np.hstack([values, np.asarray(extra_reader.read(name, required=True))])
        for name, values in categories.items():
            categories[name] = np.hstack([values, read_words(extra, name)])
        has_label = np.pad(has_label, (0, len(extra.cells)))
        notes.append(f"Read {counted(len(extra.cells), 'unlabelled row')} from {extra.source}.")
        notes += extra_reader.notes

    blocks = []
    for encode, columns in ((partial(_standardise, scale=scale), numbers), (_one_hot, categories)):
        if columns:
            block, remarks = encode(columns, has_label)
            blocks.append(block)
            notes += remarks
    X = np.hstack(blocks) if len(blocks) > 1 else blocks[0]
    unlabelled = None if has_label.all() else X[~has_label]
    return LabelledFile(_labelled(X, has_label), y, target.name, tuple(notes), unlabelled)


def _to_drop(wanted: str, names: Sequence[str]) -> list[str]:
    """A column of lists goes with all of its entries."""
    entries = [
        name for name in names if fold(re.sub(r"\[\d+\]$", "[]", name)) == f"{fold(wanted)}[]"
    ]
    return entries if entries and wanted not in names else [find_name(wanted, names, "--drop")]


def _labelled(rows: Any, has_label: Mask) -> Any:
    return rows if has_label.all() else rows[has_label]


def _read_by_kind(reader: NumberReader, names: Sequence[str]) -> dict[Kind, Columns]:
    groups: dict[Kind, Columns] = {}
    for name in names:
        values: NDArray[Any] | None
        if name in reader.table.coded:
            values, kind = read_words(reader.table, name), Kind.CATEGORY
        elif (values := reader.read(name)) is not None:
            kind = kind_of_numbers(name, values, is_only_feature=len(names) == 1)
        else:
            values = read_words(reader.table, name)
            kind = kind_of_words(values)
        groups.setdefault(kind, {})[name] = values
    return groups


def _aligned(
    extra: Table, names: Sequence[str], target: str | None, needed: Sequence[str]
) -> Table:
    """The unlabelled table under the labelled one's names. It need not have the target."""
    own = list(extra.cells.columns)
    if extra.has_header:
        found = [find_name(name, own, f"{extra.source}: the feature") for name in needed]
        return replace(extra, cells=extra.cells[found].set_axis(list(needed), axis=1))
    for layout in (list(names), [name for name in names if name != target]):
        if len(layout) == len(own):
            return replace(extra, cells=extra.cells.set_axis(layout, axis=1))
    raise InputError(
        f"{extra.source} has no header and {counted(len(own), 'column')}, but the labelled file "
        f"has {len(names)}. Give --unlabelled the same columns, with or without the target."
    )


def _standardise(columns: Columns, has_label: Mask, *, scale: bool) -> tuple[Floats, list[str]]:
    # Column by column in memory, as they come: that spares a slow transposition.
    values = np.array(list(columns.values())).T
    notes = [f"Standardised {counted(len(columns), 'numeric column')}."] * scale
    gaps = np.isnan(values).sum(axis=0)
    if gaps.any():
        gappy, imputer = (
            values[:, gaps > 0],
            SimpleImputer(strategy="median", keep_empty_features=True),
        )
        values[:, gaps > 0] = imputer.fit(gappy[has_label]).transform(gappy)
        where = listed([name for name, count in zip(columns, gaps, strict=True) if count])
        notes.append(f"Imputed {counted(gaps.sum(), 'missing number')} by the median, in {where}.")
    if scale:
        # A few columns at a time stay in the cache.
        for part in gen_batches(values.shape[1], max(_CACHED_VALUES // len(values), 1)):
            scaler = StandardScaler(copy=False).fit(_labelled(values[:, part], has_label))
            values[:, part] = scaler.transform(values[:, part])
    return values, notes


def _one_hot(columns: Columns, has_label: Mask) -> tuple[Floats, list[str]]:
    values = pd.DataFrame(columns, dtype=object)
    encoder = OneHotEncoder(
        # A level is rare below 1% of the rows, but one row always is, and ten never are.
        min_frequency=int(np.clip(has_label.sum() // 100, 2, 10)),
        max_categories=_MOST_LEVELS,
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
    ).fit(values[has_label])
    width = len(encoder.get_feature_names_out())
    work = f"One-hot encoding {len(values):,} rows as {width:,} features"
    require_memory(16 * len(values) * width, work, "--drop some columns, or use fewer rows.")
    block = encoder.transform(values)
    notes = [f"One-hot encoded {listed(list(columns))} as {counted(block.shape[1], 'feature')}."]
    rare = sum(
        len(pool) for pool in encoder.infrequent_categories_ if pool is not None and len(pool) > 1
    )
    if rare:
        notes.append(f"Pooled {rare} rare levels.")
    if gaps := int((values == "").to_numpy().sum()):
        notes.append(f"Gave {counted(gaps, 'missing category value')} a level of their own.")
    return block, notes
