"""A problem's learner, fitted to one training set after another. Scores are (rows, outputs)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices, Mask
from curvecast.data.task import TWO_CLASSES, Task
from curvecast.learners.learner import Learner
from curvecast.learners.losses import LOSSES
from curvecast.numerics.principal import blocks
from curvecast.problem import Problem
from curvecast.resources import require_memory
from curvecast.training.fits import Fit, train
from curvecast.training.log_odds import train_log_odds
from curvecast.training.splits import Split

NOT_CONVERGED = "the optimiser did not converge"


class Fitted(NamedTuple):
    scores: Floats | None
    """Of the split's `scored` rows. None if the fit failed."""
    failure: str = ""
    state: Floats | None = None
    """What a later fit of the same draw may start from."""


@dataclass(frozen=True)
class Fitter(ABC):
    problem: Problem

    @property
    def has_offset(self) -> bool:
        """Whether the scores are margins, which a training set's mix of classes moves as one."""
        estimator = self.problem.learner.estimator
        return estimator is None or hasattr(estimator, "decision_function")

    def batch_size(self, n: int) -> int:
        """How many fits make one task for a worker."""
        return 1

    def __call__(
        self, splits: list[Split], lam: float, states: list[Floats | None]
    ) -> list[Fitted]:
        return [self.fit(split, lam) for split in splits]

    def fit(self, split: Split, lam: float) -> Fitted:
        weight = self.weight_of(split.trained)
        if not weight.any():
            return Fitted(None, "every row of a training set had a weight of zero")
        return self._fit(split, weight, lam)

    def weight_of(self, trained: Indices) -> Floats:
        """Balanced classes are balanced within the training set, as in scikit-learn."""
        data = self.problem.data
        own = None if data.sample_weight is None else data.sample_weight[trained]
        weight = self.problem.learner.row_weights(data.task, data.targets[trained], own)
        return np.ones(len(trained)) if weight is None else weight

    @abstractmethod
    def _fit(self, split: Split, weight: Floats, lam: float) -> Fitted: ...


@dataclass(frozen=True)
class LinearFitter(Fitter):
    is_rough: bool = False
    """Whether an iterative fit may stop where scikit-learn's would."""

    def batch_size(self, n: int) -> int:
        return 4 if n < 1000 else 1

    def _fit(self, split: Split, weight: Floats, lam: float) -> Fitted:
        problem = self.problem
        trained = split.trained[weight > 0]
        weight = weight[weight > 0]
        X = self._rows(trained).astype(float)
        used: Indices | slice = slice(None)
        if sparse.issparse(X):
            used = np.unique(np.r_[0, X.indices])
            X = X[:, used]
        targets = problem.data.targets[trained]
        present = (targets > 0).any(axis=0) | (not problem.is_softmax)
        fit = linear_fit(
            problem.learner, problem.task, X, targets[:, present], weight, lam, self.is_rough
        )
        if fit is None:
            return Fitted(None, NOT_CONVERGED)
        parts = (split.scored[part] for part in blocks(len(split.scored), X.shape[1]))
        scores = np.concatenate([self._rows(part)[:, used] @ fit.weights for part in parts])
        scores = (scores + fit.offset).reshape(len(scores), -1)
        return Fitted(with_absent_classes(scores, np.asarray(present), len(trained)))

    def _rows(self, numbers: Indices) -> Any:
        """The lasso needs the columns themselves, and others only their inner products."""
        data = self.problem.data
        has_lasso = self.problem.learner.penalty is not None
        own = (data.given if has_lasso else data.X)[numbers[numbers < len(data)]]
        own = own if sparse.issparse(own) else np.asarray(own)
        if data.test is None or numbers.max() < len(data):
            return own
        # In `Split.scored`, the test rows come first.
        places = numbers[numbers >= len(data)] - len(data)
        if sparse.issparse(own):
            return sparse.vstack([sparse.csr_array(data.test.given)[places], own], format="csr")
        return np.vstack([data.test.X[places], own])


def linear_fit(
    learner: Learner,
    task: Task,
    X: Any,
    targets: Floats,
    weight: Floats,
    lam: float,
    is_rough: bool = False,
) -> Fit | None:
    """None if it does not converge. For softmax, `targets` has only the classes that are there."""
    if task.has_several_labels and not learner.loss.quadratic:
        return _label_by_label(learner, X, targets, weight, lam, is_rough)
    intercept = learner.intercept
    is_logistic = learner.loss == LOSSES["logistic"]
    is_lean = learner.l1 > 0 or (sparse.issparse(X) and lam > 0)
    if is_logistic and task.has_many_classes and targets.shape[1] == 1:
        return Fit(np.zeros((X.shape[1], 1)), 0.0)
    if is_logistic and (task.has_many_classes or (is_lean and np.ptp(targets))):
        tolerance = 2e-6 if is_rough else 1e-10
        return train_log_odds(
            X, targets, weight, lam, learner.l1, intercept=intercept, tolerance=tolerance
        )
    if sparse.issparse(X) and learner.loss == LOSSES["square"] and lam > 0 and not learner.penalty:
        from sklearn.linear_model import Ridge

        ridge = Ridge(lam, fit_intercept=intercept, tol=1e-4 if is_rough else 1e-8)
        ridge.fit(X, task.plain_scores(targets), sample_weight=weight)
        return Fit(ridge.coef_.T, ridge.intercept_)
    if sparse.issparse(X):
        require_memory(32 * X.shape[0] * X.shape[1], "This fit", "Use fewer columns.")
        X = X.toarray()
    return train(
        learner.loss,
        X,
        task.plain_scores(targets),
        lam,
        intercept=intercept,
        penalty=learner.penalty,
        weight=weight,
        is_rough=is_rough,
    )


def _label_by_label(
    learner: Learner, X: Any, targets: Floats, weight: Floats, lam: float, is_rough: bool
) -> Fit | None:
    weights = np.zeros((X.shape[1], targets.shape[1]))
    offsets = targets[0] * np.log(2 * len(targets) + 1)
    for place in np.flatnonzero(np.ptp(targets, axis=0)):
        fit = linear_fit(learner, TWO_CLASSES, X, targets[:, [place]], weight, lam, is_rough)
        if fit is None:
            return None
        weights[:, place] = fit.weights.ravel()
        offsets[place] = np.ravel(fit.offset)[0]
    return Fit(weights, offsets)


def with_absent_classes(log_odds: Floats, present: Mask, trained: int) -> Floats:
    """A class that the training set lacks gets about the chance of half a row."""
    if present.all():
        return log_odds
    absent = log_odds.max(axis=1, keepdims=True) - np.log(2 * trained + 1)
    scores = np.repeat(absent, len(present), axis=1)
    scores[:, present] = log_odds
    return scores
