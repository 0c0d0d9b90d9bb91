"""A table to features and labels for a linear model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from curvecast.arrays import Floats, Mask
from curvecast.errors import InputError
from curvecast.io.columns import (
    Kind,
    differs_by_case,
    kind_of_numbers,
    kind_of_words,
    read_words,
    usual_spellings,
)
from curvecast.io.labelled import LabelledFile
from curvecast.io.names import counted, find_column, listed
from curvecast.io.numerals import NumberReader
from curvecast.io.table import Table

_MOST_LEVELS = 100

Columns = dict[str, NDArray[Any]]


def prepare_table(
    table: Table,
    target: str | None,
    drop: Sequence[str],
    extra: Table | None,
    *,
    scale: bool = True,
) -> LabelledFile:
    """The transformers are fitted on the labelled rows, so unlabelled ones never change X."""
    names = list(table.cells.columns)
    target = names[-1] if target is None else find_column(target, names, "--target")
    dropped = list(dict.fromkeys(find_column(name, names, "--drop") for name in drop))
    if target in dropped:
        raise InputError(f"--drop names the target, {target!r}. Choose another with --target.")
    reader = NumberReader(table)
    y, has_label = _read_labels(reader, target)
    groups = _read_by_kind(reader, [name for name in names if name not in (target, *dropped)])
    numbers, categories = groups.pop(Kind.NUMBER, {}), groups.pop(Kind.CATEGORY, {})

    left_out = [
        f"Left out as {kind.value}: {listed(list(group))}." for kind, group in groups.items()
    ]
    if dropped:
        left_out.insert(0, f"Left out on request: {listed(dropped)}.")
    if not numbers and not categories:
        raise InputError(
            " ".join([f"{table.path} has no features beside the target {target!r}.", *left_out])
            + "\nGive it a column of numbers or categories, set off by a comma, semicolon or tab."
        )
    shape = f"{counted(len(has_label), 'row')} and {counted(len(names), 'column')}"
    notes = [f"Read {shape}; the target is {target!r}.", *table.notes, *reader.notes, *left_out]
    worded = [*categories, *groups.get(Kind.CONSTANT, {}), *([target] * (y.dtype.kind == "U"))]
    if merged := [name for name in worded if differs_by_case(table, name)]:
        notes.append(f"Merged levels that differ only in letter case, in {listed(merged)}.")
    if not has_label.all():
        count = counted(int((~has_label).sum()), "row")
        notes.append(f"Set aside {count} without a label as unlabelled.")

    if extra is not None:
        extra = _aligned(extra, names, target, [*numbers, *categories])
        extra_reader = NumberReader(extra)
        for name, values in numbers.items():
            numbers[name] = np.hstack([values, np.asarray(extra_reader.read(name, required=True))])
        for name, values in categories.items():
            categories[name] = np.hstack([values, read_words(extra, name)])
        has_label = np.pad(has_label, (0, len(extra.cells)))
        notes.append(f"Read {counted(len(extra.cells), 'unlabelled row')} from {extra.path.name}.")
        notes += extra_reader.notes

    blocks = []
    for encode, columns in ((partial(_standardise, scale=scale), numbers), (_one_hot, categories)):
        if columns:
            block, remarks = encode(columns, has_label)
            blocks.append(block)
            notes += remarks
    X = np.hstack(blocks)
    unlabelled = None if has_label.all() else X[~has_label]
    return LabelledFile(X[has_label], y, target, tuple(notes), unlabelled)


def _read_labels(reader: NumberReader, target: str) -> tuple[NDArray[Any], Mask]:
    """The labels that are present, and which rows have one."""
    table = reader.table
    numbers = reader.read(target)
    if numbers is not None:
        has_label = ~np.isnan(numbers)
        if not has_label.any():
            raise InputError(
                f"{table.path}: the target {target!r} has no values. Name another with --target."
            )
        return numbers[has_label], has_label
    words = read_words(table, target)
    has_label = words != ""
    if (kind := kind_of_words(words)) in (Kind.DATE, Kind.IDENTIFIER):
        raise table.error_at(
            target,
            int(has_label.argmax()),
            f"is no number or class: the column holds {kind.value}",
            "Name the column to predict with --target.",
        )
    spelling = usual_spellings(table, target)
    return np.array([spelling[word] for word in words[has_label]]), has_label


def _read_by_kind(reader: NumberReader, names: Sequence[str]) -> dict[Kind, Columns]:
    groups: dict[Kind, Columns] = {}
    for name in names:
        values: NDArray[Any] | None = reader.read(name)
        if values is not None:
            kind = kind_of_numbers(name, values, is_only_feature=len(names) == 1)
        else:
            values = read_words(reader.table, name)
            kind = kind_of_words(values)
        groups.setdefault(kind, {})[name] = values
    return groups


def _aligned(extra: Table, names: Sequence[str], target: str, needed: Sequence[str]) -> Table:
    """The unlabelled table under the labelled one's names. It need not have the target."""
    own = list(extra.cells.columns)
    if extra.has_header:
        found = [find_column(name, own, f"{extra.path}: the feature") for name in needed]
        return replace(extra, cells=extra.cells[found].set_axis(list(needed), axis=1))
    for layout in (list(names), [name for name in names if name != target]):
        if len(layout) == len(own):
            return replace(extra, cells=extra.cells.set_axis(layout, axis=1))
    raise InputError(
        f"{extra.path} has no header and {counted(len(own), 'column')}, but the labelled file has "
        f"{len(names)}. Give --unlabelled the same columns, with or without the target."
    )


def _standardise(columns: Columns, has_label: Mask, *, scale: bool) -> tuple[Floats, list[str]]:
    values = np.column_stack(list(columns.values()))
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    pipeline = make_pipeline(imputer, StandardScaler(with_mean=scale, with_std=scale)).fit(
        values[has_label]
    )
    notes = [f"Standardised {counted(len(columns), 'numeric column')}."] * scale
    gaps = np.isnan(values).sum(axis=0)
    if gaps.any():
        where = listed([name for name, count in zip(columns, gaps, strict=True) if count])
        notes.append(f"Imputed {counted(gaps.sum(), 'missing number')} by the median, in {where}.")
    return pipeline.transform(values), notes


def _one_hot(columns: Columns, has_label: Mask) -> tuple[Floats, list[str]]:
    values = pd.DataFrame(columns, dtype=object)
    encoder = OneHotEncoder(
        # A level is rare below 1% of the rows, but one row always is, and ten never are.
        min_frequency=int(np.clip(has_label.sum() // 100, 2, 10)),
        max_categories=_MOST_LEVELS,
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
    ).fit(values[has_label])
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
