"""Writing a file so that a reader never sees half of it, and an old one is never lost."""

import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os.path import realpath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from curvecast.errors import InputError


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f'path must name a file, such as "plan.json", but it is {path!r}.')
    return Path(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    with _naming_failure(path):
        if _is_stream(path):
            with TemporaryDirectory() as folder:
                yield Path(folder, path.name)
                _append(Path(folder, path.name).read_bytes(), path)
            return
        target = Path(realpath(path))
        with (
            _unwinding_on_termination(),
            TemporaryDirectory(dir=target.parent, prefix=".curvecast-") as folder,
        ):
            draft = Path(folder, path.name)
            yield draft
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)


def _is_stream(path: Path) -> bool:
    """A pipe or a device cannot be replaced, nor may a file that output is redirected to."""
    is_descriptor = Path(realpath(path.parent)).name == "fd"
    return path.exists() and (is_descriptor or not path.is_file() or bool(_own_descriptor(path)))


def _own_descriptor(path: Path) -> int | None:
    """That of standard output or standard error, if it writes to this file."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _append(content: bytes, path: Path) -> None:
    descriptor = _own_descriptor(path)
    with open(descriptor or path, "ab", closefd=descriptor is None) as stream:
        stream.write(content)


@contextmanager
def _naming_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """By default these signals end the process on the spot, which would leave the draft behind."""

    def leave(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    numbers = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL
    ]
    if threading.current_thread() is not threading.main_thread():  # Only that one may set handlers.
        numbers = []
    for number in numbers:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
