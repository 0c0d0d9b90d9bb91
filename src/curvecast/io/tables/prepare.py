"""A table and the command's flags, to labels and to what `TableEncoder` makes of the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvecast.data.audit.leaks import find_leak
from curvecast.data.tables.blocks import chosen_rows
from curvecast.data.tables.encoder import encode_columns, encoder_for
from curvecast.data.tables.frames import Name
from curvecast.data.tables.kinds import Kind
from curvecast.data.tables.levels import differs_by_case
from curvecast.data.tables.names import counted, find_name, fold
from curvecast.data.tables.schema import FeatureColumns, Schema, infer_schema, notes_on_merged
from curvecast.errors import FlatteryWarning, InputError, warn
from curvecast.io.labelled import LabelColumn, LabelledFile
from curvecast.io.missing import require_named_columns, warn_of_codes
from curvecast.io.tables.remarks import (
    notes_on_kinds,
    notes_on_markers,
    warn_if_target_identifies,
    warn_of_serial_dates,
    warn_of_unused_lists,
)
from curvecast.io.tables.streaming import with_all_rows
from curvecast.io.tables.table import Table, notes_on_guesses
from curvecast.io.tables.target import read_target

_FEWER_COLUMNS = "--drop some columns, or use fewer rows."


def prepare_table(
    table: Table,
    target: LabelColumn | str | None,
    drop: Sequence[str],
    categorical: Sequence[str],
    extra: Table | None,
    *,
    scale: bool = True,
    list_columns: bool = False,
) -> LabelledFile:
    """`target` names a column, the last by default, or is the labels from another file.

    All of the table's rows show what a column holds. Medians, scales and levels come from the
    labelled ones.
    """
    dropped = _columns_to_drop(drop, table)
    declared = [table.find(name, "--categorical") for name in categorical]
    table = replace(table, categorical=(*table.categorical, *declared))
    reader = table.number_reader()
    if isinstance(target, LabelColumn):
        all_labels = target
        all_labels.require_rows(table.source, table.rows)
        inputs = table.frame
    else:
        name = _target_column(target, table, dropped)
        whole = replace(table.whole_column(name), categorical=table.categorical)
        all_labels = read_target(whole, whole.number_reader() if table.parts else reader, name)
        if target is None and all_labels.values.dtype.kind == "f":
            warn_if_target_identifies(name, all_labels.values)
        inputs = table.frame.drop(columns=name)
    require_named_columns(table.source.missing, [*table.names, all_labels.name])
    labels = all_labels.at(table.frame.index.to_numpy() - 1) if table.parts else all_labels

    with table.placing_errors():
        schema, columns = infer_schema(
            reader, inputs.columns.tolist(), dropped, table.categorical, _known_kinds(table, labels)
        )
    warn_of_unused_lists(table, schema)
    _require_features(table, labels, schema)
    warn_of_codes(columns.numbers)
    warn_of_serial_dates(columns.numbers)
    _warn_of_leak(columns, labels)
    notes = _notes_on_table(table, all_labels, schema, notes_on_guesses(reader))
    notes += notes_on_markers(reader, columns.levels)
    notes += notes_on_kinds(table, schema, in_full=list_columns)

    has_label = labels.present
    if extra is not None:
        more, extra_notes = _read_unlabelled(extra, table.names, schema)
        columns = columns.followed_by(more)
        has_label = np.pad(has_label, (0, len(extra.frame)))
        notes += extra_notes

    decimal = table.decimal or reader.assumed_mark
    encoder = encoder_for(schema, scale=scale, decimal=decimal, missing=table.missing)
    features, encoding_notes = encode_columns(encoder, schema, columns, has_label, _FEWER_COLUMNS)
    prepared = LabelledFile(
        X=chosen_rows(features, has_label),
        y=labels.values,
        target=labels.name,
        notes=(*notes, *encoding_notes),
        unlabelled=None if has_label.all() else features[~has_label],
        frame=chosen_rows(inputs, labels.present),
        encoder=encoder,
    )
    return with_all_rows(prepared, table, all_labels) if table.parts else prepared


def _known_kinds(table: Table, labels: LabelColumn) -> dict[Name, Kind]:
    """What the values in the table's frame cannot show."""
    known: dict[Name, Kind] = {}
    if table.parts:  # In a sample, row numbers do not count up.
        rows = table.frame.index.to_numpy()
        for name, column in table.frame.select_dtypes("integer").items():
            if set(rows - column.to_numpy()) in ({0}, {1}):
                known[name] = Kind.ROW_NUMBER
    if labels.key is not None:
        known[labels.key] = Kind.IDENTIFIER
    return known


