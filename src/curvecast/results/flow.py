"""Errors along training time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from curvecast.arrays import Floats, Mask
from curvecast.records.tabular import Tabular
from curvecast.results.result import frame_as_html, frame_as_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Flow(Tabular):
    """The arrays have one entry a time, and are read-only."""

    n: float
    lam: float
    best_time: float
    """When to stop, among all times. It is infinite if training on never hurts."""
    best_error: float
    times: NDArray[Any]
    test_error: Floats
    train_error: Floats
    converged: Mask
    metric: str = "mse"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from curvecast.report.plots import plot_flow

        title = "Error rate" if self.metric == "error" else "Mean squared error"
        best = {"best_time": self.best_time, "best_error": self.best_error}
        return plot_flow(ax, self.columns(), title, **best)

    def _heading(self) -> list[str]:
        return [
            f"Flow: n={self.n:g}, lam={self.lam:g}. The test error is least, "
            f"{self.best_error:.5g}, at time {self.best_time:.5g}"
        ]

    def __repr__(self) -> str:
        return frame_as_text(self._heading(), self.to_frame())

    def _repr_html_(self) -> str:
        return frame_as_html(self._heading(), self.to_frame())
