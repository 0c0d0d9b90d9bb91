"""--labels: the labels in a file of their own."""

from dataclasses import replace
from typing import TYPE_CHECKING

from curvecast.data.tables.names import find_name, listed
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays, as_labels
from curvecast.io.formats import format_of, read_file
from curvecast.io.labelled import LabelColumn
from curvecast.io.source import Source

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

# No space, since a label may hold one.
_SEPARATORS = ",;\t|"


def read_label_file(source: Source, target: str | None, rows: int) -> LabelColumn:
    """The count of `rows` settles whether the first line is a header."""
    content = _read_text(source, rows) if format_of(source) == "csv" else read_file(source)
    if isinstance(content, Arrays):
        labels = as_labels(source, content.X if content.y is None else content.y)
        return replace(labels, source=source, notes=(f"Read the labels from {source}.",))
    return _labels_of_table(source, content, target)


def _read_text(source: Source, rows: int) -> "Table":
    from curvecast.io.tables.delimited import table_from_text

    text = source.text()
    table = table_from_text(source, text, _SEPARATORS)
    if table.has_header:
        is_misjudged = len(table.frame) == rows - 1
    else:
        # pandas heads a nameless column with 0.
        is_misjudged = len(table.frame) == rows + 1 and text.startswith("0\n")
    if is_misjudged:
        return table_from_text(replace(source, header=not table.has_header), text, _SEPARATORS)
    return table


def _labels_of_table(source: Source, table: "Table", target: str | None) -> LabelColumn:
    from curvecast.io.tables.table import notes_on_guesses
    from curvecast.io.tables.target import read_target

    # Under a header, the first of two columns is an index.
    if target is None and len(table.names) > (2 if table.has_header else 1):
        raise InputError(
            f"{source} has the columns {listed(table.names)}. Name the labels' with --target.\n"
            "If its commas are decimal marks, add --separator ';'."
        )
    name = table.names[-1] if target is None else find_name(target, table.names, "--target")
    reader = table.number_reader()
    labels = read_target(table, reader, name)
    if table.has_header:
        note = f"Read the labels from {source}, below the header {name!r}."
    else:
        note = f"Read the labels from {source}."
        name = "y"
    notes = (note, *notes_on_guesses(reader), *labels.notes)
    return replace(labels, name=name, source=source, notes=notes)
