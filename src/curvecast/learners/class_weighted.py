"""Class weights for a classifier that takes weights only by row."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if

from curvecast.learners.estimators import weight_argument


def _if_it_has(method: str) -> Any:
    return available_if(lambda self: hasattr(self.estimator, method))


class ClassWeighted(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier whose rows are weighed by their class. "balanced" evens the total weights."""

    def __init__(self, estimator: Any, class_weight: Any) -> None:
        self.estimator = estimator
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        classes, codes = np.unique(y, return_inverse=True)
        own = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight, float)
        by_class = compute_class_weight(self.class_weight, classes=classes, y=y, sample_weight=own)
        weight = own * by_class[codes]
        self.estimator_ = clone(self.estimator)
        self.estimator_.fit(X, y, **{weight_argument(self.estimator): weight})
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> Any:
        return self.estimator_.predict(X)

    @_if_it_has("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)

    @_if_it_has("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self.estimator_.decision_function(X)
