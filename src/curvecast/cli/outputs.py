"""Where a result goes: to the terminal, and to files that must not replace any input."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import curvecast as cc
from curvecast.cli.terminal import print_result, say

_PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")
_OWN_SUFFIXES = (".csv", ".html", ".htm", ".pdf", ".svg")
"""No reader takes these from a folder, so an earlier output there may be replaced."""

Plot = Annotated[Path | None, Option(help="Draw the curve to this .png, .pdf or .svg file.")]
Report = Annotated[Path | None, Option(help="Write a page to share to this .html file.")]
Columns = Annotated[bool, Option("--columns", help="List what every column was taken for.")]


@dataclass(frozen=True)
class Outputs:
    as_json: Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")] = (
        False
    )
    csv: Annotated[Path | None, Option(help="Write the points to this CSV file.")] = None
    plot: Plot = None

    def check(self, inputs: Iterable[Path | None], report: Path | None = None) -> None:
        """Refuse before the work is done, not after."""
        if self.plot and self.plot.suffix.lower() not in _PLOT_SUFFIXES:
            raise cc.InputError(
                f"--plot {self.plot} must end in one of: {', '.join(_PLOT_SUFFIXES)}."
            )
        if report and report.suffix.lower() not in (".html", ".htm"):
            raise cc.InputError(f"--report {report} must end in .html.")
        if not (self.csv or self.plot or report):  # A folder of images takes long to list.
            return
        taken = {each: "an input file" for path in inputs if path for each in _identities(path)}
        for flag, path in (("--csv", self.csv), ("--plot", self.plot), ("--report", report)):
            if path is None:
                continue
            identity = _output_identity(flag, path)
            if identity in taken:
                raise cc.InputError(f"{flag} {path} would overwrite {taken[identity]}.")
            taken[identity] = f"the output of {flag}"

    def give(self, result: "cc.Curve | cc.Plan | cc.Comparison") -> None:
        if self.as_json:
            say(result.to_json())
        else:
            print_result(result)
        if self.csv:
            result.save_points(self.csv)
        if self.plot:
            result.save_plot(self.plot)


def _identities(path: Path) -> Iterator[tuple[int, int]]:
    """Of the files that an input stands for. A link, or another letter case, shares its file's."""
    with suppress(OSError, ValueError):  # The reader says what is wrong with an input.
        if str(path) == "-":
            if Path("/dev/stdin").is_file() or os.name != "posix":
                yield _identity(os.fstat(sys.stdin.fileno()))
        elif path.is_dir():
            seen = set()
            for folder, subfolders, names in os.walk(path, followlinks=True):
                if (own := _identity(Path(folder).stat())) in seen:  # Links may form a circle.
                    subfolders.clear()
                seen.add(own)
                files = (Path(folder, n) for n in names if not n.lower().endswith(_OWN_SUFFIXES))
                yield from (_identity(each.stat()) for each in files if each.is_file())
        else:
            yield _identity(path.stat())


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _output_identity(flag: str, path: Path) -> Any:
    try:
        identity: Any = _identity(path.stat())
    except (FileNotFoundError, NotADirectoryError):
        identity = os.path.realpath(path).casefold()
    except OSError as error:
        raise cc.InputError(f"Cannot write {path}: {error.strerror}.") from None
    if path.is_dir():
        raise cc.InputError(f"{flag} {path} is a folder. Name a file.")
    if not path.parent.is_dir():
        raise cc.InputError(f"{flag} {path}: the folder {path.parent} does not exist.")
    return identity
