"""From the hats to the law of the scores. V̂'s eigenvectors diagonalise each (λ + ωV̂)⁻¹."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.mixture import MixtureScenario


class MixtureState(NamedTuple):
    V: Floats
    Q: Floats
    M: Floats
    """(classes, width), with the intercept."""
    squared_norm: float = np.nan


class MixtureHats(NamedTuple):
    V: Floats
    """Each class's part of V̂, (classes, width, width). It is also −∂m̂ₖ/∂Mₖ."""
    Q: Floats
    m: Floats
    """(classes, width)."""


def state_of(scenario: MixtureScenario, hats: MixtureHats, M: Floats, lam: float) -> MixtureState:
    """`M` is where the hats were taken. Plain iteration would overshoot it, so m̂ follows it."""
    mixture = scenario.mixture
    omega = mixture.eigenvalues
    stiffness, axes = np.linalg.eigh(hats.V.sum(axis=0))
    # Transposed, so that the long axis is contiguous.
    resolvent = 1 / (lam + np.outer(np.maximum(stiffness, 0), omega)).T
    # From here on, scores are along those axes.
    by_class = axes.T @ hats.V @ axes
    at_zero = hats.m @ axes + np.einsum("kab,kb->ka", by_class, M @ axes)
    overlaps = (mixture.centres * resolvent.T[:, None]) @ mixture.centres.T
    m_hat, offset = _balanced(by_class, overlaps, at_zero, intercept=scenario.learner.intercept)
    mean_weights = resolvent * (mixture.centres.T @ m_hat)
    gains = omega[:, None] * resolvent
    Q_hat = axes.T @ hats.Q @ axes
    Q = (mean_weights.T * omega) @ mean_weights + Q_hat * (gains.T @ gains)
    return MixtureState(
        V=(axes * gains.sum(axis=0)) @ axes.T,
        Q=axes @ Q @ axes.T,
        M=(mixture.centres @ mean_weights + offset) @ axes.T,
        squared_norm=np.sum(mean_weights**2) + np.diag(Q_hat) @ np.sum(gains * resolvent, axis=0),
    )


def _balanced(
    by_class: Floats, overlaps: Floats, at_zero: Floats, *, intercept: bool
) -> tuple[Floats, Floats]:
    """m̂ and b, from m̂ₖ = at_zeroₖ − by_classₖ·Mₖ and Mₖ = Σ overlapsₖₗ·m̂ₗ + b.

    `overlaps` is (width, classes, classes). With an intercept Σ m̂ₖ = 0, and otherwise b = 0.
    """
    classes, width = at_zero.shape
    size = classes * width
    feedback = np.einsum("kab,bkl->kalb", by_class, overlaps).reshape(size, size)
    system = np.eye(size + width)
    system[:size, :size] += feedback
    if intercept:
        system[size:, size:] = 0
        system[:size, size:] = by_class.reshape(size, width)
        system[size:, :size] = np.tile(np.eye(width), classes)
    solution = np.linalg.solve(system, np.r_[at_zero.ravel(), np.zeros(width)])
    return solution[:size].reshape(classes, width), solution[size:]
