"""All drawing, with matplotlib. Each mark has a `gid`, by which the page knows what it is."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from curvecast.arrays import Floats
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.records.tabular import Columns
from curvecast.report.curve_words import model_name
from curvecast.report.plan_facts import is_trivial
from curvecast.words import capitalised, joined

_FIGURE_SIZE = (6.4, 4.2)
_NAMES = {"theory": "Theory", "bayes": "Bayes-optimal", "training": "Real training"}
_BEYOND = "Beyond the labels in hand"
_DRAWN_DIRECTIONS = 300


def plot_curve(ax: Axes | None, curve: CurveRecord, label: str | None) -> Axes:
    ax = ax or _new_axes()
    name = plain(label or _NAMES.get(curve.method, "Forecast"))
    if curve.method == "training" and curve.standard_error is not None:
        _draw_points(ax, curve, name, None if label else "0.1")
    else:
        colour = _draw_line(ax, _shown(curve), name, alone=not label)
        if curve.measured is not None:
            _draw_points(ax, curve.measured, None if label else _NAMES["training"], colour)
    judge = curve.judge
    if curve.rows is None:
        _dress(ax, "Training samples", plain(judge.title))
        return ax
    _dress(ax, "Labels", plain(capitalised(judge.noun)), may_be_log=not judge.rises)
    if judge.in_percent:
        ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:z.6g}%"))
    return ax


def plot_curves(
    ax: Axes | None, curves: Mapping[str | None, CurveRecord], plan: PlanRecord | None
) -> Axes:
    """With the plan's goal and, for a single curve, the size at which they meet."""
    for name, curve in curves.items():
        ax = plot_curve(ax, curve, None if name is None else str(name))
    assert ax
    if plan is None:
        return ax
    judge = plan.curve.judge
    goal = judge.flipped(plan.goal)
    if len(curves) == 1 and plan.n is not None and not is_trivial(plan):
        style: dict[str, Any] = {"color": "C3", "ms": 5, "zorder": 4, "gid": "needed"}
        ax.plot(plan.n, judge.shown(goal), "D", label="Labels needed", **style)
    _mark_level(ax, judge.shown(goal), f"Goal: {judge.goal_number(plan.goal)}", "goal")
    return ax


def whole_figure(curves: Mapping[str | None, CurveRecord], plan: PlanRecord | None) -> Figure:
    """One that stands alone: with a title, the baseline, and a legend for every mark."""
    figure = Figure(figsize=_FIGURE_SIZE, layout="constrained")
    ax = plot_curves(figure.add_subplot(), curves, plan)
    first = next(iter(curves.values()))
    if len(curves) > 1 and first.measured is not None:
        ax.plot([], [], "o", ms=4.5, mfc="white", color="0.3", label=_NAMES["training"])
    if len(curves) > 1 and first.extrapolated is not None and first.extrapolated.any():
        ax.plot([], [], "--", color="0.3", label=_BEYOND)
    _crop_bands(ax, first)
    baseline = first.judge.shown(first.baseline)
    bottom, top = ax.get_ylim()
    # A baseline far from the curve would flatten it.
    room = 0.3 * (top - bottom)
    if bottom - room < baseline < top + room and (baseline > 0 or ax.get_yscale() == "linear"):
        _mark_level(ax, baseline, "Guessing", "baseline")
        margin = 0.1 * abs(baseline - (top + bottom) / 2)
        ax.set_ylim(min(bottom, baseline - margin), max(top, baseline + margin))
    _legend(ax)
    models = dict.fromkeys(map(model_name, curves.values()))
    model = f"with {joined(models, 'or')}" if first.rows else f"{first.loss} loss"
    title = f"{first.subject}, {model}" if first.subject else capitalised(model)
    ax.set_title(plain(title), loc="left", fontsize="medium", wrap=True)
    return figure


def spectrum_figure(spectra: list[Floats]) -> Figure:
    """Each holds the variances along the principal axes, largest first."""
    figure = Figure(figsize=_FIGURE_SIZE)
    ax = figure.add_subplot()
    for variances in spectra:
        ranks = spread_ranks(len(variances), _DRAWN_DIRECTIONS)
        ax.plot(ranks, variances[ranks - 1], gid="line", label="Variance")
    _dress(ax, "Direction, by rank", "Variance")
    return figure


def spread_ranks(count: int, most: int) -> Any:
    return np.unique(np.geomspace(1, count, most).round().astype(int))


def _crop_bands(ax: Axes, curve: CurveRecord) -> None:
    """A band far wider than the curve would flatten it."""
    errors = curve.judge.shown(_drawn_values(ax, with_levels=True))
    if len(errors) and errors.min() > 0:
        low, high = np.sort(curve.judge.shown(np.array([errors.min() / 2, 1.5 * errors.max()])))
        bottom, top = ax.get_ylim()
        ax.set_ylim(max(bottom, low), min(top, high))


