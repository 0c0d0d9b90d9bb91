"""Newton's method on many small systems at once, and continuation for those that it loses."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from curvecast.arrays import Floats, Indices

Equations: TypeAlias = Callable[[Floats, Indices], tuple[Floats, Floats]]
"""(unknowns, their points) -> residuals (points, unknowns), Jacobians (points, unknowns, same)."""

Family: TypeAlias = Callable[[Floats, Indices, Floats], tuple[Floats, Floats]]
"""`Equations` with a third argument: how far each point's parameter is from its goal."""

_LONGEST_STEP = 2.0


class Roots(NamedTuple):
    unknowns: Floats
    """(points, unknowns). NaN where the point did not converge."""
    sensitivity: Floats
    """How much an error in the residual is magnified in the unknowns."""


def newton(
    equations: Equations, start: Floats, points: Indices, *, tolerance: float, max_steps: int = 30
) -> Roots:
    """Solve for unknowns on a logarithmic scale, so that the tolerance is relative."""
    roots = Roots(np.full_like(start, np.nan), np.full(len(start), np.nan))
    active = np.flatnonzero(np.isfinite(start).all(axis=1))
    unknowns = start[active]
    for _ in range(max_steps):
        if not len(active):
            break
        residual, jacobian = equations(unknowns, points[active])
        inverse = _invert(jacobian)
        step = np.einsum("pij,pj->pi", inverse, residual)
        length = np.abs(step).max(axis=1)
        unknowns = unknowns - step / np.maximum(1, length / _LONGEST_STEP)[:, None]
        # The step measures the error. At a peak a tiny residual can hide a large one.
        done = (length < tolerance) & (np.abs(residual).max(axis=1) < max(1e-4, 10 * tolerance))
        roots.unknowns[active[done]] = unknowns[done]
        roots.sensitivity[active[done]] = np.abs(inverse[done]).max(axis=(1, 2))
        going = ~done & np.isfinite(length)
        active = active[going]
        unknowns = unknowns[going]
    return roots


def _invert(matrices: Floats) -> Floats:
    """One singular matrix must not stop the others: its inverse is NaN."""
    determinant = np.linalg.det(matrices)
    regular = np.isfinite(determinant) & (determinant != 0)
    inverse = np.full_like(matrices, np.nan)
    inverse[regular] = np.linalg.inv(matrices[regular])
    return inverse


def continuation(
    family: Family, start: Floats, points: Indices, distance: Floats, *, tolerance: float
) -> Roots:
    """Carry each root from `distance`, where `start` is close to it, to distance 0."""
    tried_distance = np.zeros(points.max() + 1)

    def equations(unknowns: Floats, which: Indices) -> tuple[Floats, Floats]:
        return family(unknowns, which, tried_distance[which])

    tried_distance[points] = distance
    unknowns, sensitivity = newton(equations, start, points, tolerance=tolerance)
    remaining = distance.copy()
    stride = np.ones(len(points))
    tangent = np.zeros_like(start)
    for _ in range(400):
        walking = np.flatnonzero((remaining > 0) & (stride > 1e-6) & np.isfinite(sensitivity))
        if not len(walking):
            break
        advance = np.minimum(stride[walking], remaining[walking])
        tried_distance[points[walking]] = remaining[walking] - advance
        guess = unknowns[walking] + tangent[walking] * advance[:, None]
        found = newton(equations, guess, points[walking], tolerance=tolerance, max_steps=10)
        reached = np.isfinite(found.sensitivity)
        moved = walking[reached]
        tangent[moved] = (found.unknowns[reached] - unknowns[moved]) / advance[reached, None]
        unknowns[moved] = found.unknowns[reached]
        sensitivity[moved] = found.sensitivity[reached]
        remaining[moved] -= advance[reached]
        stride[walking] = advance * np.where(reached, 2.0, 0.25)
    unknowns[remaining > 0] = np.nan
    sensitivity[remaining > 0] = np.nan
    return Roots(unknowns, sensitivity)
