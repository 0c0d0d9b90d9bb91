"""The files in a folder of Parquet parts or of images."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from curvecast.errors import InputError

_PART_NAME = re.compile(r"(?i).*\.(parquet|pq|parq)|part[-_\d][^.]*")


def files_in(folder: Path) -> Iterator[tuple[str, ...]]:
    """Each file's path below it, in parts. Links are followed, but to each folder only once."""
    seen = set()
    for place, subfolders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(place)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders.sort()
        parents = Path(place).relative_to(folder).parts
        yield from ((*parents, name) for name in names)


def is_part(path: tuple[str, ...]) -> bool:
    return _PART_NAME.fullmatch(path[-1]) is not None and not is_writers_own(path)


def is_writers_own(path: tuple[str, ...]) -> bool:
    """Whether it is named as the records that Parquet's writers keep beside the parts."""
    return any(name.startswith((".", "_")) for name in path)


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")
