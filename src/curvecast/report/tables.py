"""Results as tables for a terminal."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from rich import box
from rich.table import Table
from rich.text import Text

from curvecast.report.records import points
from curvecast.report.text import band, inert, number, size, trained
from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve


def solved_table(curve: Curve) -> Table:
    columns = curve.columns()
    names = [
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
    ]
    positive = columns.get("positive_error", 0)
    negative = columns.get("negative_error", 0)
    if not np.allclose(positive, negative, equal_nan=True):
        names[2:2] = ["positive_error", "negative_error"]
    names = [name for name in names if name in columns]
    words = ["regime"] if "regime" in columns else []
    table = new_table(["n", *(name.replace("_", " ") for name in names), *words])
    for point in points(curve):
        numbers = (number(point[name], 5) for name in names)
        table.add_row(size(point["n"]), *numbers, *(point[name] for name in words))
    return table


def forecast_table(curve: Curve, measured: Curve | None = None) -> Table:
    headers = ["samples", "lam", curve.metric, "90% band"]
    if measured is not None:
        headers += ["trained", "gap"]
    table = _sized_table(headers, curve)
    for point in points(curve, measured):
        cells = [_size(point), number(point["lam"], 2), number(point["test_error"])]
        cells.append(band(point))
        if point.get("measured") is not None:
            gap = point["test_error"] / point["measured"] - 1 if point["measured"] else math.nan
            cells += [trained(point), f"{gap:+.1%}" if math.isfinite(gap) else ""]
        table.add_row(*cells)
    return table


def comparison_table(result: Comparison, measured: Mapping[str, Curve | None]) -> Table:
    checked = any(each is not None for each in measured.values())
    headers = []
    for name in result.curves:
        headers += [name, "trained"] if checked else [name]
    table = _sized_table(["samples", *headers, "best"], next(iter(result.curves.values())))
    columns = [points(curve, measured[name]) for name, curve in result.curves.items()]
    for best, clear, *row in zip(result.best, result.clear, *columns, strict=True):
        cells = []
        for point in row:
            cells.append(number(point["test_error"]))
            if checked:
                cells.append(trained(point))
        table.add_row(_size(row[0]), *cells, Text(inert(str(best)) if clear else "too close"))
    return table


def _size(point: dict[str, Any]) -> str:
    return size(point["n"]) + ("*" if point["extrapolated"] else " ")


def _sized_table(headers: Iterable[str], curve: Curve) -> Table:
    table = new_table(headers)
    if curve.extrapolated is not None and curve.extrapolated.any():
        table.caption = " * beyond the labels in hand"
        table.caption_justify = "left"
    return table


def new_table(headers: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(Text(inert(header)), justify="right", overflow="fold")
    return table
