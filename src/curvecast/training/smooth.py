"""Losses with a slope everywhere, fitted by Newton's method."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.optimize import minimize

from curvecast.arrays import TINY, Floats
from curvecast.errors import NotConvergedError

Terms: TypeAlias = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]
"""(labels, scores) -> each sample's loss, with its slope and curvature in the score."""
_Objective: TypeAlias = Callable[[Floats], tuple[float, Floats]]

_MOST_STEPS = 500


def minimise_smooth(
    terms: Terms,
    design: Floats,
    y: Floats,
    weight: Floats,
    penalties: Floats,
    start: Floats,
    *,
    is_piecewise: bool,
) -> Floats:
    """argmin Σ weight·loss + Σ penalties·w²/2. A curvature that jumps calls for a trust region."""

    def objective(w: Floats) -> tuple[float, Floats]:
        value, slope, _ = terms(y, design @ w)
        gradient = design.T @ (weight * slope) + penalties * w
        return float(weight @ value + w @ (penalties * w) / 2), gradient

    def hessian(w: Floats) -> Floats:
        rooted = design * np.sqrt(weight * terms(y, design @ w)[2])[:, None]
        return rooted.T @ rooted + np.diag(penalties)

    if not is_piecewise:
        return _by_line_search(objective, hessian, start)
    size = float(np.linalg.norm(objective(0 * start)[1])) + TINY
    reach = float(np.linalg.norm(start) + np.abs(y).max()) or 1.0
    options = {"gtol": 1e-12 * size, "initial_trust_radius": reach, "max_trust_radius": 1e6 * reach}
    found = minimize(
        objective, start, jac=True, hess=hessian, method="trust-exact", options=options
    )
    if np.linalg.norm(found.jac) > 1e-6 * size:
        raise NotConvergedError(found.message)
    return np.asarray(found.x)


def _by_line_search(
    objective: _Objective, hessian: Callable[[Floats], Floats], w: Floats
) -> Floats:
    value, gradient = objective(w)
    for _ in range(_MOST_STEPS):
        curvature = hessian(w)
        try:
            step = cho_solve(cho_factor(curvature), gradient)
        except LinAlgError:  # Collinear columns, under a penalty that is lost in round-off.
            step = np.linalg.lstsq(curvature, gradient)[0]
        promise = float(gradient @ step)
        if promise <= 1e-11 * value:
            return w - step
        for length in 0.5 ** np.arange(40):
            ahead, gradient = objective(w - length * step)
            if ahead <= value - 1e-4 * length * promise:
                break
        w = w - length * step
        value = ahead
    raise NotConvergedError("Newton's method did not converge.")
