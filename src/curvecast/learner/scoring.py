"""scikit-learn's scorers as metrics."""

import warnings
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import ClassifierTags, Tags

from curvecast.arrays import Floats
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.learner.losses import LOSSES, Loss
from curvecast.learner.metrics import METRICS, Metric, as_metric
from curvecast.learner.scores import Score

_OWN_METRICS = {
    "accuracy": "error",
    "f1_micro": "error",
    "balanced_accuracy": "balanced_error",
    "roc_auc": "auc_error",
    "roc_auc_ovr": "auc_error",
    "neg_log_loss": "log_loss",
    "r2": "relative_mse",
    "neg_mean_squared_error": "mse",
    "neg_mean_absolute_error": "mae",
}
"""These are quicker than the scorers, and the theory knows how they fall."""
_SURE_SCORE = 30.0
_PROBED_ROWS = 2000


def as_scored_metric(scoring: Any, task: Task, loss: Loss, targets: Floats) -> Metric:
    """Its value is the score's distance from a perfect one."""
    name, scorer = _named(scoring)
    own = _OWN_METRICS.get(name) if isinstance(scoring, str) else None
    if name == "roc_auc_ovr" and task.has_many_classes and loss == LOSSES["logistic"]:
        own = None  # It ranks probabilities, which softmax orders otherwise than its scores.
    if own is None:
        return _of_scorer(name, scorer, task, loss, targets)
    if METRICS[own].task != task.name:
        raise InputError(f"scoring {name!r} does not apply to {task.name}.")
    metric = as_metric(own, task, loss, float(targets.var(axis=0).mean()))
    return replace(metric, score=Score(name, 0.0 if name.startswith("neg_") else 1.0))


def _named(scoring: Any) -> tuple[str, Any]:
    if callable(scoring):
        function = getattr(scoring, "_score_func", scoring)
        return getattr(function, "__name__", "score").removesuffix("_score"), scoring
    name = str(scoring).strip().lower().replace("-", "_")
    if not isinstance(scoring, str) or name not in get_scorer_names():
        close = get_close_matches(name, get_scorer_names(), cutoff=0.4)
        hint = f" The nearest are: {', '.join(close)}." if close else ""
        raise InputError(
            f"scoring must be one scikit-learn scorer or its name, but it is {scoring!r}.{hint}"
        )
    return name, get_scorer(name)


def _of_scorer(name: str, scorer: Any, task: Task, loss: Loss, targets: Floats) -> Metric:
    """All that there is to know of it shows on perfect predictions, and on their opposite."""
    sample = targets[_probed_rows(task, targets)]
    perfect_scores = _SURE_SCORE * sample if task.is_classification else sample
    wrong_scores = -perfect_scores if task.is_classification else sample[::-1]
    model = _Predictions(task)
    try:
        perfect = _scored(scorer, model, sample, perfect_scores)
        worst = _scored(scorer, model, sample, wrong_scores)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"scoring {name!r} cannot score these labels ({task.name}): {error}\nA function must "
            "take (estimator, X, y), as sklearn.metrics.make_scorer's do."
        ) from None
    if not perfect >= worst:
        raise InputError(
            f"scoring {name!r} is lower for better predictions. Make it with "
            "make_scorer(..., greater_is_better=False)."
        )
    if "predict_proba" in model.asked and loss != LOSSES["logistic"]:
        raise InputError(
            f"scoring {name!r} needs probabilities, which this model does not give. Use "
            'loss="logistic", an estimator with predict_proba, or another score.'
        )
    score = Score(name, round(perfect, 6) + 0.0)
    words = f"1 − {score.words}" if score.perfect == 1 else score.words
    falls_as_a_root = not task.is_classification and "root" in name
    return Metric(
        name=words,
        task=task.name,
        phrase=f"a {words}",
        title=words,
        costs=partial(_costs, scorer, task, score),
        is_rate=task.is_classification and score.perfect == 1 and worst >= 0,
        separable=False,
        rough=True,
        needs_scores=model.asked != {"predict"},
        needs_log_odds="predict_proba" in model.asked,
        relative_fall=0.5 if falls_as_a_root else 1.0,
        score=score,
    )


def _probed_rows(task: Task, targets: Floats) -> NDArray[np.intp]:
    rows = np.arange(min(len(targets), _PROBED_ROWS))
    if not task.is_classification:
        return rows
    return np.union1d(rows, np.unique(task.codes_of(targets), return_index=True)[1])


def _costs(
    scorer: Any, task: Task, score: Score, targets: Floats, scores: Floats, weight: Floats
) -> Floats:
    """Every sample bears the whole error. It is NaN on rows that the scorer refuses."""
    try:
        value = _scored(scorer, _Predictions(task), targets, scores)
    except ValueError:
        value = np.nan
    return np.full(len(targets), score.flipped(value))


def _scored(scorer: Any, model: "_Predictions", targets: Floats, scores: Floats) -> float:
    # A scorer warns of each class that a small training set never predicts.
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        return float(scorer(model, scores, model.task.given_labels(targets)))


class _Predictions(BaseEstimator):  # type: ignore[misc]
    """What a scorer takes for a fitted model. Its "features" are the model's scores."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.classes_ = np.array(task.classes)
        self.asked: set[str] = set()

    def predict(self, scores: Floats) -> NDArray[Any]:
        self.asked.add("predict")
        return self.task.given_labels(scores)

    def decision_function(self, scores: Floats) -> Floats:
        self.asked.add("decision_function")
        return self.task.plain_scores(scores)

    def predict_proba(self, scores: Floats) -> Floats:
        self.asked.add("predict_proba")
        if self.task.has_many_classes:
            return softmax(scores, axis=1)
        return expit(np.hstack([-scores, scores]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.task.is_classification else "regressor"
        tags.classifier_tags = ClassifierTags() if self.task.is_classification else None
        return tags
