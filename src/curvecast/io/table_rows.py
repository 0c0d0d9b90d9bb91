"""A table, with any test and unlabelled rows, to `Rows`."""

from dataclasses import replace
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from curvecast.arrays import Floats, Mask
from curvecast.data.rows import PURPOSES, Rows
from curvecast.data.tables.items import read_items
from curvecast.data.tables.names import counted, listed
from curvecast.errors import InputError
from curvecast.io.contents import Labels
from curvecast.io.formats.parquet import Sample
from curvecast.io.missing import require_named_columns
from curvecast.io.source import Source
from curvecast.io.tables.batches import batch_layout_of
from curvecast.io.tables.default_target import default_labels
from curvecast.io.tables.inputs import parse_inputs
from curvecast.io.tables.table import Table
from curvecast.io.tables.target import read_target
from curvecast.io.tables.template import Template

_PURPOSES = {
    "--group": PURPOSES["groups"],
    "--weight": PURPOSES["sample_weight"],
    "--at-random": PURPOSES["at_random"],
    "--key": "the labels' key",
}


def rows_of_table(
    table: Table, labels: Labels | None, test: Table | None, unlabelled: Table | None
) -> tuple[Rows, str]:
    """The rows, and the target's name. `labels` are those from another file."""
    source = table.source
    _require_in_memory(table, test)
    declared = [table.find(name, "--categorical") for name in source.categorical]
    table = replace(table, categorical=(*table.categorical, *declared))
    dropped = _columns_to_drop(table)
    target = []
    if labels is None:
        labels = read_target(table, source.target) if source.target else default_labels(table)
        target = table.columns_of(source.target or [labels.name], "--target")
        _require_features(table, target, dropped)
    elif labels.key is not None and labels.key not in table.categorical:
        dropped[labels.key] = "--key"
    if others := [name for name in table.columns_of(table.answers, "") if name not in target]:
        source.note(f"The annotators' other answers are no features: {listed(others)}.")
        dropped |= dict.fromkeys(others, "--drop")
    require_named_columns(source.missing, [*table.names, labels.name])
    _note_table(table, labels)

    has_label = labels.present[table.frame.index]
    inputs = parse_inputs(table, target, list(dropped), has_label)
    rows = Rows(
        X=inputs.frame[has_label],
        y=labels.y,
        sample_weight=None if source.weight is None else _weights(table.only(has_label)),
        groups=None if source.group is None else _groups(table.only(has_label)),
        at_random=_marks(table, labels),
        unlabelled=None if has_label.all() else inputs.frame[~has_label],
        purposes={name: _PURPOSES[flag] for name, flag in dropped.items() if flag in _PURPOSES},
        **inputs.reading,
    )
    if test or unlabelled or isinstance(table, Sample):
        template = Template(table, inputs, has_label)
        if isinstance(table, Sample):
            rows = replace(rows, X=table.lazy(template.parse, labels.present))
        if test:
            rows = replace(rows, test=_test_rows(test, template, labels, source))
        if unlabelled:
            unlabelled = template.with_header(unlabelled)
            rows = replace(rows, unlabelled=_all_unlabelled(rows, unlabelled, template, table))
    if rows.unlabelled is not None:
        own = table.frame.index[~has_label].to_numpy()
        rows = replace(
            rows, batch_layout=batch_layout_of(table, own, unlabelled, target or [labels.name])
        )
    return rows, labels.name


def _require_in_memory(table: Table, test: Table | None) -> None:
    source = table.source
    needs = {
        "--weight": source.weight and table,
        "--group": source.group and table,
        "--drop-duplicates": source.drop_duplicates and table,
        "--test": test,
    }
    for flag, needed in needs.items():
        if isinstance(needed, Sample):
            raise InputError(
                f"{flag} needs the rows in memory, where those of {needed.source} do not fit. "
                "Leave it out, or use fewer of the folder's parts."
            )


def _columns_to_drop(table: Table) -> dict[str, str]:
    """Each column that is named as no feature, with the flag that names it."""
    source = table.source
    found = dict.fromkeys(table.columns_of(source.drop, "--drop"), "--drop")
    named = {"--weight": source.weight, "--group": source.group, "--at-random": table.mark}
    for flag, name in named.items():
        if name is not None:
            found[table.find(name, flag)] = flag
    return found


def _require_features(table: Table, target: list[str], dropped: dict[str, str]) -> None:
    for name in target:
        if flag := dropped.get(name):
            said = "The mark of random rows is" if flag == "--at-random" else f"{flag} names"
            raise InputError(f"{said} the target, {name!r}. Choose another with --target.")
    if len(table.names) == len(target):
        raise InputError(
            f"{table.source} has no features beside the target {listed(target)!r}.\n"
            "Give it a column of numbers or categories, or name its --separator."
        )


def _note_table(table: Table, labels: Labels) -> None:
    source = table.source
    shape = f"{counted(table.rows, 'row')} and {counted(len(table.names), 'column')}"
    source.notes.insert(0, f"Read {shape}; the target is {labels.name!r}.")
    if not table.has_header and table.lines is not None:
        source.note("Found no header, so the columns are named 1, 2, 3 and so on (see --header).")
    labels.note_use(source)


def _marks(table: Table, labels: Labels) -> Any:
    """Their column's name, unless they came with the labels."""
    return table.mark if labels.at_random is None else labels.at_random[labels.present]


def _weights(table: Table) -> Floats:
    name = table.find(str(table.source.weight), "--weight")
    with table.reading() as reader:
        weights = reader.numbers_unless_text(table.frame[name])
    if weights is None:
        raise InputError(f"--weight {name!r} holds words. Name a column of numbers.")
    finding = f"the --weight column {name!r} is empty or negative"
    _require_each(table, weights >= 0, finding, "Give it a weight of zero or more")
    table.source.note(f"Took {name!r} as each row's weight.")
    return weights


def _groups(table: Table) -> NDArray[Any]:
    name = table.find(str(table.source.group), "--group")
    groups = read_items(table.frame[name]).astype(str)
    _require_each(table, groups != "", f"the --group column {name!r} is empty", "Fill it in")
    table.source.note(f"Took {name!r} as each row's group.")
    return groups


def _require_each(table: Table, holds: Mask, finding: str, remedy: str) -> None:
    if not holds.all():
        row = table.frame.index[int(holds.argmin())]
        raise table.error_at(row, finding, f"{remedy}, or delete the row.")


def _test_rows(table: Table, template: Template, training: Labels, source: Source) -> Any:
    table = template.with_header(table)
    wanted = source.target if len(source.target) > 1 else [training.name]
    labels = read_target(table, wanted, training)
    source.note(f"Read {counted(len(labels.y), 'labelled row')} to score on from {table.source}.")
    return template.parse(table.only(labels.present)), labels.y_like(training)


def _all_unlabelled(rows: Rows, table: Table, template: Template, training: Table) -> pd.DataFrame:
    """The training table's own, and then those of `table`, whose positions then count on."""
    more = template.parse(table)
    training.source.note(f"Read {counted(len(more), 'unlabelled row')} from {table.source}.")
    if rows.unlabelled is None:
        return more
    return pd.concat([rows.unlabelled, more.set_axis(more.index + training.rows)])
