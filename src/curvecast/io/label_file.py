"""--labels: the labels in a file of their own."""

from dataclasses import replace

from curvecast.errors import InputError
from curvecast.io.arrays import Arrays, as_labels
from curvecast.io.formats import format_of, read_file
from curvecast.io.labelled import Labels
from curvecast.io.names import find_name, listed
from curvecast.io.source import Source


def read_label_file(source: Source, target: str | None, rows: int) -> Labels:
    """The count of `rows` settles whether the first line is a header."""
    table = read_file(source) if format_of(source) != "csv" else None
    if isinstance(table, Arrays):
        labels = as_labels(source, table.X if table.y is None else table.y)
        return replace(labels, source=source, notes=(f"Read the labels from {source}.",))

    from curvecast.io.tables.delimited import table_from_text
    from curvecast.io.tables.numerals import NumberReader
    from curvecast.io.tables.target import read_target

    if table is None:
        # A label may hold spaces.
        text, separators = source.text(), ",;\t|"
        table = table_from_text(source, text, separators)
        spare = len(table.cells) - rows
        # pandas heads a nameless column with 0.
        is_misjudged = spare == -1 if table.has_header else spare == 1 and text[:2] == "0\n"
        if is_misjudged:
            table = table_from_text(replace(source, header=not table.has_header), text, separators)
    names = list(table.cells.columns)
    if target is None and len(names) > 1 + table.has_header:
        raise InputError(
            f"{source} has the columns {listed(names)}. Name the labels' with --target.\n"
            "If its commas are decimal marks, add --separator ';'."
        )
    name = names[-1] if target is None else find_name(target, names, "--target")
    reader = NumberReader(table)
    labels = read_target(reader, name)
    note = f"Read the labels from {source}" + f", below the header {name!r}" * table.has_header
    name = name if table.has_header else "y"
    return replace(labels, name=name, source=source, notes=(f"{note}.", *reader.notes))
