"""Errors along training time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from curvecast.arrays import Floats, Mask
from curvecast.results.tabular import Tabular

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
        from curvecast.results.plots import plot_flow

        ax = plot_flow(ax, self.columns(), best_time=self.best_time, best_error=self.best_error)
        if self.metric == "error":
            ax.set_ylabel("Error rate")
        return ax

    def _heading(self) -> str:
        return (
            f"Flow: n={self.n:g}, lam={self.lam:g}. The test error is least, "
            f"{self.best_error:.5g}, at time {self.best_time:.5g}"
        )
