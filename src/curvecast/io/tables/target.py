"""A table's column as labels."""

import numpy as np

from curvecast.errors import InputError
from curvecast.io.labelled import Labels
from curvecast.io.tables.columns import Kind, kind_of_words, read_words, usual_spellings
from curvecast.io.tables.numerals import NumberReader


def read_target(reader: NumberReader, name: str) -> Labels:
    table = reader.table
    numbers = None if name in table.coded else reader.read(name)
    if numbers is not None:
        present = ~np.isnan(numbers)
        if not present.any():
            raise InputError(
                f"{table.source}: the target {name!r} has no values. Name another with --target."
            )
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
