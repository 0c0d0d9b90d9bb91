"""The figures that the command saves."""

from matplotlib.figure import Figure

from curvecast.results.curve import Curve
from curvecast.results.plots import FIGURE_SIZE, mark_level, plain


def curve_figure(curve: Curve, measured: Curve | None, title: str) -> Figure:
    figure = Figure(figsize=FIGURE_SIZE, layout="constrained")
    ax = curve.plot(figure.add_subplot())
    if measured is not None and len(measured):
        measured.plot(ax)
    # A baseline far above the curve would flatten it.
    if curve.baseline < 1.5 * ax.get_ylim()[1]:
        mark_level(ax, curve.baseline, "Without features")
    ax.set_title(plain(title), loc="left", fontsize="medium")
    return figure
