"""Curves drawn with matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from curvecast.arrays import Floats
from curvecast.metrics.metric import METRICS
from curvecast.results.curve import Curve
from curvecast.results.gauge import Gauge
from curvecast.results.tabular import Columns

FIGURE_SIZE = (6.4, 4.2)
_NAMES = {"theory": "Theory", "bayes": "Bayes-optimal", "training": "Real training"}


def plot_curve(ax: Axes | None, curve: Curve, label: str | None) -> Axes:
    ax = ax or _new_axes()
    gauge = curve.gauge
    order = np.argsort(curve.n)
    columns = {name: column[order] for name, column in curve.columns().items()}
    for key in {"test_error", "low", "high"} & set(columns):
        columns[key] = gauge.shown(columns[key])
    name = plain(label or _NAMES.get(curve.method, "Forecast"))
    if curve.method == "training" and "standard_error" in columns:
        _draw_points(ax, columns, name, alone=label is None)
    else:
        _draw_line(ax, columns, name, alone=not label)
    if curve.rows is None:
        _dress(ax, METRICS[curve.metric].title if curve.metric in METRICS else plain(curve.metric))
        return ax
    _dress(ax, plain(gauge.title), may_be_log=not gauge.rises)
    ax.set_xlabel("Labels")
    if gauge.in_percent:
        ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.6g}%"))
    return ax


def _draw_points(ax: Axes, columns: Columns, name: str, *, alone: bool) -> None:
    style: dict[str, Any] = {"fmt": "o", "ms": 4.5, "lw": 1, "zorder": 3}
    if alone:
        style |= {"color": "0.1", "markerfacecolor": "white"}
    bars = 2 * columns["standard_error"]
    ax.errorbar(columns["n"], _finite_errors(columns), bars, label=f"{name} (± 2 s.e.)", **style)


def _draw_line(ax: Axes, columns: Columns, name: str, *, alone: bool) -> None:
    """A curve that is `alone` explains its parts in the legend."""
    n = columns["n"]
    error = _finite_errors(columns)
    beyond = columns.get("extrapolated", np.zeros(len(n), bool))
    marker = "." if len(n) < 4 else ""
    (line,) = ax.plot(n, np.where(beyond, np.nan, error), lw=1.8, marker=marker, label=name)
    colour = line.get_color()
    if beyond.any():
        start = max(int(beyond.argmax()) - 1, 0)
        label = "Beyond the labels in hand" if alone else None
        ax.plot(n[start:], error[start:], "--", lw=1.8, marker=marker, color=colour, label=label)
    for peak in n[np.isinf(columns["test_error"])]:
        ax.axvline(peak, color=colour, lw=1, ls=":", label="Infinite error")
    if "low" in columns and "high" in columns:
        label = "Likely range (9 times in 10)" if alone else None
        low = columns["low"]
        ax.fill_between(n, low, columns["high"], color=colour, alpha=0.15, lw=0, label=label)


def _finite_errors(columns: Columns) -> Floats:
    return np.where(np.isfinite(columns["test_error"]), columns["test_error"], np.nan)


def plot_flow(ax: Axes | None, columns: Columns, *, best_time: float, best_error: float) -> Axes:
    ax = ax or _new_axes()
    times = columns["times"]
    order = np.argsort(times)
    order = order[(times[order] > 0) & (times[order] < np.inf)]
    ax.plot(times[order], columns["test_error"][order], lw=1.8, label="Test")
    ax.plot(times[order], columns["train_error"][order], lw=1.8, label="Training")
    if 0 < best_time < np.inf:
        ax.plot(best_time, best_error, "D", color="C3", ms=5, label="Best stop")
    _dress(ax, "Mean squared error")
    ax.set(xlabel="Training time", yscale="linear")
    return ax


def mark_level(ax: Axes, level: float, label: str, linestyle: str = ":") -> None:
    ax.axhline(level, color="0.45", lw=1, linestyle=linestyle, label=label, zorder=1)
    _legend(ax)


def mark_goal(ax: Axes, gauge: Gauge, goal: float, n: int | None) -> Axes:
    level = gauge.shown(gauge.error_of_goal(goal))
    if n is not None:
        ax.plot(n, level, "D", color="C3", ms=5, zorder=4, label="Labels needed")
    mark_level(ax, level, f"Goal: {gauge.goal_number(goal)}", "-.")
    return ax


def plain(text: str) -> str:
    """Users' words, which matplotlib must neither typeset as mathematics nor hide."""
    escaped = "".join(c if c.isprintable() else " " for c in text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def _new_axes() -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=FIGURE_SIZE, layout="constrained")[1]


def _dress(ax: Axes, title: str, *, may_be_log: bool = True) -> None:
    ax.set_xscale("log")
    ax.set_xlabel("Training samples")
    ax.set_ylabel(title)
    plain_number = FuncFormatter(lambda x, _: f"{x:,.12g}" if 1e-4 <= x < 1e12 else f"{x:.3g}")
    drawn = np.concatenate(
        [
            np.asarray(line.get_ydata(), dtype=float)
            for line in ax.lines
            if line.get_transform() == ax.transData
        ]
    )
    drawn = drawn[np.isfinite(drawn)]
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
