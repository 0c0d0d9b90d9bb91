"""Scores such as recall@specificity=0.9: one rate, at the threshold where another has a value."""

import re
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats, Mask, numbered
from curvecast.errors import InputError
from curvecast.words import as_typed

_SYNTAX = re.compile(
    r"(?P<scored>\w+) ?@ ?(?P<held>\w+) ?= ?(?P<level>\d*\.?\d+)(?P<percent> ?%)?", re.IGNORECASE
)
_PAIRS = (("recall", "specificity"), ("recall", "precision"), ("precision", "recall"))
_SYNONYMS = {"sensitivity": "recall"}


class OperatingPoint(NamedTuple):
    scored: str
    held: str
    level: float

    @classmethod
    def named(cls, text: str) -> "OperatingPoint":
        found = _SYNTAX.fullmatch(text.strip().lower())
        pair = found and tuple(_SYNONYMS.get(found[k], found[k]) for k in ("scored", "held"))
        level = float(found["level"]) / (100 if found["percent"] else 1) if found else 0
        if pair not in _PAIRS or not 0 < level < 1:
            forms = ", ".join(f"{scored}@{held}=0.9" for scored, held in _PAIRS)
            raise InputError(
                f"scoring {text!r} must be one of {forms}, with any level between 0 and 1."
            )
        return cls(*pair, round(level, 12))

    @property
    def name(self) -> str:
        return f"{self.scored}@{self.held}={self.level:g}"

    @property
    def noun(self) -> str:
        return f"{self.scored} at {as_typed(100 * self.level)}% {self.held}"

    def score(self, is_positive: Mask, scores: Floats) -> float:
        """NaN on rows that lack a class."""
        if is_positive.all() or not is_positive.any():
            return np.nan
        hits = _hits(is_positive, scores)
        taken = self._taken(hits)
        found = float(np.interp(taken, np.arange(len(hits)), hits))
        return found / (hits[-1] if self.scored == "recall" else taken)

    def threshold(self, is_positive: Mask, scores: Floats) -> float:
        """The score above which rows count as positive."""
        taken = self._taken(_hits(is_positive, scores))
        return float(np.interp(taken, np.arange(len(scores)) + 0.5, np.sort(scores)[::-1]))

    def costs(self, sign: int) -> Any:
        """As a `Metric` has them. `sign` is that of the positive class's targets."""
        return partial(_costs, self, sign)

    def _taken(self, hits: Floats) -> float:
        """How many of the highest scores count as positive."""
        taken = np.arange(len(hits))
        if self.held == "precision":
            # Counting the cuts that are precise enough does not flatter, as taking the last does.
            return float(np.sum(hits[1:] >= self.level * taken[1:]))
        counted, share = (
            (hits, self.level) if self.held == "recall" else (taken - hits, 1 - self.level)
        )
        return float(np.interp(share * counted[-1], counted, taken))


def _hits(is_positive: Mask, scores: Floats) -> Floats:
    """Among the k highest scores, for k from 0. Equal scores share theirs evenly."""
    levels = numbered(-scores)
    taken, hits = (np.r_[0, np.cumsum(np.bincount(levels, each))] for each in (None, is_positive))
    return np.interp(np.arange(len(scores) + 1), taken, hits)


def _costs(
    point: OperatingPoint, sign: int, targets: Floats, scores: Floats, weight: Floats
) -> Floats:
    return np.full(len(targets), 1 - point.score(sign * targets[:, 0] > 0, sign * scores[:, 0]))
