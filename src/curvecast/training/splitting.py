"""Any convex loss with any convex penalty, fitted by ADMM through their proxes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.errors import InputError, NotConvergedError
from curvecast.learners.losses import Loss
from curvecast.learners.penalties import Penalty

_TOLERANCE = 2e-5
_MOST_STEPS = 50_000
_RELAXATION = 1.6


@dataclass
class _Copy:
    """A copy of the scores or of the weights, which ADMM ties to its original."""

    prox: Callable[[Floats, float], Floats]
    value: Floats
    dual: Floats
    coupling: float
    primal_residual: float = np.inf
    dual_residual: float = np.inf

    @property
    def pull(self) -> Floats:
        """On the original."""
        return self.coupling * self.value - self.dual

    def follow(self, original: Floats) -> None:
        previous = self.value
        mixed = previous + _RELAXATION * (original - previous) + self.dual / self.coupling
        self.value = self.prox(mixed, 1 / self.coupling)
        self.dual = self.coupling * (mixed - self.value)
        self.primal_residual = _length(original - self.value)
        self.dual_residual = self.coupling * _length(previous - self.value)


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

    def loss_prox(scores: Floats, step: float) -> Floats:
        return loss.respond(y, scores, step * weight).fitted

    def penalty_prox(weights: Floats, step: float) -> Floats:
        if penalty is None:
            return weights
        return scale * penalty.shrink(weights[None] / scale, step / scale**2)[0]

    _, singular, right = np.linalg.svd(X, full_matrices=False)
    mean_square = np.mean(singular**2)
    scores = _Copy(loss_prox, np.zeros(len(X)), np.zeros(len(X)), 1.0)
    weights = _Copy(penalty_prox, np.zeros(X.shape[1]), np.zeros(X.shape[1]), mean_square)
    for step in range(_MOST_STEPS):
        # The originals minimise a quadratic, which is diagonal along the singular vectors.
        pull = X.T @ scores.pull + weights.pull
        diagonal = lam + weights.coupling
        curvature = scores.coupling * singular**2
        original = (pull - (right @ pull * curvature / (curvature + diagonal)) @ right) / diagonal
        offset = scores.pull.mean() / scores.coupling if intercept else 0.0
        scores.follow(X @ original + offset)
        weights.follow(original)
        if step % 25 < 24:
            continue
        # Both copies' residuals, relative to the size of the scores and of their forces.
        size = _length(scores.value) + 1e-6 * _length(y)
        force = np.array([1, np.sqrt(mean_square)]) * _length(scores.dual) + TINY
        primal = np.array([scores.primal_residual, weights.primal_residual * singular[0]]) / size
        dual = np.array([scores.dual_residual, weights.dual_residual]) / force
        if max(*primal, *dual) < _TOLERANCE:
            return weights.value, offset
        # Balanced, the residuals fall fastest. But the couplings must settle.
        if step < _MOST_STEPS / 10:
            imbalance = (primal + _TOLERANCE / 10) / (dual + _TOLERANCE / 10)
            for copy, factor in zip((scores, weights), imbalance**0.25, strict=True):
                copy.coupling *= np.clip(factor, 0.5, 2)
    raise NotConvergedError("ADMM did not converge.")


def _length(vector: Floats) -> float:
    return float(np.sqrt(vector @ vector))
