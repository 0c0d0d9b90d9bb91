"""What a result comes down to, in the words that the library, the terminal and the page share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from curvecast.data.tables.names import inert
from curvecast.results.curve import Alarm

State: TypeAlias = Literal[
    "flattered",
    "noise",
    "trivial",
    "unreachable",
    "cannot_tell",
    "met",
    "reachable",
    "outlook",
    "win",
    "tie",
]


@dataclass(frozen=True)
class Answer:
    state: State
    headline: str
    details: Sequence[str] = ()
    notes: Sequence[str] = ()
    """The small print, on the model and the method."""

    @property
    def is_bad_news(self) -> bool:
        return self.state in ("flattered", "noise", "unreachable")

    def sentences(self) -> list[str]:
        return [inert(each) for each in (self.headline, *self.details, *self.notes)]

    def followed_by(self, more: Sequence[str]) -> "Answer":
        return replace(self, details=[*self.details, *more])

    def with_notes(self, notes: Sequence[str]) -> "Answer":
        return replace(self, notes=[*self.notes, *notes])

    def with_cautions(self, cautions: Sequence[str]) -> "Answer":
        """They change how the headline reads, so they follow it, unless it is worse news."""
        if self.state == "flattered":
            return self.followed_by(cautions)
        return replace(self, details=[*cautions, *self.details])

    def after(self, alarms: Sequence[Alarm]) -> "Answer":
        """Bad news comes before any number."""
        if not alarms:
            return self
        first, *others = alarms
        details = [first.remedy, *map(" ".join, others)]
        details += [f"Taken at face value: {self.headline}", *self.details]
        headline = f"Do not rely on this forecast yet. {first.finding}"
        return Answer("flattered", headline, details, self.notes)
