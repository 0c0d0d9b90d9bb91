"""A classifier for several labels a row, made of one for each label."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if

from curvecast.arrays import Floats
from curvecast.data.several_labels import as_columns
from curvecast.learners.estimators import log_odds_of, weight_argument


@dataclass(eq=False, repr=False)
class EachLabel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """It takes 0/1 columns or a list for each row, and predicts 0/1 for each of `labels_`.

    Args:
        estimator: A classifier for two classes.
        threshold: The score from which a label is predicted, in place of the classifier's own.
    """

    estimator: Any
    threshold: float | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        columns = as_columns(y)
        marks = 1 * (np.asarray(columns) > 0)
        self.classes_ = np.arange(marks.shape[1])
        self.labels_ = np.array(getattr(columns, "columns", self.classes_))
        weights = {} if sample_weight is None else {weight_argument(self.estimator): sample_weight}
        # A label that all of the rows have, or none, gets the odds of half a row against it.
        self.constants_ = (2 * marks[0] - 1) * np.log(2 * len(marks) + 1)
        self.estimators_ = {
            place: clone(self.estimator).fit(X, own, **weights)
            for place, own in enumerate(marks.T)
            if np.ptp(own)
        }
        return self

    def predict(self, X: Any) -> Any:
        if self.threshold is not None:
            return 1 * (self.decision_function(X) > self.threshold)
        return 1 * (self._by_label(X, lambda model: model.predict(X)) > 0)

    def decision_function(self, X: Any) -> Floats:
        return self._by_label(X, lambda model: log_odds_of(model, X))

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        chances = self._by_label(X, lambda model: model.predict_proba(X)[:, 1])
        return chances.clip(0, 1)

    def _by_label(self, X: Any, answer: Any) -> Floats:
        found = np.tile(self.constants_, (X.shape[0] if hasattr(X, "shape") else len(X), 1))
        for place, model in self.estimators_.items():
            found[:, place] = answer(model)
        return found
