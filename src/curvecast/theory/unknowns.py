"""The coordinates in which Newton's method moves. They make its tolerance relative."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.theory.state import Hats


class Points(NamedTuple):
    """Where the equations are to be solved. Each is (points,)."""

    number: Indices
    n: Floats
    lam: Floats
    goal_lam: Floats
    """The same as `lam`, except on the way of a continuation."""

    def at(self, rows: Indices) -> "Points":
        return Points(self.number[rows], self.n[rows], self.lam[rows], self.goal_lam[rows])


@dataclass(frozen=True)
class Unknowns:
    """Arrays of them are (points, 2 to 4), with these columns. λ is in the levels' unit.

    0. log(V̂ + λ), less log λ of the goal unless that is zero. Plain log V̂ would fail, since V̂
       underflows for the hinge at large λ. The shift keeps the digits of a V̂ far below λ.
    1. log q̂.
    2. Unless it is `tied` to V̂: arcsinh(m̂/√(nq̂/ρ)), as m̂ can have either sign.
    3. With `has_offset`, and always last: arcsinh of the standardised offset.
    """

    unit: float
    field_variance: float
    tied: bool
    has_offset: bool

    def of(self, hats: Hats, points: Points) -> Floats:
        """With a standardised offset of zero."""
        goal = points.goal_lam / self.unit
        above_goal = hats.V + (points.lam - points.goal_lam) / self.unit
        first = np.where(goal > 0, np.log1p(above_goal / goal), np.log(above_goal))
        columns = [first, np.log(hats.q)]
        if not self.tied:
            columns.append(np.arcsinh(hats.m / self._m_unit(hats.q, points)))
        if self.has_offset:
            columns.append(np.zeros(len(first)))
        return np.column_stack(columns)

    def hats(self, unknowns: Floats, points: Points) -> Hats:
        goal = points.goal_lam / self.unit
        above_goal = np.where(goal > 0, goal * np.expm1(unknowns[:, 0]), np.exp(unknowns[:, 0]))
        V_hat = above_goal - (points.lam - points.goal_lam) / self.unit
        q_hat = np.exp(unknowns[:, 1])
        m_hat = V_hat if self.tied else np.sinh(unknowns[:, 2]) * self._m_unit(q_hat, points)
        return Hats(V_hat, q_hat, m_hat)

    def jacobian(self, slopes: Floats, before: Hats, after: Hats, points: Points) -> Floats:
        """`slopes`, which is ∂after/∂before of the shape (points, k, k), in these coordinates."""
        jacobian = slopes * self._stretches(before, points)[:, None, :]
        if not self.tied:  # The unit of m̂ grows with √q̂.
            jacobian[:, :, 1] += slopes[:, :, 2] * (before.m / 2)[:, None]
            jacobian[:, 2] -= jacobian[:, 1] * (after.m / (2 * after.q))[:, None]
        return jacobian / self._stretches(after, points)[:, :, None]

    def _stretches(self, hats: Hats, points: Points) -> Floats:
        """Each hat's derivative in its own unknown."""
        columns = [hats.V + points.lam / self.unit, hats.q]
        if not self.tied:
            columns.append(np.hypot(hats.m, self._m_unit(hats.q, points)))
        return np.column_stack(columns)

    def _m_unit(self, q_hat: Floats, points: Points) -> Floats:
        return np.sqrt(points.n * q_hat / (self.field_variance or 1))
