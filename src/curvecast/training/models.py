"""The package's learner as scikit-learn estimators, for objectives that scikit-learn lacks."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from curvecast.arrays import Floats
from curvecast.checks import as_number
from curvecast.data.labels import as_targets
from curvecast.data.weights_and_groups import as_sample_weight
from curvecast.errors import InputError
from curvecast.learners.learner import learner_for
from curvecast.learners.losses import Loss
from curvecast.training.fitters import linear_fit

_FEWEST_ROWS = 3


class _LinearModel(BaseEstimator):  # type: ignore[misc]
    loss: str | Loss
    lam: float
    l1: float
    intercept: bool

    def _checked(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        try:
            return validate_data(
                self,
                X,
                y,
                accept_sparse="csr",
                dtype=float,
                ensure_min_samples=_FEWEST_ROWS,
                multi_output=get_tags(self).target_tags.multi_output,
            )
        except ValueError as error:
            raise InputError(str(error)) from None

    def _fit(self, X: Any, y: Any, task_name: str, class_weight: Any, sample_weight: Any) -> Self:
        task, targets = as_targets(y, task_name)
        learner = learner_for(
            task, loss=self.loss, intercept=self.intercept, l1=self.l1, class_weight=class_weight
        )
        weight = learner.row_weights(task, targets, as_sample_weight(sample_weight, len(targets)))
        if weight is None:
            weight = np.ones(len(targets))
        kept = np.flatnonzero(weight)
        lam = as_number("lam", self.lam)
        fit = linear_fit(learner, task, X[kept], targets[kept], weight[kept], lam)
        if fit is None:
            raise InputError("The fit did not converge. Use a larger lam, or scale the columns.")
        self._task = task
        self.coef_ = fit.weights.T
        self.intercept_ = fit.offset
        return self

    def _scores(self, X: Any) -> Floats:
        """(rows, outputs)."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=float)
        return np.reshape(X @ self.coef_.T + self.intercept_, (X.shape[0], -1))

    def predict(self, X: Any) -> NDArray[Any]:
        scores = self._scores(X)
        return self._task.given_labels(scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@dataclass(eq=False, repr=False)
class LinearRegressor(RegressorMixin, _LinearModel):  # type: ignore[misc]
    """It minimises Σ loss + (lam/2)|w|² + l1·|w|₁ exactly. The arguments are `forecast`'s."""

    loss: str | Loss = "square"
    _: KW_ONLY
    lam: float = 1.0
    l1: float = 0.0
    intercept: bool = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = self._checked(X, y)
        return self._fit(X, y, "regression", None, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self.loss in ("auto", "square")
        return tags


@dataclass(eq=False, repr=False)
class LinearClassifier(ClassifierMixin, _LinearModel):  # type: ignore[misc]
    """`LinearRegressor` for classes, which are coded ±1."""

    loss: str | Loss = "logistic"
    _: KW_ONLY
    lam: float = 1.0
    l1: float = 0.0
    intercept: bool = True
    class_weight: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = self._checked(X, y)
        # Fractions that recur, such as ratings in half stars, are classes like any others.
        if type_of_target(y) == "continuous" and len(np.unique(y)) > max(len(y) // 2, 2):
            raise InputError("y is continuous. For quantities, use LinearRegressor.")
        self._fit(X, y, "classification", self.class_weight, sample_weight)
        self.classes_ = np.array(self._task.classes)
        return self

    def decision_function(self, X: Any) -> Floats:
        scores = self._scores(X)
        return self._task.plain_scores(scores)

    @available_if(lambda self: self.loss == "logistic")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        scores = self._scores(X)
        if self._task.has_many_classes:
            return softmax(scores, axis=1)
        return expit(np.hstack([-scores, scores]))
