"""The hinge and absolute losses, fitted by a primal-dual interior-point method.

Both are max(a·(y − score)) over a dual variable a in an interval. Coordinate methods, as in libsvm
and liblinear, crawl under a weak penalty or unequal columns; this takes a few dozen steps.
"""

from typing import NamedTuple

import numpy as np
from numpy.linalg import norm
from scipy.linalg.blas import dsyrk, dtrsv
from scipy.linalg.lapack import dpotrf, dtpqrt

from curvecast.arrays import Floats
from curvecast.errors import NotConvergedError

_MOST_STEPS = 200
_GAP = 1e-11
_RESIDUAL = 1e-8
_LEAST_PIVOT = 1e-8
_QR_BLOCK = 16
_SIDES = np.array([[1.0], [-1.0]])


class _Iterate(NamedTuple):
    weights: Floats
    dual: Floats
    slack: Floats
    """(2, rows): how far the dual is above its lower bound, and below its upper one."""
    miss: Floats
    """(2, rows): how far the score is above the label, and below it."""


def minimise_kinked(design: Floats, y: Floats, penalties: Floats, bounds: Floats) -> Floats:
    """argmin Σ max(a·(y − design·w)) + Σ penalties·w²/2, for each a within `bounds`, (2, rows).

    The labels should be of order one. This is Mehrotra's predictor-corrector.
    """
    iterate = _Iterate(
        weights=np.zeros(len(penalties)),
        dual=bounds.mean(axis=0),
        slack=np.tile(np.ptp(bounds, axis=0) / 2, (2, 1)),
        miss=1 + (-_SIDES * y).clip(0),
    )
    for _ in range(_MOST_STEPS):
        weights, dual, slack, miss = iterate
        objective = np.vdot(np.abs(bounds), miss) + penalties @ weights**2 / 2
        # An exact fit by zero weights has an objective of zero, which no relative gap reaches.
        if np.vdot(slack, miss) <= _GAP * objective + 1e-40:
            imbalance = np.abs(design.T @ dual - penalties * weights)
            # By lengths, since a sparse column may meet only rows whose duals vanish.
            if (imbalance <= _RESIDUAL * norm(dual) * norm(design, axis=0)).all():
                return weights
        iterate = _advance(design, penalties, iterate)
    raise NotConvergedError("The duality gap did not close.")


def _advance(design: Floats, penalties: Floats, iterate: _Iterate) -> _Iterate:
    weights, dual, slack, miss = iterate
    stiffness = 1 / (miss / slack).sum(axis=0)
    upper = _upper_root(np.sqrt(stiffness)[:, None] * design, penalties)

    def newton(products: Floats | float) -> _Iterate:
        """The step towards the optimality conditions, with slack·miss = `products`."""
        # The misses stand for y − design·weights, whose round-off would stall an exact fit.
        dual_step = stiffness * (_SIDES * (products / slack - miss)).sum(axis=0)
        weight_step = np.zeros_like(weights)
        for _ in range(2):  # The second pass removes the round-off of the first.
            imbalance = design.T @ (dual + dual_step) - penalties * (weights + weight_step)
            correction = dtrsv(upper, dtrsv(upper, imbalance, trans=True))
            weight_step = weight_step + correction
            dual_step = dual_step - stiffness * (design @ correction)
        slack_step = _SIDES * dual_step
        miss_step = (products - miss * slack_step) / slack - miss
        return _Iterate(weight_step, dual_step, slack_step, miss_step)

    def moved(step: _Iterate) -> _Iterate:
        length = 1 / max(1, -(step.slack / slack).min() / 0.99, -(step.miss / miss).min() / 0.99)
        return _Iterate(*(now + length * by for now, by in zip(iterate, step, strict=True)))

    predictor = newton(0.0)
    predicted = moved(predictor)
    gap = np.mean(slack * miss)
    centring = (np.mean(predicted.slack * predicted.miss) / gap) ** 3
    return moved(newton(gap * centring - predictor.slack * predictor.miss))


def _upper_root(rows: Floats, penalties: Floats) -> Floats:
    """The triangle R with RᵀR = rowsᵀ·rows + diag(penalties)."""
    gram = dsyrk(1.0, rows.T)
    diagonal = gram.diagonal() + penalties
    np.fill_diagonal(gram, diagonal)
    upper, failed = dpotrf(gram, clean=False, overwrite_a=True)
    if not failed and (upper.diagonal() ** 2 > _LEAST_PIVOT * diagonal).all():
        return upper
    # Near the end the stiffnesses can span so many decades that only the slower QR keeps digits.
    return dtpqrt(0, min(_QR_BLOCK, len(penalties)), np.diag(np.sqrt(penalties)), rows)[0]
