"""How many labels a goal needs."""

import math
from dataclasses import dataclass, fields
from html import escape
from typing import TYPE_CHECKING, Any, Literal

from curvecast.results.curve import Curve

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan:
    status: Literal["reachable", "below_floor", "cannot_tell"]
    goal: float
    n: int | None
    """The total of labels from which the curve stays at or below the goal, if it is reachable."""
    low: float
    """With `high`, a 90% band for that total. Either is infinite if no size may be enough."""
    high: float
    floor: float
    """The error with unlimited labels."""
    floor_low: float
    floor_high: float
    curve: Curve

    def facts(self) -> dict[str, Any]:
        """Every field but the curve."""
        return {
            each.name: getattr(self, each.name) for each in fields(self) if each.name != "curve"
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([self.facts()])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the curve, the goal, and the size at which they meet."""
        from curvecast.results.plots import mark_goal

        return mark_goal(self.curve.plot(ax), self.goal, self.n)

    def __str__(self) -> str:
        goal = f"{self.curve.metric} {self.goal:g}"
        band = f"{_figure(self.floor_low)} to {_figure(self.floor_high)}"
        floor = f"{_figure(self.floor)} (90% band: {band})"
        if self.status == "below_floor":
            return (
                f"The goal of {goal} is below the floor: with unlimited labels these features "
                f"reach about {floor}. It takes better features, not more labels."
            )
        if self.status == "cannot_tell":
            least = f" It would take at least {_count(self.low)} labels." * (
                2 < self.low < math.inf
            )
            return (
                f"This pilot cannot tell whether {goal} can be reached.{least} The floor is about "
                f"{floor}. Label more rows, and forecast again."
            )
        upper = f"to {_count(self.high)}" if self.high < math.inf else "upwards, perhaps never"
        return (
            f"Reaching {goal} takes about {_count(self.n or 0)} labels in all "
            f"(90% band: {_count(self.low)} {upper}). The floor is about {floor}."
        )

    def __repr__(self) -> str:
        return f"Plan ({self.status}): {self}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(str(self))}</p>{self.to_frame().to_html(index=False)}"


def _count(n: float) -> str:
    return f"{float(f'{n:.2g}'):,.0f}"


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"