def _shown(curve: CurveRecord) -> Columns:
    """As the sizes rise, and in the direction of the score."""
    order = np.argsort(curve.n)
    columns = {name: column[order] for name, column in curve.columns().items()}
    for key in {"test_error", "low", "high"} & set(columns):
        columns[key] = curve.judge.shown(columns[key])
    return columns


def _draw_points(ax: Axes, curve: CurveRecord, name: str | None, colour: Any) -> None:
    columns = _shown(curve)
    style: dict[str, Any] = {"fmt": "o", "ms": 4.5, "lw": 1, "zorder": 3}
    if colour is not None:
        style |= {"color": colour, "markerfacecolor": "white"}
    has_bars = curve.standard_error is not None and np.isfinite(curve.standard_error).any()
    label = name and name + " (± 2 s.e.)" * bool(has_bars)
    bars = 2 * columns["standard_error"]
    points, *_ = ax.errorbar(columns["n"], _finite_errors(columns), bars, label=label, **style)
    points.set_gid("trained")


def _draw_line(ax: Axes, columns: Columns, name: str, *, alone: bool) -> Any:
    """It returns the colour. A curve that is `alone` explains its parts in the legend."""
    n = columns["n"]
    error = _finite_errors(columns)
    beyond = columns.get("extrapolated", np.zeros(len(n), bool))
    style: dict[str, Any] = {"lw": 1.8, "marker": "." if len(n) < 4 else ""}
    (line,) = ax.plot(n, np.where(beyond, np.nan, error), label=name, gid="line", **style)
    colour = style["color"] = line.get_color()
    if beyond.any():
        start = max(int(beyond.argmax()) - 1, 0)
        label = _BEYOND if alone else None
        ax.plot(n[start:], error[start:], "--", label=label, gid="line beyond", **style)
    for peak in n[np.isinf(columns["test_error"])]:
        ax.axvline(peak, color=colour, lw=1, ls=":", label="Infinite error")
    if "low" in columns and "high" in columns:
        label = "Likely range (9 times in 10)" if alone else None
        edges = columns["low"], columns["high"]
        ax.fill_between(n, *edges, color=colour, alpha=0.15, lw=0, label=label, gid="band")
    return colour


def _finite_errors(columns: Columns) -> Floats:
    return np.where(np.isfinite(columns["test_error"]), columns["test_error"], np.nan)


def plot_flow(
    ax: Axes | None, columns: Columns, title: str, *, best_time: float, best_error: float
) -> Axes:
    ax = ax or _new_axes()
    times = columns["times"]
    order = np.argsort(times)
    order = order[(times[order] > 0) & (times[order] < np.inf)]
    ax.plot(times[order], columns["test_error"][order], lw=1.8, label="Test")
    ax.plot(times[order], columns["train_error"][order], lw=1.8, label="Training")
    if 0 < best_time < np.inf:
        ax.plot(best_time, best_error, "D", color="C3", ms=5, label="Best stop")
    _dress(ax, "Training time", title, may_be_log=False)
    return ax


def _mark_level(ax: Axes, level: float, label: str, kind: str) -> None:
    linestyle = "-." if kind == "goal" else ":"
    ax.axhline(level, color="0.45", lw=1, linestyle=linestyle, label=label, zorder=1, gid=kind)
    _legend(ax)


def plain(text: str) -> str:
    """Users' words, which matplotlib must neither typeset as mathematics nor hide."""
    escaped = "".join(c if c.isprintable() else " " for c in text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def _new_axes() -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=_FIGURE_SIZE, layout="constrained")[1]


def _drawn_values(ax: Axes, *, with_levels: bool = False) -> Floats:
    lines = [
        np.asarray(line.get_ydata(), float)
        for line in ax.lines
        if line.get_transform() == ax.transData or (with_levels and line.get_gid() == "goal")
    ]
    drawn = np.concatenate(lines)
    return drawn[np.isfinite(drawn)]


def _dress(ax: Axes, x_title: str, y_title: str, *, may_be_log: bool = True) -> None:
    ax.set(xscale="log", xlabel=x_title, ylabel=y_title)
    plain_number = FuncFormatter(lambda x, _: f"{x:z,.12g}" if abs(x) >= 1e-4 else f"{x:z.3g}")
    drawn = _drawn_values(ax)
    axes: list[tuple[Axis, Any]] = [(ax.xaxis, ax.dataLim.intervalx)]
    if may_be_log and len(drawn) and 0 < 20 * drawn.min() < drawn.max():
        ax.set_yscale("log")
        axes.append((ax.yaxis, np.array([drawn.min(), drawn.max()])))
    else:
        ax.yaxis.set_major_formatter(plain_number)
    for axis, (low, high) in axes:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter(plain_number)
        axis.set_minor_formatter(NullFormatter())
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.92", lw=0.6)
    ax.set_axisbelow(True)
    _legend(ax)


def _legend(ax: Axes) -> None:
    ax.legend(edgecolor="none", framealpha=0.9)
