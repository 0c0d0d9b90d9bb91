"""Which reader a file gets. A new format is a function and a row in `FORMATS`."""

import re
from itertools import islice
from pkgutil import resolve_name
from typing import Any

from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.io.folders import files_in, is_part
from curvecast.io.limits import MOST_IMAGES
from curvecast.io.source import Source

FORMATS = {
    "npy": (r"\.npy", "arrays:read_npy"),
    "npz": (r"\.npz", "arrays:read_npz"),
    "svmlight": (r"\.(svm|svmlight|libsvm)", "arrays:read_svmlight"),
    "idx": (r"(\.idx\d?|-ubyte)", "arrays:read_idx"),
    "csv": (r"\.(csv|tsv)", "delimited:read_text"),
    "excel": (r"\.(xls[xmb]?|ods)", "workbook:read_workbook"),
    "parquet": (r"\.(parquet|pq)", "parquet:read_parquet"),
    "feather": (r"\.(feather|arrow)", "arrow:read_feather"),
    "json": (r"\.(jsonl?|ndjson)", "records:read_json"),
    "arff": (r"\.arff", "arff:read_arff"),
    "stata": (r"\.dta", "statistical:read_stata"),
    "spss": (r"\.z?sav", "statistical:read_spss"),
    "fasttext": (r"\.fasttext", "fasttext:read_fasttext"),
    "images": (r"/", "images:read_images"),  # No file's name ends so.
}
"""By the name for --format: a pattern for the suffix, and the reader.

A reader is imported at first use, so that an archive need not wait for pandas.
"""
ARRAY_FORMATS = [name for name, (_, reader) in FORMATS.items() if reader.startswith("arrays:")]
_REMEDY_FOR_UNREAD = {
    r"\.(numbers|mat|h5|hdf5|rds)": "Export it as CSV or .npz.",
    r"\.(zip|gz|tar|tgz|bz2|xz|zst|7z)": "Unpack it first.",
    r"\.(pkl|pickle|joblib|pt|pth)": "Loading a pickle can run code. Save it as CSV or .npz.",
}


def read_file(source: Source) -> Any:
    """A `Table`, or `Arrays`."""
    _, reader = FORMATS[format_of(source)]
    return resolve_name(f"{__name__}.{reader}")(source)


def format_of(source: Source) -> str:
    """By the end of the file's name, under any .gz or .zip. An unknown one is delimited text."""
    if source.format is not None:
        return as_choice("--format", source.format, FORMATS)
    if source.is_folder:
        files = islice(files_in(source.path), 2 * MOST_IMAGES)
        return "parquet" if any(map(is_part, files)) else "images"
    name = source.inner_name()
    for ending, remedy in _REMEDY_FOR_UNREAD.items():
        if found := re.search(f"{ending}$", name):
            raise InputError(f"{source}: curvecast reads no data from {found[0]} files. {remedy}")
    known = (kind for kind, (ending, _) in FORMATS.items() if re.search(f"{ending}$", name))
    return next(known, "csv")
