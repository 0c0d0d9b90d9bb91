"""A user's estimator, fitted to rows as they were given."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.data.rows import rows_of
from curvecast.learners.estimators import (
    LEAST_CHANCE,
    final_step,
    log_odds_of,
    split_by_groups,
    takes_gram_matrix,
    takes_several_labels,
    weight_argument,
)
from curvecast.training.fitters import Fitted, Fitter, with_absent_classes
from curvecast.training.splits import Split


def _settings() -> dict[str, Any]:
    from sklearn import get_config

    return get_config()


@dataclass(frozen=True)
class EstimatorFitter(Fitter):
    settings: dict[str, Any] = field(default_factory=_settings)
    """scikit-learn's, which a worker would not have."""

    def _fit(self, split: Split, weight: Floats, lam: float) -> Fitted:
        from sklearn import config_context

        try:
            with config_context(**self.settings):
                scores = self._scores(split, weight)
        except Exception as error:  # It is the user's code, and may raise anything.
            first_line = next(iter(str(error).strip().splitlines()), "").rstrip(".")
            return Fitted(None, f"{type(error).__name__}: {first_line}")
        if not np.isfinite(scores).all():
            return Fitted(None, "its predictions were not finite")
        return Fitted(scores)

    def _scores(self, split: Split, weight: Floats) -> Floats:
        problem = self.problem
        data = problem.data
        task = data.task
        targets = data.targets[split.trained]
        if task.is_classification and not np.ptp(targets, axis=0).any():
            # Most classifiers refuse one class. Whoever has seen no other would predict it.
            sureness = np.log(2 * len(targets) + 1) / (2 if task.has_many_classes else 1)
            copies = 1 + problem.metric.needs_classes
            return np.tile(sureness * targets[0], (len(split.scored), copies))
        model = self.trained(self._rows(data.given, split.trained, split), split.trained, weight)
        if data.test is None:
            return self._outputs(model, self._rows(data.given, split.scored, split), len(targets))
        tested = self._rows(data.test.given, split.tested - len(data), split)
        checked = self._rows(data.given, split.checked, split)
        return np.vstack([self._outputs(model, rows, len(targets)) for rows in (tested, checked)])

    def trained(self, X: Any, numbers: Indices, weight: Floats) -> Any:
        """X holds the rows with these numbers."""
        from sklearn.base import clone

        problem = self.problem
        data = problem.data
        model = clone(problem.learner.estimator)
        labels = data.task.given_labels(data.targets[numbers])
        if data.groups is not None:
            split_by_groups(model, labels, data.groups[numbers])
        if data.task.has_several_labels and not takes_several_labels(model):
            from curvecast.learners.each_label import EachLabel

            model = EachLabel(model)
        options = {weight_argument(model): weight} if problem.is_weighted else {}
        model.fit(X, labels, **options)
        if hasattr(final_step(model), "decision_function_shape"):
            # One column for each class, not for each pair. The model stays the same.
            final_step(model).decision_function_shape = "ovr"
        return model

    def _rows(self, given: Any, numbers: Indices, split: Split) -> Any:
        from sklearn.utils import _safe_indexing

        rows = rows_of(given, numbers)
        is_gram = takes_gram_matrix(self.problem.learner.estimator)
        return _safe_indexing(rows, split.trained, axis=1) if is_gram else rows

    def _outputs(self, model: Any, rows: Any, trained: int) -> Floats:
        task = self.problem.task
        metric = self.problem.metric
        if not task.is_classification:
            return np.asarray(model.predict(rows), float).reshape(-1, task.outputs)
        is_users_function = metric.rough and metric.scoring is None
        gives_scores = hasattr(model, "decision_function") or hasattr(model, "predict_proba")
        if not (gives_scores and (metric.needs_scores or is_users_function)):
            return self._classes(model, rows)
        scores = self.class_scores(model, rows, trained)
        return np.hstack([scores, self._classes(model, rows)]) if metric.needs_classes else scores

    def _classes(self, model: Any, rows: Any) -> Floats:
        task = self.problem.task
        predicted = np.asarray(model.predict(rows))
        if task.has_several_labels:
            return task.targets_of(predicted)
        return task.targets_of(task.codes_of_labels(predicted.ravel().tolist()))

    def class_scores(self, model: Any, rows: Any, trained: int) -> Floats:
        task = self.problem.task
        if task.has_several_labels:
            return log_odds_of(model, rows)
        if hasattr(model, "decision_function") and not self.problem.metric.needs_log_odds:
            scores = np.asarray(model.decision_function(rows), float)
            scores = np.outer(scores, [-0.5, 0.5]) if scores.ndim == 1 else scores
        else:
            scores = np.log(np.maximum(np.asarray(model.predict_proba(rows), float), LEAST_CHANCE))
        codes = task.codes_of_labels(np.asarray(model.classes_).tolist())
        present = np.isin(np.arange(len(task.classes)), codes)
        scores = with_absent_classes(scores[:, np.argsort(codes)], present, trained)
        return scores if task.has_many_classes else scores[:, 1:] - scores[:, :1]
