"""A figure, copied for the page in per cent of its box, so that it stretches to any width."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from curvecast.arrays import Floats

_NARROWEST_PLOT = 36
"""In characters."""
_MOST_DOTS = 20


class Stop(NamedTuple):
    """A strip of the chart that shows its values when it is pointed at."""

    left: float
    width: float
    at: float
    lines: Sequence[str]


class Chart:
    """Marks have a style, which is their `gid` in the figure, and the number of their colour."""

    def __init__(self, figure: Figure, explanations: Mapping[float, Sequence[str]]) -> None:
        """`explanations` holds the lines of text for some places along x."""
        (self._ax,) = figure.axes
        self.x_title = self._ax.get_xlabel()
        self.y_title = self._ax.get_ylabel()
        self.x_ticks = _thinned(self._ticks(self._ax.xaxis, 0))
        self.y_ticks = self._ticks(self._ax.yaxis, 1)
        self.shapes: list[tuple[str, int, str]] = []
        self.dots: list[tuple[str, int, float, float]] = []
        self.levels: list[tuple[str, float, str]] = []
        lines = [line for line in self._ax.lines if line.get_gid()]
        self._colours = [to_hex(line.get_color()) for line in lines if line.get_gid() == "line"]
        for band in self._ax.collections:
            for path in band.get_paths() if band.get_gid() == "band" else ():
                self._add_shape("band", band.get_facecolor()[0], self._placed(path.vertices))
        for line in lines:
            self._add_line(line)
        x = sorted(explanations)
        at = self._placed(np.c_[x, np.ones(len(x))])[:, 0]
        edges = np.r_[0, (at[1:] + at[:-1]) / 2, 100]
        said = [explanations[each] for each in x]
        self.stops = list(map(Stop, edges, np.diff(edges).round(3), at, said))

    def shows(self, style: str) -> bool:
        return any(each[0] == style for each in (*self.shapes, *self.dots, *self.levels))

    def _add_line(self, line: Any) -> None:
        style = line.get_gid()
        if style in ("goal", "baseline"):
            level = self._placed(np.array([[1, line.get_ydata()[0]]]))[0, 1]
            if 0 <= level <= 100:
                self.levels.append((style, level, line.get_label()))
            return
        places = self._placed(line.get_xydata())
        if style.startswith("line"):
            # An unknown value breaks the line.
            for piece in np.split(places, np.flatnonzero(np.isnan(places[:, 1]))):
                self._add_shape(style, line.get_color(), piece)
            style = "point"
        is_shown = ((places >= 0) & (places <= 100)).all(axis=1)
        colour = self._number_of(line.get_color())
        self.dots += [(style, colour, x, y) for x, y in places[is_shown][:_MOST_DOTS]]

    def _add_shape(self, style: str, colour: Any, places: Floats) -> None:
        points = [f"{x:g},{100 - y:g}" for x, y in places if not np.isnan(y)]
        if len(points) > 1:
            self.shapes.append((style, self._number_of(colour), " ".join(points)))

    def _number_of(self, colour: Any) -> int:
        return self._colours.index(to_hex(colour)) if to_hex(colour) in self._colours else 0

    def _placed(self, points: Any) -> Floats:
        self._ax.get_xlim()  # This settles the limits, which follow the marks lazily.
        places = (self._ax.transScale + self._ax.transLimits).transform(np.asarray(points, float))
        places[np.isnan(np.asarray(points, float))] = np.nan
        return np.round(np.clip(100 * places, -1e3, 1e3), 2)

    def _ticks(self, axis: Axis, place: int) -> list[tuple[float, str]]:
        values = axis.get_majorticklocs()
        points = np.ones((len(values), 2))
        points[:, place] = values
        pairs = zip(self._placed(points)[:, place], values, strict=True)
        return [(at, axis.get_major_formatter()(value)) for at, value in pairs if 0 <= at <= 100]


def widest(ticks: list[tuple[float, str]]) -> int:
    """The characters in the longest label."""
    return max((len(label) for _, label in ticks), default=0)


def _thinned(ticks: list[tuple[float, str]]) -> list[tuple[float, str]]:
    """Few enough to stand side by side on a phone."""
    return ticks[:: max(math.ceil(len(ticks) * (widest(ticks) + 1) / _NARROWEST_PLOT), 1)]
