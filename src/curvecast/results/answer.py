"""What a result comes down to, in the words that the library, the terminal and the page share."""

from collections.abc import Sequence
from dataclasses import dataclass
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

    @property
    def is_bad_news(self) -> bool:
        return self.state in ("flattered", "noise", "unreachable")

    def sentences(self) -> list[str]:
        return [inert(each) for each in (self.headline, *self.details)]

    def followed_by(self, more: Sequence[str]) -> "Answer":
        return Answer(self.state, self.headline, [*self.details, *more])

    def after(self, alarms: Sequence[Alarm]) -> "Answer":
        """Bad news comes before any number."""
        if not alarms:
            return self
        first, *others = alarms
        details = [first.remedy, *map(" ".join, others)]
        details += [f"Taken at face value: {self.headline}", *self.details]
        return Answer("flattered", f"Do not rely on this forecast yet. {first.finding}", details)
