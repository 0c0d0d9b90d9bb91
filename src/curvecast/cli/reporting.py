"""--report: what a page needs beyond the forecast itself."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import curvecast as cc
from curvecast.io.output import write_text
from curvecast.progress import progress_bar

if TYPE_CHECKING:
    from curvecast.io.labelled import LabelledFile
    from curvecast.report.page import Section


def section(
    name: str,
    data: "LabelledFile",
    curve: "cc.Curve",
    measured: "cc.Curve | None",
    plan: "cc.Plan | None",
    seed: int,
) -> "Section":
    from curvecast.forecasting.overview import overview
    from curvecast.report.page import Section

    with progress_bar("Trying other penalties") as progress:
        found = overview(data.X, data.y, curve, data.unlabelled, seed, progress)
    return Section(name, len(data.y), data.notes, curve, measured, plan, found)


def write_report(
    path: Path,
    title: str,
    sections: "Sequence[Section]",
    comparison: "cc.Comparison | None",
    warnings: Sequence[str],
) -> None:
    from curvecast.report.page import page

    command = shlex.join(["curvecast", *sys.argv[1:]])
    write_text(path, page(title, sections, comparison, warnings, command, cc.__version__))
