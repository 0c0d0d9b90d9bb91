"""The labels of a table whose target is not named."""

import numpy as np
import pandas as pd

from curvecast.data.audit.tool_fields import tool_fields
from curvecast.data.tables.kinds import Kind, kind_of_levels, kind_of_numbers, names_identifier
from curvecast.data.tables.names import listed
from curvecast.errors import InputError, warn
from curvecast.io.contents import Labels
from curvecast.io.tables.table import Table
from curvecast.io.tables.target import TextTargetError, read_target


def default_labels(table: Table) -> Labels:
    """An export's answers, or the last column, or else the only one that holds classes."""
    source = table.source
    if table.answers:
        return read_target(table, (_with_classes(table, table.answers) or table.answers)[:1])
    fields = tool_fields(table.names)
    possible = tuple(name for name in table.possible_targets() if name not in fields)
    if not possible:
        raise InputError(f"{source} has no column to predict. Give the labels with --labels.")
    # Label Studio sorts its columns by name, so the last is no likelier than any other.
    if "annotation_id" in fields:
        if len(classes := _with_classes(table, possible)) != 1:
            raise InputError(
                f"{source} does not say which column holds the labels. Name it with --target: "
                f"{listed(classes or possible)}."
            )
        return read_target(table, classes)
    try:
        labels = read_target(table, possible[-1:])
    except TextTargetError:
        if len(classes := _with_classes(table, possible)) != 1:
            raise
        source.note("The last column is text, so the only one of classes is taken (see --target).")
        return read_target(table, classes)
    _warn_if_identifiers(labels)
    return labels


def _with_classes(table: Table, names: tuple[str, ...]) -> tuple[str, ...]:
    with table.reading() as reader:
        levels = {name: reader.levels(table.frame[name]) for name in names if name in table.frame}
    kinds = {name: kind_of_levels(each[each != ""]) for name, each in levels.items() if any(each)}
    return tuple(name for name, kind in kinds.items() if kind is Kind.CATEGORY)


def _warn_if_identifiers(labels: Labels) -> None:
    if labels.values.dtype.kind != "f" or not names_identifier(labels.name):
        return
    index = pd.Index(np.flatnonzero(labels.present))
    kind = kind_of_numbers(labels.name, labels.y, index, is_only_feature=False)
    if not kind.is_feature:
        warn(
            f"The last column, {labels.name!r}, is the target, but seems to hold {kind.value}. "
            "Name the column to predict with --target."
        )
