"""Files that the command writes."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curvecast.data.tables.names import inert
from curvecast.errors import InputError
from curvecast.replacing import naming_failure, replacing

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
        with naming_failure(path), suppress(FileNotFoundError, NotADirectoryError):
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

    with replacing(path) as draft:
        pd.DataFrame(rows).map(_as_cell).to_csv(draft, index=False)


def write_plot(path: Path, figure: "Figure") -> None:
    with replacing(path) as draft:
        figure.savefig(draft, dpi=200)


def _as_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, and a terminal its escape codes."""
    if not isinstance(value, str):
        return value
    return f"'{inert(value)}" if value.startswith(tuple("=+-@")) else inert(value)
