"""Opening text files and NumPy archives, with every failure as an InputError."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from curvecast.errors import InputError
from curvecast.io.names import listed

# What zipfile and NumPy raise between them for a cut, garbled or encrypted archive.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    if path.is_dir():
        raise InputError(f"{path} is a directory. Name a file in it.")
    try:
        with path.open("rb") as stream:
            if not stream.peek(1):
                raise InputError(f"{path} is empty. Save or export it again.")
            yield stream
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path) -> str:
    """The file's text, whatever its encoding, with every line end as a line feed."""
    from charset_normalizer import from_bytes

    with _opened(path) as stream:
        decoded = from_bytes(stream.read()).best()
    if decoded is None:
        raise InputError(f"{path} is binary or damaged, not text. Save it again as UTF-8 text.")
    return str(decoded).replace("\r\n", "\n").replace("\r", "\n")


def read_arrays(path: Path, wanted: Sequence[str]) -> tuple[dict[str, NDArray[Any]], list[str]]:
    """Those of the `wanted` arrays that an .npz holds, and the keys of all its arrays."""
    with _opened(path) as stream:
        try:
            with NpzFile(stream, allow_pickle=False) as archive:
                keys = list(archive.files)
                arrays = {}
                for key in (key for key in wanted if key in keys):
                    arrays[key] = np.asarray(archive[key])
        except _DAMAGE as error:
            if "allow_pickle" in str(error):
                raise InputError(
                    f"{path}: {key} holds Python objects, which are unsafe to load. "
                    f"Save it as {key}.astype(float) or {key}.astype(str)."
                ) from None
            raise InputError(
                f"{path} is damaged or is not an .npz archive. Save it again with numpy.savez."
            ) from None
    return arrays, keys


def require_keys(path: Path, needed: Sequence[str], present: Sequence[str], remedy: str) -> None:
    if missing := [key for key in needed if key not in present]:
        raise InputError(
            f"{path} lacks {' and '.join(missing)}; it holds {listed(present) or 'nothing'}.\n"
            f"{remedy}"
        )
