"""NumPy's archives, which are never unpickled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from curvecast.data.tables.names import listed
from curvecast.errors import InputError
from curvecast.io.limits import require_bytes
from curvecast.io.source import Source


class Archive:
    def __init__(self, source: Source, npz: Any) -> None:
        self._source = source
        self._npz = npz
        self.keys: list[str] = list(npz.files)

    def __getitem__(self, key: str) -> NDArray[Any]:
        with refusing_objects(self._source, key):
            return np.asarray(self._npz[key])

    def first(self, *keys: str) -> NDArray[Any] | None:
        return next((self[key] for key in keys if key in self.keys), None)

    def rewound(self) -> Any:
        """The whole file, for another library to read."""
        self._npz.zip.fp.seek(0)
        return self._npz.zip.fp


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    # zipfile raises a RuntimeError for a member that is marked as encrypted.
    opened = source.binary("an .npz archive", RuntimeError)
    with opened as stream, NpzFile(stream, allow_pickle=False) as npz:
        assert npz.zip
        size = sum(member.file_size for member in npz.zip.infolist())
        require_bytes(source, size, 1.2 * size)
        yield Archive(source, npz)


@contextmanager
def refusing_objects(source: Source, name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if "Object arrays" not in str(error) and "Python objects" not in str(error):
            raise
        raise InputError(
            f"{source}: {name} holds Python objects, which are unsafe to load. "
            "Save it with .astype(float) or .astype(str)."
        ) from None


def require_keys(source: Source, needed: Sequence[str], keys: Sequence[str], remedy: str) -> None:
    if missing := [key for key in needed if key not in keys]:
        raise InputError(
            f"{source} lacks {' and '.join(missing)}; it holds {listed(keys) or 'nothing'}.\n"
            f"{remedy}"
        )
