"""Files that the command writes. A reader never sees half of one, and an old one is never lost."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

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
    taken = {path.resolve(): "an input file" for path in inputs if path is not None}
    for flag, path in (("--csv", csv), ("--plot", plot), ("--report", report)):
        if path is None:
            continue
        if path.resolve() in taken:
            raise InputError(f"{flag} {path} would overwrite {taken[path.resolve()]}.")
        if path.is_dir():
            raise InputError(f"{flag} {path} is a folder. Name a file.")
        if not path.parent.is_dir():
            raise InputError(f"{flag} {path}: the folder {path.parent} does not exist.")
        taken[path.resolve()] = f"the output of {flag}"


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    import pandas as pd

    with _replacing(path) as draft:
        pd.DataFrame(rows).map(_inert).to_csv(draft, index=False)


def write_plot(path: Path, figure: "Figure") -> None:
    with _replacing(path) as draft:
        figure.savefig(draft, dpi=200)


def write_text(path: Path, text: str) -> None:
    with _replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            yield path
            return
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".curvecast-") as folder:
            draft = Path(folder, path.name)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
