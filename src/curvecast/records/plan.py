"""How many labels a goal needs."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from curvecast.data.audit.finding import Finding
from curvecast.records.curve import CurveRecord, Level

Status: TypeAlias = Literal["reachable", "below_floor", "unlikely", "cannot_tell"]
FARTHEST_REACH = 100
"""A pilot cannot tell what happens past this many times its size."""
_FACTS = ("status", "goal", "n", "more", "low", "high", "floor", "floor_low", "floor_high")


@dataclass(frozen=True)
class Saving:
    """What `next_rows` saves: each label that it asks for is worth `low` to `high` random ones."""

    pool: int
    """The unlabelled rows that it can choose from."""
    low: float
    high: float

    @property
    def is_likely(self) -> bool:
        """Whether the whole range is a saving."""
        return self.low > 1


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PlanRecord:
    status: Status
    goal: float
    """An error, or with `scoring` a score."""
    n: int | None
    """The total of labels from which the curve stays at or below the goal, if it is reachable."""
    low: float
    """With `high`, a 90% band for that total. Either is infinite if no size may be enough."""
    high: float
    floor: float
    """The test error at 100 times the labels in hand, which is as far as a pilot can tell."""
    floor_low: float
    """What no number of labels goes below. It is 0 unless the pilot proves more."""
    floor_high: float
    """The upper edge of the band of `floor`."""
    curve: CurveRecord
    likely: int | None = None
    """The total that meets the goal with 3 chances in 4, if it is reachable."""
    today: Level
    """At the labels in hand."""
    ahead: Level
    """At ten times as many."""
    odds: float | None = None
    """The chance that 100 times the labels in hand meet the goal. None if that is not known."""
    even: int | None = None
    """The total at which the forecast itself meets the goal, even if it is too doubtful for `n`."""
    next_look: Level | None = None
    """At the total with which to ask again, if it cannot tell."""
    duplicates: int = 0
    """Rows that repeat another, and do not count as labels."""
    saving: Saving | None = None
    """If there are unlabelled rows."""
    alternative: "PlanRecord | None" = None
    """The plan for boosting, if the default model was tried against it, and is clearly worse."""

    @property
    def rows(self) -> int:
        """The labels in hand."""
        return self.today.n

    @property
    def more(self) -> int | None:
        """The labels to add to those in hand: 0 if the goal is met, None if it is not reachable."""
        return None if self.n is None else max(self.n - self.rows, 0)

    @property
    def more_if_chosen(self) -> tuple[int, int] | None:
        """The range of `more` if `next_rows` chooses the rows, from a pool that is large enough."""
        if not (self.more and self.saving):
            return None
        return math.ceil(self.more / self.saving.high), math.ceil(self.more / self.saving.low)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.curve.findings

    def facts(self) -> dict[str, Any]:
        """The status, the goal, and the numbers that answer it."""
        return {name: getattr(self, name) for name in _FACTS}
