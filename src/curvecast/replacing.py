"""Writing a file so that a reader never sees half of it, and an old one is never lost."""

import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os.path import realpath
from pathlib import Path
from tempfile import TemporaryDirectory

from curvecast.errors import InputError


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    with naming_failure(path):
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            yield path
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


@contextmanager
def naming_failure(path: Path) -> Iterator[None]:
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
