"""Formats that hold a matrix, which is used as given."""

import re
from io import BytesIO
from math import prod
from typing import Any

import numpy as np

from curvecast.errors import InputError
from curvecast.io.contents import Arrays
from curvecast.io.limits import require_bytes, require_table
from curvecast.io.npz import Archive, open_archive, refusing_objects, require_keys
from curvecast.io.source import Source
from curvecast.resources import free_memory

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_ENTRY = r"[ \t]+\d+:[-+\d.e]+"
_SVMLIGHT_START = re.compile(
    rf"(#.*\n)*([-+]?[\d.e]+( qid:\d+)?({_ENTRY}){{2}}|\d+(,\d+)+({_ENTRY}){{2}})[ \t\n]"
)
_SEVERAL_LABELS = re.compile(rf"^\d+(,\d+)+{_ENTRY}", re.MULTILINE)


def read_npy(source: Source) -> Arrays:
    with source.binary("an .npy file") as stream, refusing_objects(source, "the array"):
        if not source.is_plain_file:
            return Arrays(source, np.lib.format.read_array(stream, allow_pickle=False))
        X = np.lib.format.open_memmap(source.path, mode="r")
    return Arrays(source, X if X.nbytes > free_memory() / 4 else np.array(X))


def read_npz(source: Source) -> Arrays:
    with open_archive(source) as archive:
        if {"format", "shape", "data"} <= set(archive.keys):
            X = _sparse_matrix(archive)
        elif len(archive.keys) == 1:
            return Arrays(source, archive[archive.keys[0]])
        elif (X := archive.first("X", "x", "arr_0")) is None:
            require_keys(source, ["X"], archive.keys, "Save it with numpy.savez(file, X=X, y=y).")
        y = archive.first("y", "Y", "arr_1")
        try:
            names = archive.first("feature_names")
        except InputError:  # pandas' names are objects, and only --drop would miss them.
            names = None
        return Arrays(source, X, y, names, keys=tuple(archive.keys))


def _sparse_matrix(archive: Archive) -> Any:
    from scipy.sparse import load_npz

    matrix = load_npz(archive.rewound())
    # Unchecked indices could reach outside the arrays.
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def read_svmlight(source: Source) -> Arrays:
    return svmlight_from_text(source, source.text())


def starts_as_svmlight(text: str) -> bool:
    """Such files are mostly published as .txt, or with no suffix."""
    return _SVMLIGHT_START.match(text) is not None


def svmlight_from_text(source: Source, text: str) -> Arrays:
    from sklearn.datasets import load_svmlight_file
    from sklearn.preprocessing import MultiLabelBinarizer

    several = _SEVERAL_LABELS.search(text) is not None
    try:
        X, y = load_svmlight_file(BytesIO(text.encode()), zero_based=True, multilabel=several)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{source} is not svmlight ({str(error)[:120].rstrip('.')}).\n"
            "Write each line as: label index:value index:value, with rising indices."
        ) from None
    if not several:
        return Arrays(source, X, y, open_ended=True)
    binarizer = MultiLabelBinarizer().fit(y)
    require_table(source, len(y), len(binarizer.classes_))
    names = [f"{label:.15g}" for label in binarizer.classes_]
    return Arrays(source, X, binarizer.transform(y), open_ended=True, label_names=names)


def read_idx(source: Source) -> Arrays:
    content = source.content()
    if len(content) > 4 and content[:2] == b"\0\0" and content[2] in _IDX_TYPES:
        dtype = np.dtype(_IDX_TYPES[content[2]])
        start = 4 + 4 * content[3]
        shape = [int.from_bytes(content[at : at + 4]) for at in range(4, start, 4)]
        require_bytes(source, prod(shape) * dtype.itemsize, 0)
        if len(content) == start + prod(shape) * dtype.itemsize and 0 < len(shape) < 10:
            return Arrays(source, np.frombuffer(content, dtype, offset=start).reshape(shape))
    raise InputError(f"{source} is damaged, or is not an IDX file. Copy it again.")
