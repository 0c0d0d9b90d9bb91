"""One real fit of Σ weight·loss + (lam/2)|w|² + penalty.

It catches no warnings, since Python's filters are shared between threads.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from curvecast.arrays import Floats
from curvecast.errors import NotConvergedError
from curvecast.learners.losses import LOSSES, Loss
from curvecast.learners.penalties import Lasso, Penalty
from curvecast.numerics.singular import is_well_conditioned, thin_svd
from curvecast.training.interior import minimise_kinked
from curvecast.training.smooth import Terms, minimise_smooth
from curvecast.training.splitting import minimise_split

_MOST_SWEEPS = 100_000


class Fit(NamedTuple):
    weights: Floats
    """(features,), or (features, outputs)."""
    offset: Floats | float


class _Sample(NamedTuple):
    X: Floats
    y: Floats
    weight: Floats
    """Of each row's loss. It is positive."""
    intercept: bool


_Trainer: TypeAlias = Callable[[_Sample, float], Fit]


def train(
    loss: Loss,
    X: Floats,
    y: Floats,
    lam: float,
    *,
    intercept: bool,
    penalty: Penalty | None = None,
    weight: Floats | None = None,
    is_rough: bool = False,
) -> Fit | None:
    """The least of Σ loss + penalties, for X of (rows, features). None if it does not converge.

    y is (rows,), or (rows, outputs) under the square loss. A rough lasso stops as scikit-learn's.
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
    if intercept and not loss.takes_real_labels and np.ptp(y) == 0:
        # The offset runs off towards the only class.
        return Fit(np.zeros(X.shape[1]), y[0] * np.log(2 * len(y) + 1))
    sample = _Sample(centred, y, np.ones(len(y)) if weight is None else weight, intercept)
    lam = lam / scale**2
    try:
        if loss.quadratic and isinstance(penalty, Lasso):
            weights, offset = _lasso(sample, lam, penalty.strength / scale, is_rough)
        elif penalty is not None or loss not in LOSSES.values() or loss.name not in _TRAINERS:
            weights, offset = minimise_split(loss, penalty, *sample, lam=lam, scale=scale)
        elif lam == 0 and not loss.quadratic:
            weights, offset = _limit(loss, sample)
        else:
            weights, offset = _TRAINERS[loss.name](sample, lam)
    except NotConvergedError:
        return None
    return Fit(weights / scale, offset - origin @ weights / scale)


def _limit(loss: Loss, sample: _Sample) -> Fit:
    """lam → 0: the least-norm weights among those that fit every sample, if there are any."""
    X, y, *_ = sample
    negligible = 1e-10 * thin_svd(X)[1].min(initial=1) ** 2
    if not loss.takes_real_labels and loss.name != "hinge" and len(X) > 2 * X.shape[1]:
        # With this many rows the classes mostly overlap, and one mistake of this fit shows it.
        with suppress(NotConvergedError):
            fit = _TRAINERS[loss.name](sample, negligible)
            if (y * (X @ fit.weights + fit.offset)).min() < 0:
                return fit
    if loss.takes_real_labels:
        exact = _square(sample, 0)
        fits_all = np.abs(X @ exact.weights + exact.offset - y).max() <= 1e-9 * np.abs(y).max()
        negligible /= max(np.std(y), 1.0)
    else:
        exact = _hinge(sample, negligible)
        if loss.name == "hinge":
            return exact
        fits_all = (y * (X @ exact.weights + exact.offset)).min() > 0.999
    return exact if fits_all else _TRAINERS[loss.name](sample, negligible)


def _unweighted(sample: _Sample) -> tuple[Floats, Floats, Floats, Floats]:
    """X and y of the same least squares without weights or an offset, and the means taken off."""
    X, y, weight, intercept = sample
    shares = weight / weight.sum() * intercept
    centre = shares @ X
    mean = shares @ y
    root = np.sqrt(weight)
    return root[:, None] * (X - centre), (root * (y - mean).T).T, centre, mean


def _square(sample: _Sample, lam: float) -> Fit:
    X, y, centre, mean = _unweighted(sample)
    is_wide = X.shape[1] > len(X)
    gram = X @ X.T if is_wide else X.T @ X
    if lam <= 1e-10 * sample.weight.sum() and not is_well_conditioned(gram):
        left, values, right = thin_svd(X)
        weights = (right.T * (values / (values**2 + lam))) @ (left.T @ y)
    else:
        factor = cho_factor(gram + lam * np.eye(len(gram)))
        weights = X.T @ cho_solve(factor, y) if is_wide else cho_solve(factor, X.T @ y)
    return Fit(weights, mean - centre @ weights)


def _lasso(sample: _Sample, lam: float, l1: float, is_rough: bool) -> Fit:
    from sklearn.linear_model import enet_path

    X, y, centre, mean = _unweighted(sample)
    X = np.asfortranarray(X)
    columns = []
    for output in y.reshape(len(y), -1).T:
        _, found, _, sweeps = enet_path(
            X,
            np.ascontiguousarray(output),
            l1_ratio=l1 / (l1 + lam),
            alphas=[(l1 + lam) / len(X)],
            precompute=False,
            check_input=False,  # The checks set warning filters.
            return_n_iter=True,
            tol=1e-4 if is_rough else 1e-8,
            max_iter=_MOST_SWEEPS,
        )
        if sweeps[0] >= _MOST_SWEEPS:
            raise NotConvergedError("Coordinate descent did not converge.")
        columns.append(found[:, 0])
    weights = np.column_stack(columns).reshape(-1, *y.shape[1:])
    return Fit(weights, mean - centre @ weights)


def _hinge(sample: _Sample, lam: float) -> Fit:
    return _kinked(sample, lam, np.stack([np.minimum(sample.y, 0), np.maximum(sample.y, 0)]))


def _absolute(sample: _Sample, lam: float) -> Fit:
    y = sample.y
    middle = float(np.median(y)) if sample.intercept else 0.0
    unit = float(np.abs(y - middle).mean()) or 1.0
    bounds = np.outer([-1, 1], np.ones(len(y)))
    weights, offset = _kinked(sample._replace(y=(y - middle) / unit), lam * unit, bounds)
    return Fit(weights * unit, offset * unit + middle)


def _kinked(sample: _Sample, lam: float, bounds: Floats) -> Fit:
    X, y, weight, intercept = sample
    axes = None
    if X.shape[1] > len(X) or not is_well_conditioned(X.T @ X):
        left, values, axes = thin_svd(X)
        X = left * values
    design, penalties = _with_offset(X, lam, intercept)
    found = minimise_kinked(design, y, penalties, bounds * weight)
    weights = found[:-1] if axes is None else found[:-1] @ axes
    return Fit(weights, found[-1] if intercept else 0.0)


def _with_offset(X: Floats, lam: float, intercept: bool) -> tuple[Floats, Floats]:
    """X with a last column for the offset, and the ridge penalty of each column.

    Without an intercept that column is zero, and its penalty keeps the problem regular.
    """
    design = np.column_stack([X, np.full(len(X), 1.0 if intercept else 0.0)])
    return design, np.r_[np.full(X.shape[1], lam), 0.0 if intercept else 1.0]


def _logistic_terms(y: Floats, score: Floats) -> tuple[Floats, Floats, Floats]:
    miss = expit(-y * score)
    return np.logaddexp(0, -y * score), -y * miss, miss * expit(y * score)


def _huber_terms(y: Floats, score: Floats) -> tuple[Floats, Floats, Floats]:
    miss = score - y
    slope = np.clip(miss, -1, 1)
    return slope * (miss - slope / 2), slope, np.where(np.abs(miss) < 1, 1.0, 0.0)


def _squared_hinge_terms(y: Floats, score: Floats) -> tuple[Floats, Floats, Floats]:
    short = np.maximum(1 - y * score, 0)
    return short**2, -2 * y * short, np.where(short > 0, 2.0, 0.0)


def _smooth(terms: Terms, sample: _Sample, lam: float, *, is_piecewise: bool = True) -> Fit:
    X, y, weight, intercept = sample
    if X.shape[1] > len(X):  # The weights lie in the rows' span, where Newton is cheaper.
        span, triangle = np.linalg.qr(X.T)
        fit = _smooth(terms, sample._replace(X=triangle.T), lam, is_piecewise=is_piecewise)
        return Fit(span @ fit.weights, fit.offset)
    design, penalties = _with_offset(X, lam, intercept)
    start = np.append(*_square(sample, lam)) if is_piecewise else np.zeros(len(penalties))
    found = minimise_smooth(terms, design, y, weight, penalties, start, is_piecewise=is_piecewise)
    return Fit(found[:-1], found[-1] if intercept else 0.0)


_TRAINERS: dict[str, _Trainer] = {
    "square": _square,
    "logistic": partial(_smooth, _logistic_terms, is_piecewise=False),
    "hinge": _hinge,
    "absolute": _absolute,
    "huber": partial(_smooth, _huber_terms),
    "squared_hinge": partial(_smooth, _squared_hinge_terms),
}
