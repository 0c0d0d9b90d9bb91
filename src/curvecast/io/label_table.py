"""--labels: a table of its own, paired with the rows by a column that both have, or by position."""

from dataclasses import replace

from curvecast.data.at_random import as_at_random
from curvecast.data.tables.names import listed
from curvecast.errors import InputError
from curvecast.io.contents import Arrays, Labels
from curvecast.io.formats import format_of, read_file
from curvecast.io.formats.delimited import table_from_text
from curvecast.io.source import Source
from curvecast.io.tables.joining import NAMELESS_INDEX, find_key, joined, warn_of_other_order
from curvecast.io.tables.table import Table
from curvecast.io.tables.target import read_target

# No space, since a label may hold one.
_SEPARATORS = ",;\t|"


def read_label_table(source: Source, features: Table | Arrays) -> Labels:
    text = source.text() if format_of(source) == "csv" else None
    table = read_file(source) if text is None else table_from_text(source, text, _SEPARATORS)
    if isinstance(features, Table):
        target = table.columns_of(source.target, "--target")
        if key := find_key(features, table, target):
            return joined(_labels(table, key.in_labels), table, features, key)
        warn_of_other_order(features, table, target)
    if text is not None and _is_header_misjudged(table, text, features.rows):
        table = table_from_text(replace(source, header=not table.has_header), text, _SEPARATORS)
    return _labels(table, None)


def _is_header_misjudged(table: Table, text: str, rows: int) -> bool:
    """The count of the features' rows settles whether the first line is a header."""
    if table.has_header:
        return table.rows == rows - 1
    # pandas heads a nameless column with 0.
    return table.rows == rows + 1 and text.startswith("0\n")


def _labels(table: Table, key: str | None) -> Labels:
    source = table.source
    names = [name for name in table.possible_targets() if name != key]
    # Under a header, the first of two columns is an index.
    may_have_index = table.has_header and (key is None or names[:1] == [NAMELESS_INDEX])
    if not source.target and not 0 < len(names) <= (2 if may_have_index else 1):
        raise InputError(
            f"{source} has the columns {listed(table.names)}. Name the labels' with --target.\n"
            "If its commas are decimal marks, add --separator ';'."
        )
    labels = read_target(table, source.target or names[-1:])
    if table.mark is not None:
        marks = as_at_random(table.frame[table.mark], table.rows)
        labels = replace(labels, at_random=marks)
    return labels if table.has_header else replace(labels, name="y")
