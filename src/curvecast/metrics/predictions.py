"""Scores, dressed as a fitted model for a scikit-learn scorer."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, Tags

from curvecast.arrays import Floats
from curvecast.data.task import Task


class _HeldOutRows:
    """A scorer's X. One that tries to read features from it fails, and so gives no wrong number."""

    def __init__(self, scores: Floats, outputs: int) -> None:
        self.scores = scores[:, :outputs]
        # An estimator's classes need not follow from its scores. They then come after those.
        self.decisions = scores[:, -outputs:]


class Predictions(BaseEstimator):  # type: ignore[misc]
    def __init__(self, task: Task) -> None:
        self.task = task
        self.classes_ = np.eye(task.outputs) if task.has_several_labels else np.array(task.classes)
        self.asked: set[str] = set()
        """The methods that have been called."""

    def scored_by(self, scorer: Any, targets: Floats, scores: Floats) -> float:
        # A scorer warns of each class that a small training set never predicts.
        with (
            warnings.catch_warnings(action="ignore"),
            config_context(skip_parameter_validation=True),
        ):
            rows = _HeldOutRows(scores, self.task.outputs)
            return float(scorer(self, rows, self.task.given_labels(targets)))

    def predict(self, rows: _HeldOutRows) -> NDArray[Any]:
        self.asked.add("predict")
        return self.task.given_labels(rows.decisions)

    def decision_function(self, rows: _HeldOutRows) -> Floats:
        self.asked.add("decision_function")
        return self.task.plain_scores(rows.scores)

    def predict_proba(self, rows: _HeldOutRows) -> Floats:
        self.asked.add("predict_proba")
        if self.task.has_many_classes:
            return softmax(rows.scores, axis=1)
        if self.task.has_several_labels:
            return expit(rows.scores)
        return expit(np.hstack([-rows.scores, rows.scores]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.task.is_classification else "regressor"
        tags.classifier_tags = ClassifierTags() if self.task.is_classification else None
        return tags
