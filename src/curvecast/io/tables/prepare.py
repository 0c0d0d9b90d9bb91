"""A table and the command's flags, to labels and to what `TableEncoder` makes of the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curvecast.data.tables.blocks import chosen_rows
from curvecast.data.tables.encoder import encode_columns, encoder_for
from curvecast.data.tables.leaks import find_leak
from curvecast.data.tables.levels import differs_by_case
from curvecast.data.tables.names import counted, find_name, fold
from curvecast.data.tables.schema import FeatureColumns, Schema, infer_schema, notes_on_merged
from curvecast.errors import InputError, warn
from curvecast.io.labelled import LabelColumn, LabelledFile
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
) -> LabelledFile:
    """`target` names a column, the last by default, or is the labels from another file.

    All of the table's rows show what a column holds. Medians, scales and levels come from the
    labelled ones.
    """
    dropped = _columns_to_drop(drop, table.names)
    declared = [find_name(name, table.names, "--categorical") for name in categorical]
    table = replace(table, categorical=(*table.categorical, *declared))
    reader = table.number_reader()
    if isinstance(target, LabelColumn):
        labels = target
        labels.require_rows(table.source, len(table.frame))
        inputs = table.frame
    else:
        labels = read_target(table, reader, _target_column(target, table.names, dropped))
        inputs = table.frame.drop(columns=labels.name)

    with table.placing_errors():
        schema, columns = infer_schema(reader, inputs.columns.tolist(), dropped, table.categorical)
    _require_features(table, labels, schema)
    _warn_of_leak(columns, labels)
    notes = _notes_on_table(table, labels, schema, notes_on_guesses(reader))

    has_label = labels.present
    if extra is not None:
        more, extra_notes = _read_unlabelled(extra, table.names, schema)
        columns = columns.followed_by(more)
        has_label = np.pad(has_label, (0, len(extra.frame)))
        notes += extra_notes

    encoder = encoder_for(schema, scale=scale, decimal=table.decimal or reader.assumed_mark)
    features, encoding_notes = encode_columns(encoder, schema, columns, has_label, _FEWER_COLUMNS)
    return LabelledFile(
        X=chosen_rows(features, has_label),
        y=labels.values,
        target=labels.name,
        notes=(*notes, *encoding_notes),
        unlabelled=None if has_label.all() else features[~has_label],
        frame=chosen_rows(inputs, labels.present),
        encoder=encoder,
    )


def _columns_to_drop(drop: Sequence[str], names: Sequence[str]) -> list[str]:
    found = []
    for wanted in drop:
        # A column of lists goes with all of its entries.
        pattern = re.compile(re.escape(fold(wanted)) + r"\[\d*\]")
        entries = [name for name in names if pattern.fullmatch(fold(name))]
        if entries and wanted not in names:
            found += entries
        else:
            found.append(find_name(wanted, names, "--drop"))
    return list(dict.fromkeys(found))


def _target_column(wanted: str | None, names: Sequence[str], dropped: Sequence[str]) -> str:
    name = names[-1] if wanted is None else find_name(wanted, names, "--target")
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
    warn(
        f"{finding} the target {labels.name!r} away. Unless new rows will have {pronoun} before "
        f"their label, leave {pronoun} out with --drop."
    )


def _notes_on_table(
    table: Table, labels: LabelColumn, schema: Schema, guesses: Sequence[str]
) -> list[str]:
    merged = list(schema.merged)
    has_own_classes = labels.source is None and labels.values.dtype.kind == "U"
    if has_own_classes and differs_by_case(table.frame[labels.name]):
        merged.append(labels.name)
    shape = f"{counted(len(table.frame), 'row')} and {counted(len(table.names), 'column')}"
    return [
        f"Read {shape}; the target is {labels.name!r}.",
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
    return columns, [note, *notes_on_guesses(reader)]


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
