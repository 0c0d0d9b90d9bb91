"""Which reader a file gets. A new format is a function and a row in `arrays` or `tables`."""

import re
from typing import TYPE_CHECKING

from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays
from curvecast.io.formats import arrays, tables
from curvecast.io.source import Source

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

FORMATS = arrays.FORMATS | tables.FORMATS
_REMEDY_FOR_UNREAD = {
    r"\.(jsonl?|numbers|mat|h5|hdf5|feather|sav|dta|rds)": "Export it as CSV or .npz.",
    r"\.(zip|tar|tgz|bz2|xz|zst|7z)": "Unpack it first.",
    r"\.(pkl|pickle|joblib|pt|pth)": "Loading a pickle can run code. Save it as CSV or .npz.",
}


def read_file(source: Source) -> "Table | Arrays":
    _, read = FORMATS[format_of(source)]
    return read(source)


def format_of(source: Source) -> str:
    """By the end of the file's name, under any .gz. An unknown one is delimited text."""
    if source.format is not None:
        return as_choice("--format", source.format, FORMATS)
    name = source.path.name.lower().removesuffix(".gz")
    for ending, remedy in _REMEDY_FOR_UNREAD.items():
        if found := re.search(f"{ending}$", name):
            raise InputError(f"{source}: curvecast reads no data from {found[0]} files. {remedy}")
    known = (kind for kind, (ending, _) in FORMATS.items() if re.search(f"{ending}$", name))
    return next(known, "csv")
