"""A table's column as labels."""

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import InputError
from curvecast.io.labelled import Labels
from curvecast.io.names import counted
from curvecast.io.tables.columns import Kind, kind_of_words, read_words, usual_spellings
from curvecast.io.tables.numerals import NumberReader

_MOST_MIXED_CLASSES, _FEWEST_A_CLASS = 30, 3


def read_target(reader: NumberReader, name: str) -> Labels:
    labels, rows = _labels(reader, name), len(reader.table.cells)
    if len(labels.values) < min(3, rows / 2):
        count = (
            f"only {counted(len(labels.values), 'value')}" if len(labels.values) else "no values"
        )
        raise InputError(
            f"{reader.table.source}: the target {name!r} has {count}. Name another with --target."
        )
    return labels


def _labels(reader: NumberReader, name: str) -> Labels:
    table = reader.table
    numbers = None if name in table.coded else _numbers_unless_classes(reader, name)
    if numbers is not None:
        present = ~np.isnan(numbers)
        return Labels(name, numbers[present], present)
    words = read_words(table, name)
    present = words != ""
    if (kind := kind_of_words(words[present])) in (Kind.DATE, Kind.IDENTIFIER):
        raise table.error_at(
            name,
            int(present.argmax()),
            f"is no number or class: the column holds {kind.value}",
            "Name the column to predict with --target.",
        )
    spelling = usual_spellings(table, name)
    return Labels(name, np.array([spelling[word] for word in words[present]]), present)


def _numbers_unless_classes(reader: NumberReader, name: str) -> Floats | None:
    """Labels such as 1, 2 and other are classes. A lone word among numbers is a slip."""
    try:
        return reader.read(name)
    except InputError:
        words = read_words(reader.table, name)
        levels, counts = np.unique(words[words != ""], return_counts=True)
        are_codes = all(level.isdigit() or level[0].isalpha() for level in levels)
        if are_codes and len(levels) <= _MOST_MIXED_CLASSES and counts.min() >= _FEWEST_A_CLASS:
            reader.notes.append(f"Took the numbers and words in {name!r} as classes.")
            return None
        raise
