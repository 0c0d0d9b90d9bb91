"""The self-consistent equations under an ℓ2 penalty, as maps with their Jacobians.

The unknowns are log(1 + V̂/λ), log q̂ and log m̂. Plain log V̂ would fail, since V̂ underflows for
the hinge at large λ.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.teachers import BinaryTeacher, Teacher
from curvecast.learner.losses import Loss
from curvecast.theory.channels import MarginChannel, residual_averages
from curvecast.theory.levels import Levels
from curvecast.theory.ridge import ridge_state
from curvecast.theory.state import State


class _Hats(NamedTuple):
    V: Floats
    q: Floats
    m: Floats
    gains: Floats
    """ω/(λ + V̂ω), by point and level."""
    shrunk: Floats
    """λ/(λ + V̂ω)."""


@dataclass(frozen=True)
class Equations(ABC):
    levels: Levels
    loss: Loss
    teacher: Teacher

    @abstractmethod
    def start(self, n: Floats, lam: Floats) -> Floats:
        """A first guess at the unknowns, from a ridge solution."""

    @abstractmethod
    def _averages(self, hats: _Hats, state: State, pieces: int) -> tuple[Floats, Floats]:
        """The new hats over n, and their derivatives in (V̂, log q̂, log m̂)."""

    @property
    def force_per_residual(self) -> float:
        """The loss's typical stiffness before training, which sets the scale of penalties."""
        return 1.0

    def state(self, unknowns: Floats, lam: Floats) -> State:
        return self._state(self._hats(unknowns, lam))

    def residual(
        self, unknowns: Floats, n: Floats, lam: Floats, pieces: int = 1
    ) -> tuple[Floats, Floats]:
        hats = self._hats(unknowns, lam)
        averages, jacobian = self._averages(hats, self._state(hats), pieces)
        scales = averages.copy()
        scales[:, 0] += lam / n
        jacobian[:, :, 0] *= (lam * np.exp(unknowns[:, 0]))[:, None]
        residual = self._unknowns(n[:, None] * averages, lam) - unknowns
        return residual, jacobian / scales[:, :, None] - np.eye(unknowns.shape[1])

    @staticmethod
    def _unknowns(hats: Floats, lam: Floats) -> Floats:
        return np.column_stack([np.log1p(hats[:, 0] / lam), np.log(hats[:, 1:])])

    def _hats(self, unknowns: Floats, lam: Floats) -> _Hats:
        ratio = np.expm1(unknowns[:, 0])
        shrunk = 1 / (1 + ratio[:, None] * self.levels.variances)
        V_hat, gains = lam * ratio, shrunk * self.levels.variances / lam[:, None]
        # With real labels m̂ = V̂, and is not an unknown.
        m_hat = np.exp(unknowns[:, 2]) if unknowns.shape[1] == 3 else V_hat
        return _Hats(V_hat, np.exp(unknowns[:, 1]), m_hat, gains, shrunk)

    def _state(self, hats: _Hats) -> State:
        missed = hats.shrunk + (hats.V - hats.m)[:, None] * hats.gains
        scatter = hats.q * (hats.gains**2 @ self.levels.counts)
        return self.levels.student(
            hats.gains @ self.levels.counts, hats.gains, missed, hats.m, scatter
        )


class RegressionEquations(Equations):
    @property
    def force_per_residual(self) -> float:
        spread = np.sqrt([self.levels.unseen + self.levels.powers.sum()])
        return float(self.loss.respond(0.0, -spread, 1e-9 * spread).force[0] / spread[0])

    def start(self, n: Floats, lam: Floats) -> Floats:
        stiffness = self.force_per_residual
        ridge = ridge_state(self.levels, 1.0, 0.0, n, lam / stiffness)
        per_sample = stiffness / (1 + ridge.V)
        hats = np.column_stack([per_sample, per_sample**2 * ridge.distance])
        return self._unknowns(n[:, None] * hats, lam)

    def _averages(self, hats: _Hats, state: State, pieces: int) -> tuple[Floats, Floats]:
        counts, powers = self.levels.counts, self.levels.powers
        squares = hats.gains**2 @ counts
        bias_slope = (hats.shrunk**2 * hats.gains) @ powers
        inner = np.zeros((len(squares), 2, 2))
        inner[:, 0, 0] = -squares
        inner[:, 1, 0] = -2 * (bias_slope + hats.q * (hats.gains**3 @ counts))
        inner[:, 1, 1] = hats.q * squares
        averages, outer = residual_averages(self.loss, state.V, state.distance, pieces)
        return averages, outer @ inner


@dataclass(frozen=True)
class ClassificationEquations(Equations):
    teacher: BinaryTeacher

    def start(self, n: Floats, lam: Floats) -> Floats:
        slope, leftover, _ = self.teacher.linear_part(
            self.levels.unseen + self.levels.powers.sum(), 0
        )
        ridge = ridge_state(self.levels, slope, leftover, n, lam)
        squared_error = np.maximum(1 + ridge.q - 2 * slope * ridge.m, leftover)
        per_sample = 1 / (1 + ridge.V)
        hats = np.column_stack([per_sample, per_sample**2 * squared_error, slope * per_sample])
        return self._unknowns(n[:, None] * hats, lam)

    def _averages(self, hats: _Hats, state: State, pieces: int) -> tuple[Floats, Floats]:
        counts, powers = self.levels.counts, self.levels.powers
        squares = hats.gains * hats.gains
        cubes = squares * hats.gains
        signal = hats.m**2 * (squares @ powers)
        zero = np.zeros_like(signal)
        V_by = np.column_stack([-(squares @ counts), zero, zero])
        m_by = np.column_stack([-hats.m * (squares @ powers), zero, state.m])
        q_by_V_hat = -2 * (hats.q * (cubes @ counts) + hats.m**2 * (cubes @ powers))
        q_by = np.column_stack([q_by_V_hat, hats.q * (squares @ counts), 2 * signal])
        log_spread_by = q_by / (2 * state.q[:, None])
        alignment_by = m_by / np.sqrt(state.q)[:, None] - state.alignment[:, None] * log_spread_by
        averages, outer = MarginChannel(self.loss, self.teacher).averages(state, pieces)
        return averages, outer @ np.stack([V_by, log_spread_by, alignment_by], axis=1)


def equations_for(levels: Levels, loss: Loss, teacher: Teacher) -> Equations:
    if isinstance(teacher, BinaryTeacher):
        return ClassificationEquations(levels, loss, teacher)
    return RegressionEquations(levels, loss, teacher)
