"""Files that the command writes. A reader never sees half of one, and an old one is never lost."""

import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os.path import realpath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from curvecast.data.tables.names import inert
from curvecast.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def check_outputs(
    inputs: Iterable[Path | None],
    plot: Path | None,
    csv: Path | None = None,
    report: Path | None = None,
) -> None:
    """Refuse before the work is done, not after."""
    if plot is not None and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"--plot {plot} must end in one of: {', '.join(_PLOT_SUFFIXES)}.")
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report {report} must end in .html.")
    taken = {realpath(path): "an input file" for path in inputs if path is not None}
    for flag, path in (("--csv", csv), ("--plot", plot), ("--report", report)):
        if path is None:
            continue
        with _naming_failure(path), suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # It fails for a loop of links, and for a name that is too long.
        if realpath(path) in taken:
            raise InputError(f"{flag} {path} would overwrite {taken[realpath(path)]}.")
        if path.is_dir():
            raise InputError(f"{flag} {path} is a folder. Name a file.")
        if not path.parent.is_dir():
            raise InputError(f"{flag} {path}: the folder {path.parent} does not exist.")
        taken[realpath(path)] = f"the output of {flag}"


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    import pandas as pd

    with _replacing(path) as draft:
        pd.DataFrame(rows).map(_as_cell).to_csv(draft, index=False)


def write_plot(path: Path, figure: "Figure") -> None:
    with _replacing(path) as draft:
        figure.savefig(draft, dpi=200)


def write_text(path: Path, text: str) -> None:
    with _replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _as_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, and a terminal its escape codes."""
    if not isinstance(value, str):
        return value
    return f"'{inert(value)}" if value.startswith(tuple("=+-@")) else inert(value)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    with _naming_failure(path):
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
