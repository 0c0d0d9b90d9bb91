"""A classifier that sets its own threshold for an operating point."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import StratifiedKFold

from curvecast.arrays import Floats, Indices
from curvecast.data.rows import rows_of
from curvecast.errors import InputError
from curvecast.learners.estimators import log_odds_of, weight_argument
from curvecast.metrics.operating_point import OperatingPoint

_FOLDS = 10
"""With fewer, the folds' models would score on another scale than the one that is kept."""


@dataclass(eq=False, repr=False)
class AtOperatingPoint(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Its `threshold_` comes from cross-validation on the rows that it is fitted to.

    Args:
        estimator: A classifier for two classes that gives scores.
        scoring: As in "recall@specificity=0.9".
        pos_label: The class that is to be found.
    """

    estimator: Any
    scoring: str
    pos_label: Any = 1

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = np.asarray(y)
        self.classes_, counts = np.unique(y, return_counts=True)
        if len(counts) != 2 or counts.min() < 2 or self.pos_label not in self.classes_.tolist():
            raise InputError(f"y needs two rows of {self.pos_label!r}, and of one other class.")

        def fitted(rows: Indices) -> Any:
            weights = {}
            if sample_weight is not None:
                weights[weight_argument(self.estimator)] = np.asarray(sample_weight)[rows]
            return clone(self.estimator).fit(rows_of(X, rows), y[rows], **weights)

        self._sign = 1 if self.pos_label == self.classes_[1] else -1
        scores = np.empty(len(y))
        folds = StratifiedKFold(min(_FOLDS, counts.min()), shuffle=True, random_state=0)
        for trained, tested in folds.split(y, y):
            scores[tested] = self._sign * log_odds_of(fitted(trained), rows_of(X, tested))
        self.threshold_ = OperatingPoint.named(self.scoring).threshold(y == self.pos_label, scores)
        self.estimator_ = fitted(np.arange(len(y)))
        return self

    def decision_function(self, X: Any) -> Floats:
        """Above zero, the second of `classes_` is predicted."""
        return log_odds_of(self.estimator_, X) - self._sign * self.threshold_

    def predict(self, X: Any) -> Any:
        return self.classes_[1 * (self.decision_function(X) > 0)]
