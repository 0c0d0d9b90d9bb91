"""The figures that the command saves."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.curve_words import model_name
from curvecast.results.plan import Plan
from curvecast.results.plots import FIGURE_SIZE, mark_level, plain


def curve_figure(
    curve: Curve, measured: Curve | None, title: str, plan: Plan | None = None
) -> Figure:
    figure = Figure(figsize=FIGURE_SIZE, layout="constrained")
    ax = (plan or curve).plot(figure.add_subplot())
    if measured is not None:
        measured.plot(ax)
    _finish(ax, curve, title)
    return figure


def comparison_figure(
    result: Comparison, measured: Mapping[str, Curve | None], title: str
) -> Figure:
    figure = Figure(figsize=FIGURE_SIZE, layout="constrained")
    ax = result.plot(figure.add_subplot())
    first = next(iter(result.curves.values()))
    for index, trained in enumerate(measured.values()):
        if trained is not None:
            shown = first.gauge.shown(trained.test_error)
            ax.plot(trained.n, shown, "o", ms=4.5, mfc="white", color=f"C{index}")
    if any(each is not None for each in measured.values()):
        ax.plot([], [], "o", ms=4.5, mfc="white", color="0.3", label="Real training")
    if first.extrapolated is not None and first.extrapolated.any():
        ax.plot([], [], "--", color="0.3", label="Beyond the labels in hand")
    ax.legend(edgecolor="none", framealpha=0.9)
    _finish(ax, first, title)
    return figure


def _finish(ax: Axes, curve: Curve, title: str) -> None:
    baseline = curve.gauge.shown(curve.baseline)
    bottom, top = ax.get_ylim()
    # A baseline far from the curve would flatten it.
    room = 0.3 * (top - bottom)
    if bottom - room < baseline < top + room:
        mark_level(ax, baseline, "Guessing")
    if curve.rows:
        title = f"{title}, with {model_name(curve)}"
    ax.set_title(plain(title), loc="left", fontsize="medium", wrap=True)
