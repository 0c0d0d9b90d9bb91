"""What people do today: cross-validate the pilot at six sizes, and extend a + b·n^−c."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, learning_curve

from benchmarks.accuracy.baselines import PENALTIES, cross_validated, extend_pow3
from benchmarks.accuracy.truth import MEMORY
from benchmarks.corpus.cases import Case

_KINDS = {"regression": "regression", "two": "two classes", "many": "many classes"}
_SOFTMAX_PENALTIES = (30, 3, 0.3, 0.03, 0.003)


def pow3(case: Case, n: int) -> float:
    return extend_pow3(*_inside(case.key, case), n)


@MEMORY.cache(ignore=["case"])
def _inside(key: tuple[object, ...], case: Case) -> tuple[np.ndarray, np.ndarray]:
    X, y, _ = case.rows
    if case.problem.has_estimator:
        return _learning_curve(case.problem.learner.estimator, case, X)
    if not case.problem.is_softmax:
        scale = np.mean(np.sum((X - X.mean(axis=0)) ** 2, axis=1))
        kind = _KINDS[case.job.data_set.task]
        return cross_validated.func(X / np.sqrt(scale), y, kind, PENALTIES)
    centred = X - X.mean(axis=0)
    left, singular, _ = np.linalg.svd(centred, full_matrices=False)
    rotated = left * singular / np.sqrt(np.sum(singular**2) / len(X))
    curves = [
        _learning_curve(LogisticRegression(C=1 / lam), case, rotated) for lam in _SOFTMAX_PENALTIES
    ]
    return curves[0][0], np.min([errors for _, errors in curves], axis=0)


def _learning_curve(model: object, case: Case, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_regression = case.job.data_set.task == "regression"
    with warnings.catch_warnings(action="ignore"):
        sizes, _, scores = learning_curve(
            model,
            X,
            case.rows.y,
            train_sizes=np.geomspace(1 / 12, 1, 6),
            cv=KFold(5, shuffle=True, random_state=0),
            scoring="neg_mean_squared_error" if is_regression else "accuracy",
            shuffle=True,
            random_state=0,
        )
    errors = np.nanmean((0 if is_regression else 1) - scores, axis=1)
    return sizes[np.isfinite(errors)], errors[np.isfinite(errors)]
