"""How many labels a goal needs."""

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from curvecast.results.curve import Curve
from curvecast.results.tabular import paragraphs

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Status: TypeAlias = Literal["reachable", "below_floor", "cannot_tell"]
_FACTS = ("status", "goal", "n", "more", "low", "high", "floor", "floor_low", "floor_high")


class Level(NamedTuple):
    """The test error at one size, with its 90% band."""

    n: int
    error: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan:
    status: Status
    goal: float
    """An error, or with `scoring` a score."""
    n: int | None
    """The total of labels from which the curve stays at or below the goal, if it is reachable."""
    low: float
    """With `high`, a 90% band for that total. Either is infinite if no size may be enough."""
    high: float
    floor: float
    """The test error with unlimited labels."""
    floor_low: float
    floor_high: float
    curve: Curve
    likely: int | None = None
    """The total that meets the goal with 3 chances in 4, if it is reachable."""
    today: Level | None = None
    """At the labels in hand."""
    next_look: Level | None = None
    """At the total with which to ask again, if it cannot tell."""
    duplicates: int = 0
    """Rows that repeat another, and do not count as labels."""

    @property
    def rows(self) -> int | None:
        """The labels in hand. A pickle of the first release does not know them."""
        return self.today.n if self.today else self.curve.rows

    @property
    def more(self) -> int | None:
        """The labels to add to those in hand: 0 if the goal is met, None if it is not reachable."""
        if self.n is None or self.rows is None:
            return None
        return max(self.n - self.rows, 0)

    def facts(self) -> dict[str, Any]:
        """The status, the goal, and the numbers that answer it."""
        return {name: getattr(self, name) for name in _FACTS}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([self.facts()])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the curve, the goal, and the size at which they meet."""
        from curvecast.results.plots import mark_goal

        return mark_goal(self.curve.plot(ax), self.curve.gauge, self.goal, self.n)

    def save(self, path: str | PathLike[str]) -> None:
        """As the command's JSON, which `load` reads."""
        from curvecast.results.records import plan_record, save

        save(path, plan_record(self))

    def sentences(self) -> list[str]:
        """The decision, and then what qualifies it."""
        from curvecast.results.plan_words import plan_answer

        return plan_answer(self).sentences()

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def __repr__(self) -> str:
        return f"Plan ({self.status}): {self}"

    def _repr_html_(self) -> str:
        return paragraphs(self.sentences()) + self.to_frame().to_html(index=False)
