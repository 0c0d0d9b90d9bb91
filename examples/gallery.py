"""What the examples share: their flags, theory drawn over training, and the gap between them."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from joblib import Memory
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator

import curvecast as cc

_FIXED_MARGINS = {"right": 0.96, "bottom": 0.14, "top": 0.92, "wspace": 0.3, "hspace": 0.4}


class Gap(NamedTuple):
    size: float
    of_rate: bool
    """Then it is a difference. Otherwise it is relative."""


class Figure:
    def __init__(self, script: str, rows: int = 1, columns: int = 1, **flags: str) -> None:
        """`flags` are the script's own, each with its help."""
        parser = ArgumentParser()
        parser.add_argument("--out", default=f"{Path(script).stem}.png", help="the picture")
        parser.add_argument("--quick", action="store_true", help="a small form that runs offline")
        parser.add_argument(
            "--data", type=Path, help="an .npz of X and y, or a folder of IDX files"
        )
        parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "curvecast")
        for name, text in flags.items():
            parser.add_argument(f"--{name}", help=text)
        self.options = parser.parse_args()
        self.quick: bool = self.options.quick
        self.cached = Memory(None if self.quick else self.options.cache, verbose=0).cache
        size = (6.4, 4.2) if columns == 1 else (4.4 * columns, 3.7 * rows)
        # Fitting the layout to the labels takes longer than most quick forms do.
        layout = {"gridspec_kw": _FIXED_MARGINS} if self.quick else {"layout": "constrained"}
        self._figure, axes = plt.subplots(rows, columns, figsize=size, **layout)
        self.axes: list[Axes] = list(np.ravel(axes))
        self.gaps: dict[str, Gap] = {}
        self._colours: dict[str, str] = {}

    def compare(
        self,
        ax: Axes,
        theory: cc.Curve,
        trained: cc.Curve,
        label: str,
        *,
        field: str = "test_error",
        peak: float = 0,
        **style: Any,
    ) -> None:
        """Sizes within a factor of 2 of a `peak` are drawn, but do not count for the gap."""
        line = theory.n, getattr(theory, field)
        bars = trained.standard_error if field == "test_error" else None
        self.draw(ax, label, line, (trained.n, getattr(trained, field), bars), **style)
        counted = away_from(peak, trained.n)
        points = trained.n[counted], getattr(trained, field)[counted]
        self.note(
            label if field == "test_error" else f"{label}, {field}", line, points, theory.metric
        )
        ax.set_xlabel("Training samples")

    def draw(self, ax: Axes, label: str, line: tuple, points: tuple | None, **style: Any) -> None:
        """A line (x, y), and points (x, y, standard error)."""
        colour = style["color"] = style.get("color") or self.colour(label)
        ax.plot(*line, label=label, **style)
        if points:
            x, y, error = points
            bars = None if error is None else 2 * np.asarray(error)
            ax.errorbar(x, y, bars, fmt="o", ms=4, lw=1, color=colour, mfc="white", zorder=3)
        ax.set_xscale("log")

    def colour(self, label: str) -> str:
        return self._colours.setdefault(label, f"C{len(self._colours)}")

    def note(self, name: str, line: tuple, points: tuple, metric: str = "mse") -> None:
        (x, y), rate = points[:2], metric == "error"
        gap = np.abs(np.interp(np.log(x), np.log(line[0]), line[1]) - y) / (1 if rate else y)
        self.gaps[name], unit = Gap(float(gap.max()), rate), " points" if rate else "%"
        print(f"{name}: largest gap {100 * gap.max():.1f}{unit}, at {x[gap.argmax()]:,g}")

    def save(self) -> None:
        for ax in self.axes:
            ax.spines[["top", "right"]].set_visible(False)
            for axis in (ax.xaxis, ax.yaxis):
                _label_plainly(axis)
            if ax.get_legend_handles_labels()[0]:
                ax.legend(frameon=False, fontsize="small")
        self._figure.savefig(self.options.out, dpi=85)
        plt.close(self._figure)


def _label_plainly(axis: Axis) -> None:
    """Matplotlib's labels collide on a short log axis."""
    if axis.get_scale() == "log" and isinstance(axis.get_major_locator(), LogLocator):
        decades = np.ptp(np.log10(axis.get_view_interval()))
        if decades < 2.6:
            steps = (1, 2, 3, 5, 7) if decades < 1 else (1, 2, 5) if decades < 1.7 else (1, 3)
            axis.set_major_locator(LogLocator(subs=steps))
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_formatter("")


def away_from(peak: float, sizes: np.ndarray) -> np.ndarray:
    """Which sizes are a factor of 2 or more from the peak."""
    return (sizes <= peak / 2) | (sizes >= 2 * peak)


def between(sizes: list[int], count: int = 60) -> np.ndarray:
    """The sizes, and enough others for a smooth line."""
    return np.union1d(sizes, np.geomspace(min(sizes), max(sizes), count).round())


def mixture_of(X: np.ndarray, y: np.ndarray) -> cc.Mixture:
    """Normal classes with these rows' shares, means and pooled covariance."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    means = np.array([X[codes == k].mean(axis=0, dtype=float) for k in range(len(counts))])
    deviations = X - means[codes]
    return cc.Mixture(means, deviations.T @ deviations / len(X), counts)
