"""Results as tables of text, which the terminal and the page both show."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.gauge import Gauge
from curvecast.results.plan import Plan
from curvecast.results.plan_words import decision, in_brief, is_trivial, labels_to_add
from curvecast.results.records import points
from curvecast.results.words import Price, as_typed, figure, joined, rough

GAIN_MULTIPLES = {2: "twice", 5: "5 times", 10: "10 times"}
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


def solved_sheet(curve: Curve) -> Sheet:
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
        for point in points(curve)
    ]
    return Sheet(["n", *(name.replace("_", " ") for name in names), *words], rows)


def forecast_sheet(curve: Curve, measured: Curve | None = None) -> Sheet:
    gauge = curve.gauge
    has_lam = not np.isnan(curve.lam).all()
    headers = [*_size_headers(curve), gauge.name, "likely range"]
    if has_lam:
        headers.append("lam")
    if measured is not None:
        headers += ["trained", "gap"]
    rows = []
    for point in points(curve, measured):
        cells = [*_size_cells(point), gauge.number(point["test_error"])]
        cells.append(gauge.span(point["low"], point["high"]))
        if has_lam:
            cells.append(figure(point["lam"], 2))
        if measured is not None:
            cells += [trained(gauge, point), _gap(gauge, point)]
        rows.append(cells)
    caption = f"{_beyond(curve)} The likely range holds the true figure about 9 times in 10."
    return Sheet(headers, rows, caption.strip())


def comparison_sheet(result: Comparison, measured: Mapping[str, Curve | None]) -> Sheet:
    first = next(iter(result.curves.values()))
    gauge = first.gauge
    is_checked = any(each is not None for each in measured.values())
    headers = _size_headers(first)
    for name in result.curves:
        headers += [name, "trained"] if is_checked else [name]
    standings = {each.n: each for each in result.standings()}
    columns = [points(curve, measured[name]) for name, curve in result.curves.items()]
    rows = []
    for side_by_side in zip(*columns, strict=True):
        cells = _size_cells(side_by_side[0])
        for point in side_by_side:
            cells.append(gauge.number(point["test_error"]))
            if is_checked:
                cells.append(trained(gauge, point))
        _, leader, rivals = standings[side_by_side[0]["n"]]
        front = [name for name in result.curves if name in (leader, *rivals)]
        if not rivals:
            cells.append(leader or "")
        else:
            cells.append("too close" if len(front) == len(columns) else joined(front, "or"))
        rows.append(cells)
    caption = f"{gauge.title}: {direction(gauge)}. {_beyond(first)}"
    return Sheet([*headers, "best"], rows, caption.strip())


def has_gains(curve: Curve) -> bool:
    """Whether it reaches from the labels in hand to the largest multiple of them."""
    sizes = curve.between_sizes.n
    rows = curve.rows or 0
    return bool(sizes[0] <= rows and max(GAIN_MULTIPLES) * rows <= sizes[-1])


def gains_sheet(curve: Curve, price: Price | None) -> Sheet | None:
    if not curve.rows or curve.shows_learning is False or not has_gains(curve):
        return None
    gauge = curve.gauge
    rows = []
    for multiple, words in GAIN_MULTIPLES.items():
        n = multiple * curve.rows
        value, low, high = curve.gain(curve.rows, n)
        cells = [f"{words}: {n:,}", gauge.number(curve.between_sizes.error_at(n))]
        cells.append(gauge.difference(value))
        cells.append(f"{gauge.difference(low).removesuffix(' points')} to {gauge.difference(high)}")
        if price:
            cells.append(price.of(n - curve.rows))
        rows.append(cells)
    headers = ["labels", gauge.name, "gain", "likely range of the gain"]
    caption = f"Each gain is over the {curve.rows:,} labels in hand."
    return Sheet([*headers, "added cost"] if price else headers, rows, caption)


def goals_sheet(plans: Sequence[Plan], own: float | None, price: Price | None) -> Sheet:
    """`own` is the goal that was asked for."""
    rows = []
    for plan in plans:
        cells = [_goal_cell(plan, own), in_brief(plan), ""]
        is_reachable = decision(plan).state == "reachable"
        if plan.n and not is_trivial(plan) and (more := labels_to_add(plan, plan.likely)):
            cells[-1] = f"about {more:,} more"
        if price:
            cells.append(price.of(rough(plan.more or 0)) if is_reachable else "")
        rows.append(cells)
    headers = [plans[0].curve.gauge.name, "labels for an even chance", "for 3 chances in 4"]
    if price:
        headers.append("cost for an even chance")
    return _without_empty_columns(Sheet(headers, rows, marked=_place_of(own, plans)))


def goals_by_set_sheet(plans: Mapping[str, Sequence[Plan]], own: float | None) -> Sheet:
    first = next(iter(plans.values()))
    rows = [
        [_goal_cell(side_by_side[0], own), *map(in_brief, side_by_side)]
        for side_by_side in zip(*plans.values(), strict=True)
    ]
    return Sheet([first[0].curve.gauge.name, *plans], rows, marked=_place_of(own, first))


def _goal_cell(plan: Plan, own: float | None) -> str:
    return plan.curve.gauge.goal_number(plan.goal) + (" (yours)" if plan.goal == own else "")


def _place_of(goal: float | None, plans: Sequence[Plan]) -> int | None:
    return next((index for index, plan in enumerate(plans) if plan.goal == goal), None)


def _without_empty_columns(sheet: Sheet) -> Sheet:
    kept = [index for index, column in enumerate(zip(*sheet.rows, strict=True)) if any(column)]
    headers, *rows = ([row[index] for index in kept] for row in (sheet.headers, *sheet.rows))
    return sheet._replace(headers=headers, rows=rows)


def direction(gauge: Gauge) -> str:
    return "higher is better" if gauge.rises else "lower is better"


def trained(gauge: Gauge, point: dict[str, Any]) -> str:
    if point.get("measured") is None:
        return ""
    doubt = gauge.difference(point["standard_error"]).removesuffix(" points")
    return f"{gauge.number(point['measured'])} ± {doubt}"


def _gap(gauge: Gauge, point: dict[str, Any]) -> str:
    """The forecast less the trained figure."""
    if point["measured"] is None:
        return ""
    gap = gauge.shown(point["test_error"]) - gauge.shown(point["measured"])
    if not math.isfinite(gap):
        return ""
    if gauge.in_percent:
        return f"{100 * gap:+z.1f} points"
    if gauge.rises:
        return f"{gap:+z.3f}"
    return f"{gap / point['measured']:+z.1%}" if point["measured"] else ""


def _size_headers(curve: Curve) -> list[str]:
    return ["labels"] if curve.groups is None else ["labels", "groups"]


def _size_cells(point: dict[str, Any]) -> list[str]:
    cells = [("* " if point["extrapolated"] else "") + f"{point['n']:,}"]
    return [*cells, f"{max(point['groups'], 1):,.0f}"] if "groups" in point else cells


def _beyond(curve: Curve) -> str:
    is_beyond = curve.extrapolated is not None and curve.extrapolated.any()
    return "* Beyond the labels in hand." if is_beyond else ""
