"""What is predicted, and how labels are coded as the targets that scores are fitted to.

Targets and scores have the shape (rows, outputs) throughout. Real labels are their own targets.
Two classes have one column of ±1, and more classes, or several labels, have such a column each.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import TINY, Floats, Indices


@dataclass(frozen=True)
class Task:
    classes: tuple[Any, ...] = ()
    """In sorted order. Regression has none, and each of several labels a row has 0 and 1."""
    outputs: int = 1
    """The columns of a score."""

    @classmethod
    def of_classes(cls, classes: tuple[Any, ...]) -> Self:
        return cls(classes, len(classes) if len(classes) > 2 else 1)

    @property
    def name(self) -> str:
        return "classification" if self.is_classification else "regression"

    @property
    def is_classification(self) -> bool:
        return bool(self.classes)

    @property
    def has_two_classes(self) -> bool:
        return len(self.classes) == 2 and self.outputs == 1

    @property
    def has_several_labels(self) -> bool:
        """Whether a row has any number of them. Its codes and labels then have a column each."""
        return len(self.classes) == 2 and self.outputs > 1

    @property
    def has_many_classes(self) -> bool:
        return len(self.classes) > 2

    def targets_of(self, codes: Indices) -> Floats:
        """From positions in `classes`."""
        if self.has_several_labels:
            return 2.0 * codes - 1
        columns = np.arange(self.outputs) if self.has_many_classes else np.ones(1)
        return 2.0 * (codes[:, None] == columns) - 1

    def codes_of(self, scores: Floats) -> Indices:
        """The position in `classes` of the class that each score, or target, stands for."""
        if self.has_many_classes:
            return scores.argmax(axis=-1)
        return (self.plain_scores(scores) > 0).astype(np.intp)

    def codes_of_labels(self, labels: list[Any]) -> Indices:
        code_of = {label: code for code, label in enumerate(self.classes)}
        return np.array([code_of[label] for label in labels])

    def given_labels(self, scores: Floats) -> NDArray[Any]:
        """What scores, or targets, stand for in the user's own terms."""
        if self.is_classification:
            return np.array(self.classes)[self.codes_of(scores)]
        return self.plain_scores(scores)

    def plain_labels(self, targets: Floats) -> Floats:
        """As a user's metric gets them: real numbers; ±1 for two classes; 0, 1, 2, … for more."""
        if self.has_many_classes:
            return self.codes_of(targets).astype(float)
        return self.plain_scores(targets)

    def plain_scores(self, scores: Floats) -> Floats:
        """As a user's metric gets them: without the last axis, if there is one output."""
        return scores[..., 0] if self.outputs == 1 else scores

    def constant_scores(self, targets: Floats, weight: Floats) -> list[Floats]:
        """The candidates for the best score that ignores the features."""
        if len(self.classes) == 2:
            return [np.log((weight @ (targets > 0) + TINY) / (weight @ (targets < 0) + TINY))]
        order = np.argsort(targets, axis=0)
        below_half = np.cumsum(weight[order], axis=0) < 0.5 * weight.sum()
        middle_row = np.take_along_axis(order, below_half.sum(axis=0, keepdims=True), axis=0)
        median = np.take_along_axis(targets, middle_row, axis=0)[0]
        mean = np.einsum("i,ij->j", weight, targets)
        if self.has_many_classes:
            return [mean, np.log(np.maximum((1 + mean) / 2, TINY))]
        return [mean, median]


REGRESSION = Task()
TWO_CLASSES = Task.of_classes((-1, 1))
