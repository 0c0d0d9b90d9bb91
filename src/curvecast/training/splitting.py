"""Any convex loss with any convex penalty, fitted by ADMM through their proxes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.linalg import norm

from curvecast.arrays import TINY, Floats
from curvecast.errors import InputError, NotConvergedError
from curvecast.learners.losses import ClippedLoss, Loss
from curvecast.learners.penalties import Penalty
from curvecast.numerics.singular import thin_svd

_Prox: TypeAlias = Callable[[Floats, float], Floats]

_TOLERANCE = 2e-5
_MOST_STEPS = 50_000
_STEPS_A_CHECK = 25
_RELAXATION = 1.6


@dataclass
class _Copy:
    """A copy of the scores or of the weights, which ADMM ties to its original."""

    prox: _Prox
    value: Floats
    lag: Floats
    """The dual variable, over the coupling."""
    coupling: float

    @property
    def aim(self) -> Floats:
        """Where it pulls the original."""
        return self.value - self.lag

    def follow(self, original: Floats) -> None:
        mixed = self.value + _RELAXATION * (original - self.value) + self.lag
        self.value = self.prox(mixed, 1 / self.coupling)
        self.lag = mixed - self.value

    def tighten(self, factor: float) -> None:
        self.coupling *= factor
        self.lag = self.lag / factor


def minimise_split(
    loss: Loss,
    penalty: Penalty | None,
    X: Floats,
    y: Floats,
    weight: Floats,
    intercept: bool,
    *,
    lam: float,
    scale: float,
) -> tuple[Floats, Floats | float]:
    """The weights and the offset. X is centred if need be, and was divided by `scale`."""
    if not loss.separable:  # Its prox takes one step for all the rows.
        if np.ptp(weight) > 0:
            raise InputError("A loss with separable=False takes no class_weight or sample_weight.")
        weight = weight[:1]

    def penalty_prox(weights: Floats, step: float) -> Floats:
        if penalty is None:
            return weights
        return scale * penalty.shrink(weights[None] / scale, step / scale**2)[0]

    _, singular, right = thin_svd(X)
    energies = singular**2
    largest = singular.max(initial=0)
    mean_square = energies.sum() / min(X.shape) or 1.0
    scores = _Copy(_loss_prox(loss, y, weight), np.zeros(len(X)), np.zeros(len(X)), 1.0)
    weights = _Copy(penalty_prox, np.zeros(X.shape[1]), np.zeros(X.shape[1]), mean_square)
    for steps in range(0, _MOST_STEPS, _STEPS_A_CHECK):
        # The originals minimise a quadratic, which is diagonal along the singular vectors.
        diagonal = lam + weights.coupling
        held_back = energies / (energies + diagonal / scores.coupling)
        for _ in range(_STEPS_A_CHECK):
            aim = scores.aim
            pull = (
                scores.coupling / diagonal * (aim @ X) + weights.coupling / diagonal * weights.aim
            )
            original = pull - (right @ pull * held_back) @ right
            offset = aim.mean() if intercept else 0.0
            fitted = X @ original + offset
            previous = scores.value, weights.value
            scores.follow(fitted)
            weights.follow(original)
        # Both copies' residuals, relative to the size of the scores and of their forces.
        size = norm(scores.value) + 1e-6 * norm(y)
        force = np.array([1, np.sqrt(mean_square)]) * scores.coupling * norm(scores.lag) + TINY
        gaps = norm(fitted - scores.value), norm(original - weights.value) * largest
        moves = norm(previous[0] - scores.value), norm(previous[1] - weights.value)
        primal = np.array(gaps) / size
        dual = np.array([scores.coupling, weights.coupling]) * moves / force
        if max(*primal, *dual) < _TOLERANCE:
            return weights.value, offset
        # Balanced, the residuals fall fastest. But the couplings must settle.
        if steps < _MOST_STEPS / 10:
            imbalance = (primal + _TOLERANCE / 10) / (dual + _TOLERANCE / 10)
            for copy, factor in zip((scores, weights), imbalance**0.25, strict=True):
                copy.tighten(np.clip(factor, 0.5, 2))
    raise NotConvergedError("ADMM did not converge.")


def _loss_prox(loss: Loss, y: Floats, weight: Floats) -> _Prox:
    if not isinstance(loss, ClippedLoss):
        return lambda scores, step: loss.respond(y, scores, step * weight).fitted
    # A whole `Response` would take longer than all the rest of a step.
    least, most = loss.force_bounds(y)

    def prox(scores: Floats, step: float) -> Floats:
        V = step * weight
        return scores + V * ((y - scores) / (V + loss.softness)).clip(least, most)

    return prox
