"""The figures that the command saves."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.results.plots import FIGURE_SIZE, mark_level, plain


def curve_figure(
    curve: Curve, measured: Curve | None, title: str, plan: Plan | None = None
) -> Figure:
    figure = Figure(figsize=FIGURE_SIZE, layout="constrained")
    ax = (plan or curve).plot(figure.add_subplot())
    if measured is not None:
        measured.plot(ax)
    _finish(ax, curve.baseline, title)
    return figure


def comparison_figure(
    result: Comparison, measured: Mapping[str, Curve | None], title: str
) -> Figure:
    figure = Figure(figsize=FIGURE_SIZE, layout="constrained")
    ax = result.plot(figure.add_subplot())
    for index, trained in enumerate(measured.values()):
        if trained is not None:
            ax.plot(trained.n, trained.test_error, "o", ms=4.5, mfc="white", color=f"C{index}")
    if any(each is not None for each in measured.values()):
        ax.plot([], [], "o", ms=4.5, mfc="white", color="0.3", label="Real training")
    ax.plot([], [], "--", color="0.3", label="Beyond the labels in hand")
    ax.legend(edgecolor="none", framealpha=0.9)
    _finish(ax, next(iter(result.curves.values())).baseline, title)
    return figure


def _finish(ax: Axes, baseline: float, title: str) -> None:
    # A baseline far above the curve would flatten it.
    bottom, top = ax.get_ylim()
    if baseline < top + 0.3 * (top - bottom):
        mark_level(ax, baseline, "Without features")
    ax.set_title(plain(title), loc="left", fontsize="medium")
