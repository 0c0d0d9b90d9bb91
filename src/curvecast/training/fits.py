"""One real fit of Σ loss + (lam/2)|w|², by scikit-learn where it solves this dependably."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import LinAlgWarning
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from curvecast.arrays import TINY, Floats
from curvecast.learner.losses import LOSSES, Loss
from curvecast.learner.penalties import Penalty
from curvecast.training.interior import minimise_kinked
from curvecast.training.splitting import minimise_split


class Fit(NamedTuple):
    weights: Floats
    """(features,), or (features, outputs)."""
    offset: Floats | float


def train(
    loss: Loss, X: Floats, y: Floats, lam: float, *, intercept: bool, penalty: Penalty | None = None
) -> Fit | None:
    """(1.3), for X of (rows, features). None if the optimiser did not converge.

    y is (rows,), or (rows, outputs) under the square loss.
    """
    # Centring and scaling leave the minimiser alone, and free the tolerances from the units.
    # Measured from the first row, an offset leaves no round-off that could pass for a direction.
    origin = X[0] if intercept else np.zeros_like(X[0])
    centred = X - origin
    if intercept:
        shift = centred.mean(axis=0)
        centred -= shift
        origin = origin + shift
    scale = float(np.linalg.norm(centred) / np.sqrt(len(X))) or 1.0
    centred /= scale
    if not loss.takes_real_labels and np.ptp(y) == 0:
        if intercept:  # The offset runs off towards the only class.
            return Fit(np.zeros(X.shape[1]), y[0] * np.log(2 * len(y) + 1))
        # scikit-learn wants both classes. Mirroring a sample leaves its margin as it was.
        centred[0] = -centred[0]
        y = np.r_[-y[0], y[1:]]
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        try:
            if penalty is not None or loss not in LOSSES.values() or loss.name not in _TRAINERS:
                weights, offset = minimise_split(
                    loss, penalty, centred, y, lam / scale**2, scale, intercept
                )
            elif lam == 0 and not loss.quadratic:
                weights, offset = _limit(loss, centred, y, intercept)
            else:
                weights, offset = _TRAINERS[loss.name](centred, y, lam / scale**2, intercept)
        except ConvergenceWarning:
            return None
    return Fit(weights / scale, offset - origin @ weights / scale)


def _limit(loss: Loss, X: Floats, y: Floats, intercept: bool) -> Fit:
    """lam → 0: the least-norm weights among those that fit every sample, if there are any."""
    negligible = 1e-10 * _singular(X)[1].min(initial=1) ** 2
    if loss.takes_real_labels:
        exact = _square(X, y, 0, intercept)
        fits_all = np.abs(X @ exact.weights + exact.offset - y).max() <= 1e-9 * np.abs(y).max()
        negligible /= max(np.std(y), 1.0)
    else:
        exact = _hinge(X, y, negligible, intercept)
        fits_all = (y * (X @ exact.weights + exact.offset)).min() > 0.999
    return exact if fits_all else _TRAINERS[loss.name](X, y, negligible, intercept)


def _fitted(estimator: Any, X: Floats, y: Floats) -> Fit:
    estimator.fit(X, y)
    return Fit(estimator.coef_.T.reshape(X.shape[1], *y.shape[1:]), estimator.intercept_)


def _singular(X: Floats) -> tuple[Floats, Floats, Floats]:
    """X = left·diag(values)·right, without the directions that are round-off."""
    left, values, right = np.linalg.svd(X, full_matrices=False)
    real = values > max(*X.shape, 16) * np.finfo(float).eps * values[0]
    return left[:, real], values[real], right[real]


def _square(X: Floats, y: Floats, lam: float, intercept: bool) -> Fit:
    if lam > 1e-10 * len(X):
        return _fitted(Ridge(alpha=lam, fit_intercept=intercept, solver="cholesky"), X, y)
    left, values, right = _singular(X)
    offset = y.mean(axis=0) if intercept else np.zeros(y.shape[1:])
    return Fit((right.T * (values / (values**2 + lam))) @ (left.T @ (y - offset)), offset)


def _logistic(X: Floats, y: Floats, lam: float, intercept: bool) -> Fit:
    if X.shape[1] > 2 * len(X):  # The weights lie in the rows' span, where Newton is cheaper.
        span, triangle = np.linalg.qr(X.T)
        weights, offset = _logistic(triangle.T, y, lam, intercept)
        return Fit(span @ weights, offset)
    model = LogisticRegression(
        C=1 / lam, fit_intercept=intercept, solver="newton-cholesky", tol=1e-10, max_iter=500
    )
    return _fitted(model, X, y)


def _hinge(X: Floats, y: Floats, lam: float, intercept: bool) -> Fit:
    return _kinked(X, y, lam, intercept, np.stack([np.minimum(y, 0), np.maximum(y, 0)]))


def _absolute(X: Floats, y: Floats, lam: float, intercept: bool) -> Fit:
    middle = float(np.median(y)) if intercept else 0.0
    unit = float(np.abs(y - middle).mean()) or 1.0
    bounds = np.outer([-1, 1], np.ones(len(y)))
    weights, offset = _kinked(X, (y - middle) / unit, lam * unit, intercept, bounds)
    return Fit(weights * unit, offset * unit + middle)


def _kinked(X: Floats, y: Floats, lam: float, intercept: bool, bounds: Floats) -> Fit:
    left, values, right = _singular(X)
    design, penalties = _with_offset(left * values, lam, intercept)
    found = minimise_kinked(design, y, penalties, bounds)
    return Fit(found[:-1] @ right, found[-1] if intercept else 0.0)


def _with_offset(X: Floats, lam: float, intercept: bool) -> tuple[Floats, Floats]:
    """X with a last column for the offset, and the ridge penalty of each column.

    Without an intercept that column is zero, and its penalty keeps the problem regular.
    """
    design = np.column_stack([X, np.full(len(X), 1.0 if intercept else 0.0)])
    return design, np.r_[np.full(X.shape[1], lam), 0.0 if intercept else 1.0]


def _huber_terms(y: Floats, score: Floats) -> tuple[Floats, Floats, Floats]:
    miss = score - y
    slope = np.clip(miss, -1, 1)
    return slope * (miss - slope / 2), slope, np.where(np.abs(miss) < 1, 1.0, 0.0)


def _squared_hinge_terms(y: Floats, score: Floats) -> tuple[Floats, Floats, Floats]:
    short = np.maximum(1 - y * score, 0)
    return short**2, -2 * y * short, np.where(short > 0, 2.0, 0.0)


def _minimise(
    terms: Callable[[Floats, Floats], tuple[Floats, Floats, Floats]],
    X: Floats,
    y: Floats,
    lam: float,
    intercept: bool,
) -> Fit:
    """`terms` gives each sample's loss, with its slope and curvature in the score."""
    span, triangle = np.linalg.qr(X.T) if X.shape[1] > len(X) else (np.eye(X.shape[1]), X.T)
    design, penalties = _with_offset(triangle.T, lam, intercept)

    def objective(w: Floats) -> tuple[float, Floats]:
        value, slope, _ = terms(y, design @ w)
        return value.sum() + w @ (penalties * w) / 2, design.T @ slope + penalties * w

    def hessian(w: Floats) -> Floats:
        return (design.T * terms(y, design @ w)[2]) @ design + np.diag(penalties)

    start = np.append(*_square(triangle.T, y, lam, intercept))
    size = float(np.linalg.norm(objective(0 * start)[1])) + TINY
    reach = float(np.linalg.norm(start) + np.abs(y).max()) or 1.0
    options = {"gtol": 1e-12 * size, "initial_trust_radius": reach, "max_trust_radius": 1e6 * reach}
    found = minimize(
        objective, start, jac=True, hess=hessian, method="trust-exact", options=options
    )
    if np.linalg.norm(found.jac) > 1e-6 * size:
        raise ConvergenceWarning(found.message)
    return Fit(span @ found.x[:-1], found.x[-1] if intercept else 0.0)


_TRAINERS: dict[str, Callable[[Floats, Floats, float, bool], Fit]] = {
    "square": _square,
    "logistic": _logistic,
    "hinge": _hinge,
    "absolute": _absolute,
    "huber": partial(_minimise, _huber_terms),
    "squared_hinge": partial(_minimise, _squared_hinge_terms),
}
