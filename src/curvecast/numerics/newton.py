"""Newton's method on many small systems at once, and continuation for those that it loses."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from curvecast.arrays import Floats, Indices

System: TypeAlias = Callable[[Floats, Indices], tuple[Floats, Floats]]
"""(unknowns, the points that they belong to) -> (residuals, Jacobians), a point to a row."""

Family: TypeAlias = Callable[[Floats, Indices, Floats], tuple[Floats, Floats]]
"""A `System` with a third argument: how far each point's parameter is from its goal."""

_TOLERANCE = 2e-8
_LONGEST_STEP = 2.0


class Roots(NamedTuple):
    unknowns: Floats
    """NaN where the point did not converge."""
    sensitivity: Floats
    """How much an error in the residual is magnified in the unknowns."""


def newton(
    system: System,
    start: Floats,
    points: Indices,
    *,
    max_steps: int = 30,
    tolerance: float = _TOLERANCE,
) -> Roots:
    """Solve for unknowns on a logarithmic scale, so that the tolerance is relative."""
    roots = Roots(np.full_like(start, np.nan), np.full(len(start), np.nan))
    active = np.flatnonzero(np.isfinite(start).all(axis=1))
    unknowns = start[active]
    for _ in range(max_steps):
        if not len(active):
            break
        residual, jacobian = system(unknowns, points[active])
        inverse = _invert(jacobian)
        step = np.einsum("pij,pj->pi", inverse, residual)
        length = np.abs(step).max(axis=1)
        unknowns = unknowns - step / np.maximum(1, length / _LONGEST_STEP)[:, None]
        # The step measures the error. At a peak a tiny residual can hide a large one.
        done = (length < tolerance) & (np.abs(residual).max(axis=1) < max(1e-4, 10 * tolerance))
        roots.unknowns[active[done]] = unknowns[done]
        roots.sensitivity[active[done]] = np.abs(inverse[done]).max(axis=(1, 2))
        going = ~done & np.isfinite(length)
        active, unknowns = active[going], unknowns[going]
    return roots


def _invert(matrices: Floats) -> Floats:
    """One singular matrix must not stop the others: its inverse is NaN."""
    determinant = np.linalg.det(matrices)
    regular = np.isfinite(determinant) & (determinant != 0)
    inverse = np.full_like(matrices, np.nan)
    inverse[regular] = np.linalg.inv(matrices[regular])
    return inverse


def continuation(
    family: Family,
    start: Floats,
    points: Indices,
    distance: Floats,
    *,
    tolerance: float = _TOLERANCE,
) -> Roots:
    """Carry each root from `distance`, where `start` is close to it, to distance 0."""
    offset = np.zeros(points.max() + 1)

    def system(unknowns: Floats, which: Indices) -> tuple[Floats, Floats]:
        return family(unknowns, which, offset[which])

    offset[points] = distance
    unknowns, sensitivity = newton(system, start, points, tolerance=tolerance)
    distance, stride, slope = distance.copy(), np.ones(len(points)), np.zeros_like(start)
    for _ in range(400):
        walking = np.flatnonzero((distance > 0) & (stride > 1e-6) & np.isfinite(sensitivity))
        if not len(walking):
            break
        advance = np.minimum(stride[walking], distance[walking])
        offset[points[walking]] = distance[walking] - advance
        guess = unknowns[walking] + slope[walking] * advance[:, None]
        found = newton(system, guess, points[walking], max_steps=10, tolerance=tolerance)
        reached = np.isfinite(found.sensitivity)
        moved = walking[reached]
        slope[moved] = (found.unknowns[reached] - unknowns[moved]) / advance[reached, None]
        unknowns[moved], sensitivity[moved] = found.unknowns[reached], found.sensitivity[reached]
        distance[moved] -= advance[reached]
        stride[walking] = advance * np.where(reached, 2.0, 0.25)
    unknowns[distance > 0] = sensitivity[distance > 0] = np.nan
    return Roots(unknowns, sensitivity)
