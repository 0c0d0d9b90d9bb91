"""Curves drawn with matplotlib."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

if TYPE_CHECKING:
    from curvecast.results.curve import Curve
    from curvecast.results.flow import Flow

FIGURE_SIZE = (6.4, 4.2)
METRIC_TITLES = {
    "mse": "Test mean squared error",
    "mae": "Test mean absolute error",
    "relative_mse": "Test error, 1 − R²",
    "error": "Test error rate",
    "balanced_error": "Balanced test error rate",
    "auc_error": "Test 1 − AUC",
    "log_loss": "Test log loss",
}
_NAMES = {"theory": "Theory", "bayes": "Bayes-optimal", "training": "Real training"}


def plot_curve(curve: "Curve", ax: Axes | None, label: str | None) -> Axes:
    ax = ax or _new_axes()
    order = np.argsort(curve.n)
    n = curve.n[order]
    error = np.where(np.isfinite(curve.test_error), curve.test_error, np.nan)[order]
    name = plain(label or _NAMES.get(curve.method, "Forecast"))
    if curve.method == "training" and curve.standard_error is not None:
        bars = 2 * curve.standard_error[order]
        style: dict[str, Any] = (
            {"color": "0.1", "markerfacecolor": "white"} if label is None else {}
        )
        ax.errorbar(
            n, error, bars, fmt="o", ms=4.5, lw=1, zorder=3, label=f"{name} (± 2 s.e.)", **style
        )
    else:
        beyond = np.zeros(len(n), bool) if curve.extrapolated is None else curve.extrapolated[order]
        marker = "." if len(n) < 4 else ""
        (line,) = ax.plot(n, np.where(beyond, np.nan, error), lw=1.8, marker=marker, label=name)
        if beyond.any():
            start = max(int(beyond.argmax()) - 1, 0)
            style = {
                "color": line.get_color(),
                "label": None if label else "Beyond the labels in hand",
            }
            ax.plot(n[start:], error[start:], "--", lw=1.8, marker=marker, **style)
        for peak in n[np.isinf(curve.test_error[order])]:
            ax.axvline(peak, color=line.get_color(), lw=1, ls=":", label="Infinite error")
        if curve.low is not None and curve.high is not None:
            low, high = curve.low[order], curve.high[order]
            band = None if label else "90% band"
            ax.fill_between(n, low, high, color=line.get_color(), alpha=0.15, lw=0, label=band)
    _dress(ax, curve.metric)
    return ax


def plot_flow(flow: "Flow", ax: Axes | None) -> Axes:
    ax, order = ax or _new_axes(), np.argsort(flow.times)
    order = order[(flow.times[order] > 0) & (flow.times[order] < np.inf)]
    ax.plot(flow.times[order], flow.test_error[order], lw=1.8, label="Test")
    ax.plot(flow.times[order], flow.train_error[order], lw=1.8, label="Training")
    if 0 < flow.best_time < np.inf:
        ax.plot(flow.best_time, flow.best_error, "D", color="C3", ms=5, label="Best stop")
    _dress(ax, "mse")
    ax.set(xlabel="Training time", ylabel="Mean squared error", yscale="linear")
    return ax


def mark_level(ax: Axes, level: float, label: str, linestyle: str = ":") -> None:
    ax.axhline(level, color="0.45", lw=1, linestyle=linestyle, label=label, zorder=1)
    _legend(ax)


def mark_goal(ax: Axes, goal: float, n: int | None) -> Axes:
    if n is not None:
        ax.plot(n, goal, "D", color="C3", ms=5, zorder=4, label="Labels needed")
    mark_level(ax, goal, f"Goal: {goal:g}", "-.")
    return ax


def plain(text: str) -> str:
    """Users' words, which matplotlib must neither typeset as mathematics nor hide."""
    escaped = "".join(c if c.isprintable() else " " for c in text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def _new_axes() -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=FIGURE_SIZE, layout="constrained")[1]


def _dress(ax: Axes, metric: str) -> None:
    ax.set_xscale("log")
    ax.set_xlabel("Training samples")
    ax.set_ylabel(METRIC_TITLES.get(metric, plain(metric)))
    plain_number = FuncFormatter(lambda x, _: f"{x:,.10g}" if 1e-4 <= x < 1e7 else f"{x:.3g}")
    drawn = np.concatenate(
        [
            np.asarray(line.get_ydata(), dtype=float)
            for line in ax.lines
            if line.get_transform() == ax.transData
        ]
    )
    drawn = drawn[np.isfinite(drawn)]
    axes: list[tuple[Axis, Any]] = [(ax.xaxis, ax.dataLim.intervalx)]
    if len(drawn) and 0 < 20 * drawn.min() < drawn.max():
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
