"""The lasso on uncorrelated features: each weight is a normal pull, shrunk by l1, over λ + V̂ω."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from curvecast.arrays import Floats, Indices, slices
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.penalties import Lasso
from curvecast.numerics.quadrature import normal_density
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State
from curvecast.theory.students.base import Sparsity, Student, WeightMoments, WeightSpread

_VALUES_IN_CACHE = 20_000


class _Tail(NamedTuple):
    """Moments of the shrunk pull where it is positive, each (points, kinds of feature)."""

    mass: Floats
    first: Floats
    second: Floats
    squared_error: Floats
    """About the value that would give the best weight."""


class LassoStudent(Student):
    def __init__(self, scenario: Scenario, levels: Levels, penalty: Lasso) -> None:
        super().__init__(scenario, levels)
        self._l1 = penalty.strength
        space = scenario.coordinates
        live = space.variances > 0
        # The sign of c changes nothing, so features that differ only in it are summed once.
        unsigned = Coordinates(space.variances[live], np.abs(space.cross[live]), space.counts[live])
        self._kinds = unsigned.kinds()

    def state(self, hats: Hats, lam: Floats, index: Indices) -> State:
        *moments, _, _ = self._sums(hats, lam)
        signal = self._kinds.counts @ (self._kinds.cross * self._kinds.best_weights)
        return self._state_of(WeightMoments(*moments), float(signal))

    def sparsity(self, hats: Hats, lam: Floats, index: Indices) -> Sparsity:
        *_, l1_norm, nonzeros = self._sums(hats, lam)
        return Sparsity(self._l1 * l1_norm, nonzeros)

    def spreads(self, space: Coordinates, hats: Hats, lam: Floats) -> Iterator[WeightSpread]:
        live = space.variances > 0
        for V_hat, q_hat, m_hat, penalty in zip(*hats, lam, strict=True):
            spread = np.sqrt(q_hat * np.where(live, space.variances, 1))
            up, down = (
                _tail(sign * m_hat * space.cross - self._l1, spread, 0 * spread) for sign in (1, -1)
            )
            inverse = np.where(live, 1 / (penalty + V_hat * space.variances), 0)
            mean = (up.first - down.first) * inverse
            yield WeightSpread(mean[None], (up.second + down.second) * inverse**2 - mean**2)

    def _sums(self, hats: Hats, lam: Floats) -> Floats:
        """(7, points): the `WeightMoments`, |w|₁, and the number of non-zero weights."""
        columns = np.stack([*hats, lam])[:, :, None]
        step = max(_VALUES_IN_CACHE // len(self._kinds.counts), 1)
        return np.hstack([self._block_sums(*columns[:, at]) for at in slices(len(lam), step)])

    def _block_sums(self, V_hat: Floats, q_hat: Floats, m_hat: Floats, lam: Floats) -> Floats:
        omega, cross, counts, _ = self._kinds
        theta = self._kinds.best_weights
        mean = m_hat * cross
        spread = np.sqrt(q_hat) * np.sqrt(omega)
        # mean − (λ + V̂ω)θ, in a form that stays exact as the error vanishes.
        bias = (m_hat - V_hat) * cross - lam * theta
        up = _tail(mean - self._l1, spread, bias - self._l1)
        down = _tail(-mean - self._l1, spread, -bias - self._l1)
        active = up.mass + down.mass
        inverse = 1 / (lam + V_hat * omega)
        inverse_squared = inverse * inverse
        square = (up.second + down.second) * inverse_squared
        error = (up.squared_error + down.squared_error) * inverse_squared + theta**2 * (1 - active)
        traces = omega * counts
        moments = WeightMoments(
            V=(active * inverse) @ traces,
            q=square @ traces,
            m=((up.first - down.first) * inverse) @ (cross * counts),
            excess_error=error @ traces,
            squared_norm=square @ counts,
        )
        return np.stack([*moments, ((up.first + down.first) * inverse) @ counts, active @ counts])


def _tail(mean: Floats, spread: Floats, bias: Floats) -> _Tail:
    """Of a normal variable above zero. Its error is taken about mean − bias."""
    standard = np.clip(mean / spread, -30, 30)
    mass = ndtr(standard)
    edge = spread * normal_density(standard)
    first = mean * mass + edge
    scatter = spread * spread * mass
    squared_error = scatter + bias * bias * mass + (2 * bias - mean) * edge
    return _Tail(mass, first, scatter + mean * first, squared_error)
