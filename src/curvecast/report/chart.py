"""Lines placed on a chart, in per cent of its box, so that the page can stretch it to any width."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from curvecast.arrays import TINY, Floats

_MOST_TICKS = 6
_MARGIN = 0.04
_NARROWEST_PLOT = 36
"""In characters."""


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    is_log: bool
    in_percent: bool

    @classmethod
    def around(
        cls, title: str, values: ArrayLike, *, is_log: bool, in_percent: bool = False
    ) -> Self:
        known = np.asarray(values, float)
        known = known[np.isfinite(known)]
        scaled = np.log10(known[known > 0]) if is_log else known
        if not len(scaled):
            scaled = np.ones(1)
        margin = _MARGIN * np.ptp(scaled)
        if not margin:  # A single value needs some room too.
            margin = 0.1 if is_log else 0.1 * (abs(scaled[0]) or 1)
        return cls(title, scaled.min() - margin, scaled.max() + margin, is_log, in_percent)

    def place(self, values: ArrayLike) -> Floats:
        scaled = np.log10(np.maximum(values, TINY)) if self.is_log else np.asarray(values)
        return np.round(np.clip(100 * (scaled - self.low) / (self.high - self.low), -1e3, 1e3), 2)

    def ticks(self) -> list[tuple[float, str]]:
        if not self.is_log:
            values = np.array(MaxNLocator(_MOST_TICKS - 1).tick_values(self.low, self.high))
        elif (span := self.high - self.low) < 0.7:
            values = np.array(MaxNLocator(3).tick_values(10**self.low, 10**self.high))
        else:
            powers = np.arange(np.floor(self.low), self.high, np.ceil(span / _MOST_TICKS))
            values = np.outer(10**powers, _ticks_in_a_decade(span))
        placed = zip(self.place(values.ravel()), values.ravel(), strict=True)
        return [(at, self._written(value)) for at, value in placed if 0 <= at <= 100]

    def sparse_ticks(self) -> list[tuple[float, str]]:
        """Few enough to stand side by side on a phone."""
        ticks = self.ticks()
        return ticks[:: max(math.ceil(len(ticks) * (self.widest + 1) / _NARROWEST_PLOT), 1)]

    @property
    def widest(self) -> int:
        """The characters in its longest label."""
        return max((len(label) for _, label in self.ticks()), default=0)

    def _written(self, value: float) -> str:
        return f"{100 * value:z,.6g}%" if self.in_percent else f"{float(f'{value:.6g}'):z,.15g}"


class Stop(NamedTuple):
    """A strip of the chart that shows its values when it is pointed at."""

    left: float
    width: float
    at: float
    lines: Sequence[str]


@dataclass
class Chart:
    x: Axis
    y: Axis
    shapes: list[tuple[str, int, str]] = field(default_factory=list)
    """A style, a colour's number, and SVG points."""
    dots: list[tuple[str, int, float, float]] = field(default_factory=list)
    levels: list[tuple[str, float, str]] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)

    def draw(self, style: str, colour: int, x: Floats, y: Floats) -> None:
        """An unknown value breaks the line."""
        places = np.c_[self.x.place(x), 100 - self.y.place(y)]
        for piece in np.split(places, np.flatnonzero(np.isnan(y))):
            points = [f"{a:g},{b:g}" for a, b in piece if not np.isnan(b)]
            if len(points) > 1:
                self.shapes.append((style, colour, " ".join(points)))

    def shows(self, style: str) -> bool:
        return any(each[0] == style for each in (*self.shapes, *self.dots, *self.levels))

    def mark(self, style: str, colour: int, x: ArrayLike, y: ArrayLike) -> None:
        places = zip(self.x.place(x), self.y.place(y), strict=True)
        self.dots += [(style, colour, a, b) for a, b in places if 0 <= a <= 100 and 0 <= b <= 100]

    def rule(self, style: str, y: float, label: str) -> None:
        if 0 <= (at := float(self.y.place(y))) <= 100:
            self.levels.append((style, at, label))

    def explain(self, lines: Mapping[float, Sequence[str]]) -> None:
        x = sorted(lines)
        at = self.x.place(x)
        edges = np.r_[0, (at[1:] + at[:-1]) / 2, 100]
        self.stops = list(map(Stop, edges, np.diff(edges).round(3), at, map(lines.__getitem__, x)))


def _ticks_in_a_decade(decades: float) -> list[int]:
    if decades < 1.6:
        return [1, 2, 5]
    return [1, 3] if decades < 2.6 else [1]
