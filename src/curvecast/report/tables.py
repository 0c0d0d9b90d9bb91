"""Results as tables for a terminal."""

import math
from collections.abc import Iterable

from rich import box
from rich.table import Table
from rich.text import Text

from curvecast.report.records import points
from curvecast.report.text import inert, number, size
from curvecast.results.curve import Curve


def solved_table(curve: Curve) -> Table:
    names = ("lam", "test_error", "train_error", "train_loss", "V", "q", "m")
    table = new_table(["n", *(name.replace("_", " ") for name in names)])
    for point in points(curve):
        table.add_row(size(point["n"]), *(number(point[name], 5) for name in names))
    return table


def forecast_table(curve: Curve, measured: Curve | None = None) -> Table:
    headers = ["samples", "lam", curve.metric]
    headers += ["90% band"] * (curve.low is not None) + ["trained", "gap"] * (measured is not None)
    table = new_table(headers)
    for point in points(curve, measured):
        cells = [size(point["n"]) + ("*" if point["extrapolated"] else " ")]
        cells += [number(point["lam"], 2), number(point["test_error"])]
        if curve.low is not None:
            cells.append(f"{number(point['low'], 3)} to {number(point['high'], 3)}")
        if point.get("measured") is not None:
            cells.append(f"{number(point['measured'])} ± {number(point['standard_error'], 2)}")
            gap = point["test_error"] / point["measured"] - 1 if point["measured"] else math.nan
            cells.append(f"{gap:+.1%}" if math.isfinite(gap) else "")
        table.add_row(*cells)
    return table


def new_table(headers: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(Text(inert(header)), justify="right", overflow="fold")
    return table
