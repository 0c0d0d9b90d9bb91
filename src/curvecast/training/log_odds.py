"""One fit of softmax, or of two-class logistic regression, with ridge and lasso penalties."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_softmax

from curvecast.arrays import TINY, Floats
from curvecast.training.fits import Fit

_MOST_STEPS = 20_000


def train_log_odds(
    X: Any,
    targets: Floats,
    weight: Floats,
    lam: float,
    l1: float,
    *,
    intercept: bool,
    tolerance: float,
) -> Fit | None:
    """X may be sparse. The targets are ±1, and each of their classes occurs."""
    centre = weight @ X / weight.sum() if intercept else np.zeros(X.shape[1])
    if sparse.issparse(X):
        squares = np.maximum(weight @ X.power(2) - weight.sum() * centre**2, 0)
    else:
        squares = weight @ (X - centre) ** 2
    # The unknowns are in units that make the Hessian's diagonal about even. The last is the offset.
    units = 1 / np.sqrt(np.r_[squares / 20 + lam, weight.sum() / 20] + TINY)[:, None]
    units[:-1][squares == 0] = 0
    units[-1] *= intercept
    shape = (len(units), targets.shape[1])
    is_weight = np.arange(len(units))[:, None] < X.shape[1]
    # For the lasso, a weight is the difference of two positive parts.
    signs = np.array([1.0, -1.0] if l1 else [1.0])[:, None, None]

    def joined(parts: Floats) -> Floats:
        return units * (signs * parts.reshape(-1, *shape)).sum(axis=0)

    def objective(parts: Floats) -> tuple[float, Floats]:
        unknowns = joined(parts)
        weights = unknowns[:-1]
        losses, slopes = _terms(targets, X @ weights + (unknowns[-1] - centre @ weights))
        slopes *= weight[:, None]
        total = slopes.sum(axis=0)
        gradient = np.vstack([X.T @ slopes - np.outer(centre, total) + lam * weights, total])
        rates = l1 * units * is_weight
        penalty = lam / 2 * np.sum(weights**2) + np.sum(rates * parts.reshape(-1, *shape))
        return float(weight @ losses + penalty), (signs * units * gradient + rates).ravel()

    found = minimize(
        objective,
        np.zeros(len(signs) * shape[0] * shape[1]),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(0, np.inf) if l1 else None,
        options={"ftol": tolerance, "gtol": 0, "maxiter": _MOST_STEPS, "maxfun": 2 * _MOST_STEPS},
    )
    if found.status == 1 or not np.isfinite(found.fun):  # Status 2 is the limit of the arithmetic.
        return None
    unknowns = joined(found.x)
    return Fit(unknowns[:-1], unknowns[-1] - centre @ unknowns[:-1])


def _terms(targets: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Each row's loss, and its slope in the scores."""
    if targets.shape[1] == 1:
        margins = targets * scores
        return np.logaddexp(0, -margins[:, 0]), -targets * expit(-margins)
    log_chances = log_softmax(scores, axis=1)
    return -log_chances[targets > 0], np.exp(log_chances) - (targets > 0)
