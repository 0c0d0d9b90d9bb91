"""How a curve's errors are shown: under one name, in one unit, and in the score's direction."""

import math
import re
from dataclasses import dataclass
from typing import Self

from curvecast.metrics.metric import METRICS
from curvecast.metrics.scores import Score, Values
from curvecast.results.words import as_typed, capitalised, figure

_SHARES = re.compile(r"(balanced_)?error|relative_mse|.*accuracy|(precision|recall)(_\w+)?")
_SOUNDS_AS_A_VOWEL = re.compile(r"[aeiou]|F1|R²|RMSE")
_MOST_DECIMALS = 8


@dataclass(frozen=True)
class Gauge:
    """Its methods take errors, where lower is better. A negated error is shown as the error."""

    name: str
    score: Score | None
    in_percent: bool

    @classmethod
    def of(cls, metric: str, score: Score | None = None, *, in_percent: bool = False) -> Self:
        """`in_percent` asks for that of a score such as F1 too."""
        if score:
            is_share = bool(_SHARES.fullmatch(score.name)) or (in_percent and score.perfect == 1)
            return cls(score.words, score, is_share)
        if metric not in METRICS:
            return cls(metric, None, in_percent=False)
        is_share = bool(_SHARES.fullmatch(metric)) or (in_percent and METRICS[metric].is_rate)
        return cls(METRICS[metric].phrase.split(" ", 1)[1], None, is_share)

    @property
    def rises(self) -> bool:
        """Whether what is shown is higher for better."""
        return bool(self.score and self.score.perfect)

    @property
    def title(self) -> str:
        return capitalised(self.name)

    def shown(self, error: Values) -> Values:
        """It is its own inverse."""
        return self.score.flipped(error) if self.score and self.rises else error

    def error_of_goal(self, goal: float) -> float:
        """It is its own inverse."""
        return self.score.flipped(goal) if self.score else goal

    def number(self, error: float, digits: int = 3) -> str:
        value = self.shown(error)
        if not (math.isfinite(error) and (self.in_percent or self.rises)):
            return figure(value, digits)
        # A small error needs more decimals, or an accuracy of 99.97% would read as perfect.
        zeros = max(-math.floor(math.log10(error)) - 2, 0) if error > 0 else 0
        decimals = min(digits + zeros, _MOST_DECIMALS)
        if self.in_percent:
            return f"{value:,.{max(decimals - 2, 0)}%}"
        return f"{value:,.{decimals}f}"

    def span(self, low: float, high: float, word: str = "to") -> str:
        ends = (high, low) if self.rises else (low, high)
        return f" {word} ".join(map(self.number, ends))

    def difference(self, amount: float) -> str:
        if self.in_percent and math.isfinite(amount):
            return f"{figure(100 * amount, 2) if abs(amount) >= 1e-4 else 0} points"
        return figure(amount, 2)

    def goal_number(self, goal: float) -> str:
        value = self.shown(self.error_of_goal(goal))
        return f"{as_typed(100 * value)}%" if self.in_percent else as_typed(value)

    def goal_phrase(self, goal: float) -> str:
        return self._named(self.goal_number(goal))

    def phrase(self, error: float) -> str:
        return self._named(self.number(error))

    def _named(self, number: str) -> str:
        if self.rises and self.in_percent:
            return f"{number} {self.name}"
        article = "an" if _SOUNDS_AS_A_VOWEL.match(self.name) else "a"
        return f"{article} {self.name} of {number}"