def _columns_to_drop(drop: Sequence[str], table: Table) -> list[str]:
    names = table.names
    found = []
    for wanted in drop:
        # A column of lists goes with all of its entries.
        pattern = re.compile(re.escape(fold(wanted)) + r"\[\d*\]")
        entries = [name for name in names if pattern.fullmatch(fold(name))]
        if entries and wanted not in names:
            found += entries
        else:
            found.append(table.find(wanted, "--drop"))
    return list(dict.fromkeys(found))


def _target_column(wanted: str | None, table: Table, dropped: Sequence[str]) -> str:
    if wanted is not None:
        name = table.find(wanted, "--target")
    elif possible := table.possible_targets():
        name = possible[-1]
    else:
        raise InputError(f"{table.source} has no column to predict. Give the labels with --labels.")
    if name in dropped:
        raise InputError(f"--drop names the target, {name!r}. Choose another with --target.")
    return name


def _require_features(table: Table, labels: LabelColumn, schema: Schema) -> None:
    if not schema.features:
        finding = f"{table.source} has no features beside the target {labels.name!r}."
        raise InputError(
            " ".join([finding, *schema.notes_on_left_out()])
            + "\nGive it a column of numbers or categories, or name its --separator."
        )


def _warn_of_leak(columns: FeatureColumns, labels: LabelColumn) -> None:
    match find_leak(columns, np.flatnonzero(labels.present), labels.values):
        case [name]:
            finding = f"The column {name!r} gives"
            pronoun = "it"
        case [first, second]:
            finding = f"The columns {first!r} and {second!r} together give"
            pronoun = "them"
        case _:
            return
    remedy = (
        f"Unless new rows will have {pronoun} before their label, leave {pronoun} out with --drop."
    )
    warn(FlatteryWarning(f"{finding} the target {labels.name!r} away.", remedy))


def _notes_on_table(
    table: Table, labels: LabelColumn, schema: Schema, guesses: Sequence[str]
) -> list[str]:
    merged = list(schema.merged)
    has_own_classes = labels.source is None and labels.values.dtype.kind == "U"
    if has_own_classes and differs_by_case(table.frame[labels.name]):
        merged.append(labels.name)
    shape = f"{counted(table.rows, 'row')} and {counted(len(table.names), 'column')}"
    return [
        f"Read {shape}; the target is {labels.name!r}.",
        *table.notes_on_encoding(),
        *table.notes,
        *labels.notes,
        *guesses,
        *schema.notes_on_left_out(),
        *notes_on_merged(merged),
        *labels.notes_on_missing(),
    ]


def _read_unlabelled(
    extra: Table, names: Sequence[str], schema: Schema
) -> tuple[FeatureColumns, list[str]]:
    """As a file of its own, it may write its numbers in another way."""
    extra = _under_names(extra, names, schema)
    reader = extra.number_reader()
    with extra.placing_errors():
        columns = schema.read(reader)
    note = f"Read {counted(len(extra.frame), 'unlabelled row')} from {extra.source}."
    return columns, [note, *extra.notes_on_encoding(), *notes_on_guesses(reader)]


def _under_names(extra: Table, names: Sequence[str], schema: Schema) -> Table:
    """The unlabelled table under the labelled one's names. It need not have the target."""
    own = extra.names
    if extra.has_header:
        needed = [str(name) for name in schema.features]
        found = [find_name(name, own, f"{extra.source}: the feature") for name in needed]
        return replace(extra, frame=extra.frame[found].set_axis(needed, axis=1))
    for layout in (list(names), list(schema.kinds)):
        if len(layout) == len(own):
            return replace(extra, frame=extra.frame.set_axis(layout, axis=1))
    raise InputError(
        f"{extra.source} has no header and {counted(len(own), 'column')}, but the labelled file "
        f"has {len(names)}. Give --unlabelled the same columns, with or without the target."
    )
