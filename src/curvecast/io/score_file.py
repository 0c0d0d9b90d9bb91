"""A file of training sizes, and what a model scored at each."""

import re
from typing import Any

import pandas as pd

from curvecast.errors import InputError
from curvecast.io.formats import read_file
from curvecast.io.read import File, source_of
from curvecast.io.tables.table import Table

_A_COUNT = re.compile(r"(\d+(?:\.\d+)?) ?([kKM]?)")
_FACTORS = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}


def read_scores(path: File, **layout: Any) -> pd.DataFrame:
    """The table for `Forecaster.from_scores`. `layout` has `read`'s arguments from `format` on.

    Counts may be written as 2k. A column of per cents keeps the sign, in its name.
    """
    table = read_file(source_of(path, **layout))
    if not isinstance(table, Table):
        raise InputError(f"{path} must be a table, with a column of sizes and one of values.")
    return pd.DataFrame(dict(_parsed(table, name) for name in table.names))


def _parsed(table: Table, name: str) -> tuple[str, Any]:
    cells = table.frame[name]
    counts = [_A_COUNT.fullmatch(str(cell).strip()) for cell in cells]
    if all(counts) and any(each and each[2] for each in counts):
        return name, [round(float(each[1]) * _FACTORS[each[2]]) for each in counts if each]
    try:
        with table.reading() as reader:
            numbers = reader.numbers_unless_text(cells)
    except InputError:  # It matters only if this column is one that is needed.
        numbers = None
    if numbers is None:
        return name, cells.astype(str).to_numpy()
    unit = reader.notations[name].unit if name in reader.notations else ""
    return f"{name} (%)" if "%" in unit else name, numbers
