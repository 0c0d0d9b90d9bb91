"""How many labels a goal needs."""

import math
from dataclasses import dataclass, fields
from html import escape
from typing import TYPE_CHECKING, Any, Literal

from curvecast.results.curve import Curve
from curvecast.results.words import figure, in_words, rough_count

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

    def sentences(self) -> list[str]:
        """The answer, and then what qualifies it."""
        goal = in_words(self.curve.metric, self.goal)
        band = f"{figure(self.floor_low)} to {figure(self.floor_high)}"
        floor = (
            f"With unlimited labels, the floor is about {figure(self.floor)} (90% band: {band})."
        )
        if self.status == "below_floor":
            return [
                f"The goal, {goal}, is below the floor: it takes better features, not more labels.",
                floor,
            ]
        if self.status == "cannot_tell":
            least = [f"It would take at least {rough_count(self.low)} labels."] * (
                2 < self.low < math.inf
            )
            doubt = f"This pilot cannot tell whether {goal} can be reached."
            return [doubt, *least, floor, "Label more rows, and forecast again."]
        upper = f"to {rough_count(self.high)}" if self.high < math.inf else "upwards, perhaps never"
        return [
            f"Reaching {goal} takes about {rough_count(self.n or 0)} labels in all "
            f"(90% band: {rough_count(self.low)} {upper}).",
            floor,
        ]

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def __repr__(self) -> str:
        return f"Plan ({self.status}): {self}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(str(self))}</p>{self.to_frame().to_html(index=False)}"
