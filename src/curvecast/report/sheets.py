"""Results as tables of text, which the terminal and the page both show."""

import math
from collections.abc import Sequence
from io import StringIO
from typing import Any, NamedTuple

import numpy as np

from curvecast.metrics.metric import Metric
from curvecast.records.comparison import ComparisonRecord
from curvecast.records.curve import CurveRecord
from curvecast.report.comparison_words import front
from curvecast.words import as_typed, capitalised, figure, inert, joined

GAIN_MULTIPLES = {2: "twice", 5: "5 times", 10: "10 times"}
_LATE_START = 100
_SOLVED = (
    "lam",
    "test_error",
    "standard_error",
    "train_error",
    "train_loss",
    "V",
    "q",
    "m",
    "nonzeros",
    "intercept",
)


class Sheet(NamedTuple):
    """Each row's first cell is its heading."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    marked: int | None = None
    """The row to stress."""

    @property
    def least_width(self) -> int:
        """In characters, if every cell is wrapped at every space."""
        columns = zip(self.headers, *self.rows, strict=True)
        return sum(max(map(len, " ".join(column).split()), default=0) for column in columns)

    def text(self, width: int) -> str:
        """For a terminal of this many characters."""
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for header in self.headers:
            table.add_column(Text(inert(header)), justify="right", overflow="fold")
        for row in self.rows:
            table.add_row(*(Text(inert(cell)) for cell in row))
        drawn = StringIO()
        Console(file=drawn, width=width, color_system=None, force_jupyter=False).print(table)
        return (drawn.getvalue() + self.caption).removesuffix("\n")


def solved_sheet(curve: CurveRecord) -> Sheet:
    columns = curve.columns()
    names = list(_SOLVED)
    positive = columns.get("positive_error", 0)
    negative = columns.get("negative_error", 0)
    if not np.allclose(positive, negative, equal_nan=True):
        names[2:2] = ["positive_error", "negative_error"]
    names = [name for name in names if name in columns]
    words = ["regime"] if "regime" in columns else []
    rows = [
        [
            as_typed(point["n"]),
            *(figure(point[name], 5) for name in names),
            *(point[name] for name in words),
        ]
        for point in curve.points()
    ]
    return Sheet(["n", *(name.replace("_", " ") for name in names), *words], rows)


def forecast_sheet(curve: CurveRecord) -> Sheet:
    judge = curve.judge
    has_lam = not np.isnan(curve.lam).all()
    headers = [*_size_headers(curve), judge.noun, "likely range"]
    if has_lam:
        headers.append("lam")
    if curve.measured is not None:
        headers += ["trained", "gap"]
    rows = []
    for point in curve.points():
        cells = [*_size_cells(point), judge.number(point["test_error"])]
        cells.append(judge.span(point["low"], point["high"]))
        if has_lam:
            cells.append(figure(point["lam"], 2))
        if curve.measured is not None:
            cells += [trained(judge, point), _gap(judge, point)]
        rows.append(cells)
    caption = f"{_beyond(curve)} The likely range holds the true figure about 9 times in 10."
    if has_lam:
        caption += "\nlam is the penalty that keeps the model simple: scikit-learn's alpha, or 1/C."
    return Sheet(headers, rows, caption.strip())


def comparison_sheet(result: ComparisonRecord) -> Sheet:
    first = result.first
    judge = first.judge
    is_checked = any(each.measured is not None for each in result.curves.values())
    headers = _size_headers(first)
    for name in map(str, result.curves):
        headers += [name, "trained"] if is_checked else [name]
    standings = {each.n: each for each in result.standings()}
    columns = [curve.points() for curve in result.curves.values()]
    rows = []
    for side_by_side in zip(*columns, strict=True):
        cells = _size_cells(side_by_side[0])
        for point in side_by_side:
            cells.append(judge.number(point["test_error"]))
            if is_checked:
                cells.append(trained(judge, point))
        best = front(result, standings[side_by_side[0]["n"]])
        if 1 < len(best) == len(columns):
            cells.append("too close")
        else:
            cells.append(joined(best, "or") if best else "")
        rows.append(cells)
    caption = f"{capitalised(judge.noun)}: {direction(judge)}. {_beyond(first)}"
    return Sheet([*headers, "best"], rows, caption.strip())


def has_gains(curve: CurveRecord) -> bool:
    """Whether it reaches from the labels in hand to the largest multiple of them."""
    sizes = curve.between_sizes.n
    rows = curve.rows or 0
    return bool(sizes[0] <= rows and max(GAIN_MULTIPLES) * rows <= sizes[-1])


def gains_sheet(curve: CurveRecord) -> Sheet | None:
    price = curve.price
    if not curve.rows or curve.shows_learning is False or not has_gains(curve):
        return None
    judge = curve.judge
    rows = []
    for multiple, words in GAIN_MULTIPLES.items():
        n = multiple * curve.rows
        value, low, high = curve.gain(curve.rows, n)
        cells = [f"{words}: {n:,}", judge.number(curve.between_sizes.error_at(n))]
        cells.append(judge.difference(value))
        cells.append(f"{judge.difference(low).removesuffix(' points')} to {judge.difference(high)}")
        if price:
            cells.append(price.of(n - curve.rows))
        rows.append(cells)
    headers = ["labels", judge.noun, "gain", "likely range of the gain"]
    caption = f"Each gain is over the {curve.rows:,} labels in hand."
    return Sheet([*headers, "added cost"] if price else headers, rows, caption)


def direction(judge: Metric) -> str:
    return "higher is better" if judge.rises else "lower is better"


def trained(judge: Metric, point: dict[str, Any]) -> str:
    if point.get("measured") is None:
        return ""
    if math.isnan(point["standard_error"]):
        return judge.number(point["measured"])
    doubt = judge.difference(point["standard_error"]).removesuffix(" points")
    return f"{judge.number(point['measured'])} ± {doubt}"


def _gap(judge: Metric, point: dict[str, Any]) -> str:
    """The forecast less the trained figure."""
    if point["measured"] is None:
        return ""
    gap = judge.shown(point["test_error"]) - judge.shown(point["measured"])
    if not math.isfinite(gap):
        return ""
    if judge.in_percent:
        return f"{100 * gap:+z.1f} points"
    if judge.rises:
        return f"{gap:+z.3f}"
    return f"{gap / point['measured']:+z.1%}" if point["measured"] else ""


def _size_headers(curve: CurveRecord) -> list[str]:
    return ["labels"] if curve.groups is None else ["labels", "groups"]


def _size_cells(point: dict[str, Any]) -> list[str]:
    cells = [("* " if point["extrapolated"] else "") + f"{point['n']:,}"]
    return [*cells, f"{max(point['groups'], 1):,.0f}"] if "groups" in point else cells


def _beyond(curve: CurveRecord) -> str:
    is_beyond = curve.extrapolated is not None and curve.extrapolated.any()
    said = ["* Beyond the labels in hand."] if is_beyond else []
    if curve.rows and (curve.classes or 0) > 2 and _LATE_START < curve.n.min() < curve.rows:
        said.append("Smaller sizes have few rows of each class, but --sizes can name them.")
    return " ".join(said)
