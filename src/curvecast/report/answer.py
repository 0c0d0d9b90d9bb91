"""What a result comes down to, in the words that the library, the terminal and the page share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from curvecast.data.audit.finding import Finding
from curvecast.words import inert

State: TypeAlias = Literal[
    "flattered",
    "noise",
    "trivial",
    "unreachable",
    "unlikely",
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
    leads: Sequence[str] = ()
    """What must be known before the headline."""

    @property
    def is_bad_news(self) -> bool:
        return self.state in ("flattered", "noise", "unreachable", "unlikely")

    def sentences(self) -> list[str]:
        return [inert(each) for each in (*self.leads, self.headline, *self.details, *self.notes)]

    def followed_by(self, more: Sequence[str]) -> "Answer":
        return replace(self, details=[*self.details, *more])

    def with_findings(self, findings: Sequence[Finding], notes: Sequence[str]) -> "Answer":
        """Each at the place of its rank. `notes` join the small print."""

        def ranked(*ranks: str) -> list[str]:
            return [str(each) for each in findings if each.rank in ranks]

        details = [*ranked("caution", "context"), *self.details]
        answer = Answer(
            self.state, self.headline, details, [*notes, *ranked("note")], ranked("lead")
        )
        if not (alarms := ranked("alarm")):
            return answer
        # A verdict on flattered figures is withheld, since it would be read as one.
        return replace(
            answer,
            state="flattered",
            headline=f"Do not rely on this forecast yet. {alarms[0]}",
            details=[*alarms[1:], *ranked("caution", "context")],
        )
