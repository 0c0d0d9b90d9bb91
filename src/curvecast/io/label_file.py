"""--labels: the labels in a file of their own."""

from dataclasses import replace
from typing import TYPE_CHECKING

from curvecast.data.tables.names import listed
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays, as_labels
from curvecast.io.formats import format_of, read_file
from curvecast.io.labelled import LabelColumn
from curvecast.io.source import Decoded, Source

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

# No space, since a label may hold one.
_SEPARATORS = ",;\t|"


def read_label_file(
    source: Source, features: "Table | Arrays", target: str | None, key: str | None
) -> LabelColumn:
    """One for each row of the features: by a column that both have, or else by position."""
    text = source.decoded() if format_of(source) == "csv" else None
    content = read_file(source) if text is None else _table_of_text(source, text)
    if key is not None and (isinstance(content, Arrays) or isinstance(features, Arrays)):
        raise InputError("--key needs two tables, since an array has no column of identifiers.")
    if isinstance(content, Arrays):
        labels = as_labels(source, content.X if content.y is None else content.y)
        return replace(labels, source=source, notes=(f"Read the labels from {source}.",))

    from curvecast.io.tables.joining import find_key, joined, warn_of_other_order

    if isinstance(features, Arrays):
        rows = features.features().shape[0]
    else:
        rows = features.rows
        name = None if target is None else content.find(target, "--target")
        if found := find_key(features, content, key, name):
            labels = _labels_of_table(content, target, found.in_labels)
            return joined(labels, content, features, found)
        warn_of_other_order(features, content, name)
    if text is not None and _is_header_misjudged(content, text.text, rows):
        content = _table_of_text(replace(source, header=not content.has_header), text)
    return _labels_of_table(content, target, None)


def _table_of_text(source: Source, text: Decoded) -> "Table":
    from curvecast.io.tables.delimited import table_from_text

    return replace(table_from_text(source, text.text, _SEPARATORS), encoding=text.guess)


def _is_header_misjudged(table: "Table", text: str, rows: int) -> bool:
    """The count of the features' rows settles whether the first line is a header."""
    if table.has_header:
        return table.rows == rows - 1
    # pandas heads a nameless column with 0.
    return table.rows == rows + 1 and text.startswith("0\n")


def _labels_of_table(table: "Table", target: str | None, key: str | None) -> LabelColumn:
    from curvecast.io.tables.table import notes_on_guesses
    from curvecast.io.tables.target import read_target

    source = table.source
    names = [name for name in table.possible_targets() if name != key]
    # Under a header, the first of two columns is an index.
    may_have_index = table.has_header and (key is None or names[:1] == ["unnamed 1"])
    if target is None and not 0 < len(names) <= (2 if may_have_index else 1):
        raise InputError(
            f"{source} has the columns {listed(table.names)}. Name the labels' with --target.\n"
            "If its commas are decimal marks, add --separator ';'."
        )
    name = names[-1] if target is None else table.find(target, "--target")
    table = table.whole_column(name)
    reader = table.number_reader()
    labels = read_target(table, reader, name)
    if table.has_header:
        note = f"Read the labels from {source}, below the header {name!r}."
    else:
        note = f"Read the labels from {source}."
        name = "y"
    notes = (note, *table.notes_on_encoding(), *notes_on_guesses(reader), *labels.notes)
    return replace(labels, name=name, source=source, notes=notes)
