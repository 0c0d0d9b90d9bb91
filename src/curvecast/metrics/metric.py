"""How a model is judged, and how that is said.

Inside the package every figure is an error, which is lower for better. A metric that stands for a
score shows its errors as that score. A negated error, such as neg_log_loss, shows as the error.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from curvecast.arrays import Floats
from curvecast.data.task import Task
from curvecast.metrics.confusion import OfCounts
from curvecast.metrics.costs import Costs
from curvecast.metrics.operating_point import OperatingPoint
from curvecast.words import as_typed, figure

Values = TypeVar("Values", float, Floats)

_SCORE_NOUNS = {
    "f1": "F1",
    "f1_macro": "macro-F1",
    "f1_micro": "micro-F1",
    "f1_weighted": "weighted F1",
    "r2": "R²",
    "roc_auc": "ROC AUC",
    "top_k_accuracy": "top-k accuracy",
    "neg_root_mean_squared_error": "RMSE",
}
_SCORES_IN_PERCENT = {
    "accuracy",
    "balanced_accuracy",
    "top_k_accuracy",
    *(
        name + average
        for name in ("precision", "recall")
        for average in ("", "_macro", "_micro", "_weighted")
    ),
}
_SOUNDS_AS_A_VOWEL = re.compile(r"[aeiou]|F1|R²|RMSE")
_DIGITS = 3
_MOST_DECIMALS = 8


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A weighted mean of costs, over samples or over quadrature nodes, shaped as in `costs`."""

    name: str
    task: str

    costs: Costs
    many_class_costs: Costs | None = None
    normal_costs: Costs | None = None
    """(targets, means, variance) -> each sample's expected cost under normal scores, if known."""
    of_counts: OfCounts | None = None
    """The score from the classes' counts, if some threshold between two classes is best for it."""
    positive: Any = None
    """The class that is to be found, if this is an operating point."""

    noun: str
    """As a sentence says it."""
    title: str
    """As the axis of an exact curve says it."""
    in_percent: bool = False
    scoring: str | None = None
    """scikit-learn's name for the score that it stands for, if the user asked for a score."""
    perfect: float = 0.0
    """That score for a model without mistakes: 1, or 0 for a negated error."""

    is_rate: bool = False
    """Whether it is a share of mistakes, between 0 and 1. Other metrics have no upper bound."""
    is_relative: bool = False
    """Whether the costs are divided by the labels' variance."""
    is_balanced: bool = False
    """Whether each class counts alike, however rare."""
    separable: bool = True
    """Whether a sample's cost is its own affair, whatever the others are."""
    rough: bool = False
    """Whether it may bend or jump anywhere, and depend on more than the residual or the margin."""
    ranks_rows: bool = False
    """Whether it compares one row's score with another's, so that a model's offset is no matter."""
    needs_scores: bool = False
    """Whether a predicted class is not enough for it."""
    needs_classes: bool = False
    """Whether it asks for the predicted class as well as the score."""
    needs_log_odds: bool = False
    steers_penalty: bool = True
    """Whether its least marks a sound model. AUC leaves lam free, and precision favours a model
    that hardly predicts, so for those the best lam is that of the least held-out loss."""
    relative_fall: float = 1.0
    """How far its logarithm falls with more labels, next to that of its task's default metric."""

    def __call__(self, targets: Floats, scores: Floats, weight: Floats | None = None) -> Floats:
        if weight is None:
            weight = np.full(len(targets), 1 / len(targets))
        return (weight * self.costs(targets, scores, weight)).sum(axis=-1)

    def baseline(self, task: Task, targets: Floats, weight: Floats | None = None) -> float:
        """The metric of the best constant score."""
        if weight is None:
            weight = np.full(len(targets), 1 / len(targets))
        constants = task.constant_scores(targets, weight)
        errors = [self(targets, np.zeros_like(targets) + each, weight) for each in constants]
        return float(np.fmin.reduce(errors))

    @property
    def of_unit_residual(self) -> float:
        """What one unit of squared error is worth in it."""
        return float(self(np.ones((1, 1)), np.zeros((1, 1))))

    def as_score(self, scoring: str, perfect: float) -> Self:
        noun = _SCORE_NOUNS.get(scoring, scoring.removeprefix("neg_").replace("_", " "))
        in_percent = scoring in _SCORES_IN_PERCENT
        if "@" in scoring:
            noun = OperatingPoint.named(scoring).noun
            in_percent = True
        return replace(self, scoring=scoring, perfect=perfect, noun=noun, in_percent=in_percent)

    def with_threshold(self, threshold: float) -> Self:
        """For a model that predicts the second of two classes from this score up."""
        return replace(self, costs=partial(_shifted, self.costs, threshold), normal_costs=None)

    @property
    def rises(self) -> bool:
        """Whether what is shown is higher for better."""
        return bool(self.perfect)

    def flipped(self, values: Values) -> Values:
        """Errors to the user's scores, or those to errors. Without a score, they are the same."""
        return self.perfect - values if self.scoring else values

    def shown(self, error: Values) -> Values:
        return self.flipped(error) if self.rises else error

    def number(self, error: float) -> str:
        value = self.shown(error)
        if not (math.isfinite(error) and (self.in_percent or self.rises)):
            return figure(value, _DIGITS)
        # A small error needs more decimals, or an accuracy of 99.97% would read as perfect.
        zeros = max(-math.floor(math.log10(error)) - 2, 0) if error > 0 else 0
        decimals = _DIGITS + zeros if _DIGITS + zeros <= _MOST_DECIMALS else _DIGITS
        if self.in_percent:
            return f"{value:z,.{max(decimals - 2, 0)}%}"
        return f"{value:,.{decimals}f}"

    def span(self, low: float, high: float, word: str = "to") -> str:
        ends = (high, low) if self.rises else (low, high)
        return f" {word} ".join(map(self.number, ends))

    def difference(self, amount: float) -> str:
        if self.in_percent and math.isfinite(amount):
            return f"{figure(100 * amount, 2) if abs(amount) >= 1e-4 else 0} points"
        return figure(amount, 2)

    def phrase(self, error: float) -> str:
        return self._named(self.number(error))

    def goal_number(self, goal: float) -> str:
        value = self.shown(self.flipped(goal))
        return f"{as_typed(100 * value)}%" if self.in_percent else as_typed(value)

    def goal_phrase(self, goal: float) -> str:
        return self._named(self.goal_number(goal))

    def _named(self, number: str) -> str:
        if self.rises and self.in_percent:
            return f"{number} {self.noun}"
        article = "an" if _SOUNDS_AS_A_VOWEL.match(self.noun) else "a"
        return f"{article} {self.noun} of {number}"


def _shifted(
    costs: Costs, threshold: float, targets: Floats, scores: Floats, weight: Floats
) -> Floats:
    return costs(targets, scores - threshold, weight)
