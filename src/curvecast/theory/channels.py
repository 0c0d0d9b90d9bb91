"""Averages over a sample, given the student's state: the equations for V̂, q̂ and m̂.

Real labels reduce to the residual and two classes to the margin, so each average is one integral.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.teachers import BinaryTeacher
from curvecast.learner.losses import Loss, Response
from curvecast.numerics.quadrature import GAUSSIAN_CUTS, normal_density, panels
from curvecast.theory.state import State


class Nodes(NamedTuple):
    """Quadrature over a Gaussian held-out score, a row for each point."""

    response: Response
    standard: Floats
    """The score over its standard deviation."""
    weight: Floats


def gaussian_nodes(
    loss: Loss, label: float, V: Floats, spread: Floats, cuts: Floats, pieces: int
) -> Nodes:
    """`cuts` are in standard deviations. The loss adds its own."""
    V, spread = V[:, None], spread[:, None]
    position, weight = panels(loss.knots(label, cuts * spread, V), pieces)
    response, stretch = loss.along(label, position, V)
    standard = response.score / spread
    return Nodes(response, standard, weight * stretch * normal_density(standard) / spread)


def residual_averages(
    loss: Loss, V: Floats, distance: Floats, pieces: int
) -> tuple[Floats, Floats]:
    """(V̂, q̂)/n for the linear teacher, and their derivatives in (V, distance)."""
    spread = np.sqrt(distance)
    (_, _, force, stiffness), x, weight = gaussian_nodes(
        loss, 0.0, V, spread, GAUSSIAN_CUTS, pieces
    )
    integrands = np.stack([stiffness, force**2], axis=1) * weight[:, None]
    # ∂f/∂V = −f·stiffness. The stiffness itself can jump, so V̂ is integrated by parts first.
    relaxing = -force * stiffness * weight
    by_V = np.stack([np.vecdot(relaxing, -x) / spread, 2 * np.vecdot(relaxing, force)], axis=1)
    by_distance = np.vecdot(integrands, (x * x - 1)[:, None]) / (2 * distance[:, None])
    return integrands.sum(axis=2), np.stack([by_V, by_distance], axis=2)


@dataclass(frozen=True)
class MarginChannel:
    """Two classes. By symmetry, every average is twice its part with label +1."""

    loss: Loss
    teacher: BinaryTeacher

    def cuts(self, state: State) -> Floats:
        """In standard deviations of the score: the Gaussian's, and the teacher's around zero."""
        width = (1 + state.alignment**2 / (state.doubt + self.teacher.blur))[:, None] ** -0.5
        reach = np.minimum(width * self.teacher.reach, GAUSSIAN_CUTS[-1])
        gaussian = np.maximum(GAUSSIAN_CUTS, -reach[:, -1:])
        return np.hstack([gaussian, reach, -reach])

    def nodes(self, state: State, pieces: int) -> Nodes:
        return gaussian_nodes(self.loss, 1.0, state.V, np.sqrt(state.q), self.cuts(state), pieces)

    def likelihood(self, state: State, standard: Floats) -> tuple[Floats, ...]:
        return self.teacher.likelihood(state.alignment[:, None] * standard, state.doubt[:, None])

    def averages(self, state: State, pieces: int) -> tuple[Floats, Floats]:
        """(V̂, q̂, m̂)/n, and their derivatives in (V, log √q, m/√q)."""
        (_, _, force, stiffness), x, weight = self.nodes(state, pieces)
        a = state.alignment[:, None]
        likely, slope, bend, twist = self.likelihood(state, x)
        force_weight, stiff_weight = 2 * weight * force, 2 * weight * stiffness
        square_weight = force_weight * force
        widening, ax = x * x - 1, a * x

        def row(
            weight: Floats, by_V: Floats, value: Floats, first: Floats, second: Floats
        ) -> Floats:
            # The doubt falls as a² rises, and a variance acts as half a second derivative.
            by_spread, by_alignment = widening * value - ax * first, x * first - a * second
            sums = [np.vecdot(weight, term) for term in (value, by_spread, by_alignment)]
            return np.stack([sums[0], by_V, sums[1], sums[2]], axis=1)

        # ∂f/∂V = −f·stiffness. The stiffness itself can jump, so V̂ is integrated by parts first.
        relaxing = -stiff_weight * force
        V_hat_by_V = np.vecdot(relaxing, a * slope - x * likely) / np.sqrt(state.q)
        table = np.stack(
            [
                row(stiff_weight, V_hat_by_V, likely, slope, bend),
                row(square_weight, 2 * np.vecdot(relaxing, force * likely), likely, slope, bend),
                row(force_weight, np.vecdot(relaxing, slope), slope, bend, twist),
            ],
            axis=1,
        )
        return table[:, :, 0], table[:, :, 1:]
