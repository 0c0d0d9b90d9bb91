"""The weights that given hats lead to, where that has a closed form.

They are distributed as argmin (V̂/2)·wᵀΩw − (m̂c + √q̂·Ω^½ξ)·w + penalty, for a standard normal ξ.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.scenario import Scenario
from curvecast.learner.penalties import Lasso
from curvecast.numerics.quadrature import normal_density
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State


class Sparsity(NamedTuple):
    cost: Floats
    """The penalty's value, without the ridge part."""
    nonzeros: Floats


class Student(ABC):
    replicas = 1
    """How many independent solutions make a point. More than one means Monte Carlo."""

    def __init__(self, scenario: Scenario, levels: Levels) -> None:
        self.scenario, self.levels = scenario, levels

    @abstractmethod
    def state(self, hats: Hats, lam: Floats, points: Indices) -> State:
        """`points` number the rows, for a student that remembers them."""

    def sparsity(self, hats: Hats, lam: Floats, points: Indices) -> Sparsity | None:
        return None

    def draw(self, hats: Hats, lam: float, count: int, rng: np.random.Generator) -> Floats:
        """Rows of weights, at one point."""
        space, penalty = self.scenario.coordinates.expanded(), self.scenario.penalty
        noise = rng.standard_normal((count, len(space.cross)))
        pull = hats.m * space.cross + np.sqrt(hats.q * space.variances) * noise
        stiffness = np.where(space.variances > 0, lam + hats.V * space.variances, 1)
        return space.to_features((penalty.shrink(pull, 1.0) if penalty else pull) / stiffness)


class RidgeStudent(Student):
    def state(self, hats: Hats, lam: Floats, points: Indices) -> State:
        levels, lam = self.levels, lam[:, None] / self.levels.unit
        stiffness = lam + hats.V[:, None] * levels.variances
        gains = levels.variances / stiffness
        missed = lam / stiffness + (hats.V - hats.m)[:, None] * gains
        scatter = hats.q * (gains**2 @ levels.counts)
        return levels.student(gains @ levels.counts, gains, missed, hats.m, scatter)


class LassoStudent(Student):
    """Uncorrelated features: each weight is a normal variable, shrunk by l1."""

    def __init__(self, scenario: Scenario, levels: Levels, penalty: Lasso) -> None:
        super().__init__(scenario, levels)
        space, self._l1 = scenario.coordinates, penalty.strength
        live = space.variances > 0
        kinds, kind = np.unique(
            space.variances[live] + 1j * np.abs(space.cross[live]), return_inverse=True
        )
        self._space = Coordinates(
            kinds.real.copy(), kinds.imag.copy(), 1.0 * np.bincount(kind, space.counts[live])
        )
        self._step = max(20_000 // len(kinds), 1)  # Blocks that stay in the cache.

    def state(self, hats: Hats, lam: Floats, points: Indices) -> State:
        V, q, m, miss, norm = self._sums(hats, lam)[:5]
        signal, unseen = (
            self._space.counts @ (self._space.cross * self._space.teacher),
            self.levels.unseen,
        )
        return student_state(V, q, m, miss, norm, float(signal), unseen)

    def sparsity(self, hats: Hats, lam: Floats, points: Indices) -> Sparsity:
        length, nonzeros = self._sums(hats, lam)[5:]
        return Sparsity(self._l1 * length, nonzeros)

    def _sums(self, hats: Hats, lam: Floats) -> Floats:
        columns = np.stack([*hats, lam])[:, :, None]
        blocks = range(0, len(lam), self._step)
        return np.hstack([self._block(*columns[:, k : k + self._step]) for k in blocks])

    def _block(self, V_hat: Floats, q_hat: Floats, m_hat: Floats, lam: Floats) -> Floats:
        omega, cross, counts, _ = self._space
        theta, inverse = self._space.teacher, 1 / (lam + V_hat * omega)
        s, mean = np.sqrt(q_hat) * np.sqrt(omega), m_hat * cross
        # The bias before shrinking, in a form that stays exact as the error vanishes.
        bias, tails = (m_hat - V_hat) * cross - lam * theta, []
        for side in (1, -1):
            excess, slip = side * mean - self._l1, side * bias - self._l1
            a = np.clip(excess / s, -30, 30)
            mass, edge = ndtr(a), s * normal_density(a)
            first = excess * mass + edge
            spread = s * s * mass
            miss = spread + slip * slip * mass + (2 * slip - excess) * edge
            tails.append((mass, first, spread + excess * first, miss))
        active, length, square, miss = map(np.add, *tails)
        squared, weights = inverse * inverse, omega * counts
        square *= squared
        return np.stack(
            [
                (active * inverse) @ weights,
                square @ weights,
                ((tails[0][1] - tails[1][1]) * inverse) @ (cross * counts),
                (miss * squared + theta**2 * (1 - active)) @ weights,
                square @ counts,
                (length * inverse) @ counts,
                active @ counts,
            ]
        )


def student_state(
    V: Floats, q: Floats, m: Floats, miss: Floats, norm: Floats, signal: float, unseen: float
) -> State:
    """`miss` is E[(h − the best linear score)²], whose own variance is `signal`."""
    q = np.maximum(q, 1e-30 * (signal + unseen))
    # signal − m²/q in two ways. The first keeps its digits when h is near the best score.
    residue = np.where(miss < q, miss - (q - m) ** 2 / q, signal - m**2 / q)
    return State(V, q, m, unseen + np.maximum(residue, 0), unseen + miss, norm, 0 * q)
