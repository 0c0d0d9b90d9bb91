"""Features with a known mean μ, and no intercept: the offset is μ·w, which ties it to the weights.

The mean force then pulls the weights along μ, so that pull = m̂c + n·E[f]·μ + √q̂·Ω^½ξ.
"""

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State
from curvecast.theory.students.base import WeightMoments
from curvecast.theory.students.ridge import RidgeStudent


class UncentredStudent(RidgeStudent):
    knows_slopes = False

    def __init__(self, scenario: Scenario, levels: Levels, means: Floats) -> None:
        super().__init__(scenario, levels)
        space = scenario.coordinates
        live = space.variances > 0
        self._variances = space.variances[live]
        self._cross = space.cross[live]
        self._means = space.to_axes(means)[live]
        # Along a direction without variance, the mean moves the offset and nothing else.
        still = means @ means - self._means @ self._means
        self._still_power = still if still > 1e-12 * (means @ means) else 0.0

    def with_offset(self, state: State, hats: Hats, lam: Floats) -> tuple[State, Floats]:
        inverse, free_offset, compliance = self._response(hats, lam)
        push = (state.offset - free_offset) / compliance
        mean = (np.outer(hats.m, self._cross) + np.outer(push, self._means)) * inverse
        scatter = hats.q[:, None] * self._variances * inverse**2
        best = self._cross / self._variances
        still_norm = self._still_power and self._still_power * (push / (lam + TINY)) ** 2
        moments = WeightMoments(
            V=state.V,
            q=(mean**2 + scatter) @ self._variances,
            m=mean @ self._cross,
            excess_error=((mean - best) ** 2 + scatter) @ self._variances,
            squared_norm=(mean**2 + scatter).sum(axis=1) + still_norm,
        )
        moved = self._state_of(moments, float(best @ self._cross))
        return moved._replace(offset=state.offset).floored(), push

    def square_loss_offset(self, hats: Hats, lam: Floats, label_mean: float) -> Floats:
        """Under the square loss, n·E[f] = V̂·(label_mean − offset)."""
        _, free_offset, compliance = self._response(hats, lam)
        return label_mean - (label_mean - free_offset) / (1 + hats.V * compliance)

    def _response(self, hats: Hats, lam: Floats) -> tuple[Floats, Floats, Floats]:
        """1/(λ + V̂ω); the offset without a mean force; and how far a unit of that moves it."""
        inverse = 1 / (lam[:, None] + np.outer(hats.V, self._variances))
        free_offset = hats.m * (inverse @ (self._means * self._cross))
        compliance = inverse @ self._means**2 + self._still_power / (lam + TINY)
        return inverse, free_offset, compliance
