"""The hinge and absolute losses, fitted by a primal-dual interior-point method.

Both are max(a·(y − score)) over a dual variable a in an interval. Coordinate methods, as in libsvm
and liblinear, crawl under a weak penalty or unequal columns; this takes a few dozen steps.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve
from sklearn.exceptions import ConvergenceWarning

from curvecast.arrays import Floats

_MOST_STEPS = 200
_GAP, _RESIDUAL = 1e-11, 1e-8
_SIDES = np.array([[1.0], [-1.0]])


class _Point(NamedTuple):
    weights: Floats
    dual: Floats
    room: Floats
    """Two rows: how far the dual is above its lower bound, and below its upper one."""
    miss: Floats
    """Two rows: how far the score is above the label, and below it."""


def minimise_kinked(design: Floats, y: Floats, penalty: Floats, bounds: Floats) -> Floats:
    """argmin Σ max(a·(y − design·w)) + Σ penalty·w²/2, for each a within its column of `bounds`.

    The labels should be of order one. This is Mehrotra's predictor-corrector.
    """
    room = np.tile(np.ptp(bounds, axis=0) / 2, (2, 1))
    point = _Point(np.zeros(len(penalty)), bounds.mean(axis=0), room, 1 + (-_SIDES * y).clip(0))
    for _ in range(_MOST_STEPS):
        weights, dual, room, miss = point
        objective = np.vdot(np.abs(bounds), miss) + penalty @ weights**2 / 2
        imbalance = np.abs(design.T @ dual - penalty * weights)
        balanced = imbalance <= _RESIDUAL * np.abs(dual) @ np.abs(design)
        # An exact fit by zero weights has an objective of zero, which no relative gap reaches.
        if np.vdot(room, miss) <= _GAP * objective + 1e-40 and balanced.all():
            return weights
        point = _advance(design, penalty, point)
    raise ConvergenceWarning("The duality gap did not close.")


def _advance(design: Floats, penalty: Floats, point: _Point) -> _Point:
    weights, dual, room, miss = point
    stiffness = 1 / (miss / room).sum(axis=0)
    # The stiffnesses come to span so many decades that a Cholesky factorisation breaks down.
    stacked = np.vstack([np.sqrt(stiffness)[:, None] * design, np.diag(np.sqrt(penalty))])
    factor = np.linalg.qr(stacked, mode="r"), False

    def newton(products: Floats | float) -> _Point:
        """The step towards the optimality conditions, with room·miss = `products`."""
        # The misses stand for y − design·weights, whose round-off would stall an exact fit.
        pull = (_SIDES * (products / room - miss)).sum(axis=0)
        shift, change = np.zeros_like(weights), stiffness * pull
        for _ in range(2):  # The second pass removes the round-off of the first.
            imbalance = design.T @ (dual + change) - penalty * (weights + shift)
            correction = cho_solve(factor, imbalance, check_finite=False)
            shift, change = shift + correction, change - stiffness * (design @ correction)
        widening = _SIDES * change
        return _Point(shift, change, widening, (products - miss * widening) / room - miss)

    def moved(step: _Point) -> _Point:
        length = 1 / max(1, -(step.room / room).min() / 0.99, -(step.miss / miss).min() / 0.99)
        return _Point(*(now + length * by for now, by in zip(point, step, strict=True)))

    trial = moved(predictor := newton(0.0))
    gap, trial_gap = np.mean(room * miss), np.mean(trial.room * trial.miss)
    return moved(newton(gap * (trial_gap / gap) ** 3 - predictor.room * predictor.miss))
