"""Any convex loss with any convex penalty, fitted by ADMM through their proxes."""

from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet

from curvecast.arrays import Floats
from curvecast.learner.losses import Loss
from curvecast.learner.penalties import Lasso, Penalty

_TOLERANCE, _MOST_STEPS, _RELAXATION = 2e-5, 50_000, 1.6


def minimise_split(
    loss: Loss,
    penalty: Penalty | None,
    X: Floats,
    y: Floats,
    lam: float,
    scale: float,
    intercept: bool,
) -> tuple[Floats, Floats | float]:
    """The weights and the offset. X is centred if need be, and was divided by `scale`."""
    if loss.quadratic and isinstance(penalty, Lasso):
        l1 = penalty.strength / scale
        model = ElasticNet(
            (l1 + lam) / len(X),
            l1_ratio=l1 / (l1 + lam),
            fit_intercept=intercept,
            tol=1e-8,
            max_iter=10**5,
        )
        return model.fit(X, y).coef_, model.intercept_

    _, singular, right = np.linalg.svd(X, full_matrices=False)
    # The two copies are the scores and the weights. Each is tied on with a strength of its own.
    copies: list[Floats] = [np.zeros(len(X)), np.zeros(X.shape[1])]
    slopes, ties = [0 * copy for copy in copies], np.array([1, np.mean(singular**2)])
    for step in range(_MOST_STEPS):
        aims = [tie * copy - slope for tie, copy, slope in zip(ties, copies, slopes, strict=True)]
        pull, held, stiffness = X.T @ aims[0] + aims[1], lam + ties[1], ties[0] * singular**2
        weights = (pull - (right @ pull * stiffness / (stiffness + held)) @ right) / held
        offset = intercept * aims[0].mean() / ties[0]
        originals = X @ weights + offset, weights
        mixed = [
            copy + _RELAXATION * (original - copy) + slope / tie
            for original, copy, slope, tie in zip(originals, copies, slopes, ties, strict=True)
        ]
        previous, copies = copies, [loss.respond(y, mixed[0], 1 / ties[:1]).fitted, mixed[1]]
        if penalty is not None:
            copies[1] = scale * penalty.shrink(mixed[1][None] / scale, 1 / (ties[1] * scale**2))[0]
        slopes = [
            tie * (point - copy) for tie, point, copy in zip(ties, mixed, copies, strict=True)
        ]
        if step % 25 == 24:
            size = np.array([1, singular[0] ** -1]) * (
                np.linalg.norm(copies[0]) + 1e-6 * np.linalg.norm(y)
            )
            force = (
                np.array([1, np.sqrt(np.mean(singular**2))]) * np.linalg.norm(slopes[0]) + 1e-300
            )
            gap, motion = (
                _distances(originals, copies) / size,
                ties * _distances(previous, copies) / force,
            )
            if max(*gap, *motion) < _TOLERANCE:
                return copies[1], offset
            if (
                step < _MOST_STEPS / 10
            ):  # Balanced, the residuals fall fastest. But the ties must settle.
                ties *= np.clip(
                    ((gap + _TOLERANCE / 10) / (motion + _TOLERANCE / 10)) ** 0.25, 0.5, 2
                )
    raise ConvergenceWarning("ADMM did not converge.")


def _distances(first: Sequence[Floats], second: Sequence[Floats]) -> Floats:
    return np.array([np.linalg.norm(one - other) for one, other in zip(first, second, strict=True)])
