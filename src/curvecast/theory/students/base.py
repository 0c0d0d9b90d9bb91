"""What every student does.

By (B.13), the weights are distributed as argmin (V̂/2)·wᵀΩw − pull·w + (λ/2)|w|² + penalty, where
pull = m̂c + √q̂·Ω^½ξ for a standard normal ξ. Then V = E[ξᵀΩ^½w]/√q̂, and (2.9) gives q and m.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.scenario import Scenario
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State


class Sparsity(NamedTuple):
    cost: Floats
    """The penalty's value, without the ridge part."""
    nonzeros: Floats


class WeightMoments(NamedTuple):
    """Means over ξ, each (points,)."""

    V: Floats
    q: Floats
    m: Floats
    excess_error: Floats
    """E[(h − the best linear score)²]."""
    squared_norm: Floats


class WeightSpread(NamedTuple):
    """The weights at one point: one of the centres, plus uncorrelated noise along Ω's axes."""

    centres: Floats
    """(centres, features)."""
    variances: Floats
    """(axes,)."""
    off_axes: float = 0.0
    """The variance in each direction that the training features do not reach."""


class Student(ABC):
    """`lam`, `index` and each of the hats have the shape (points,)."""

    is_sampled = False
    """Whether it works by Monte Carlo."""
    knows_slopes = False

    def __init__(self, scenario: Scenario, levels: Levels) -> None:
        self.scenario = scenario
        self.levels = levels

    @abstractmethod
    def state(self, hats: Hats, lam: Floats, index: Indices) -> State:
        """`index` numbers the points, for a student that has draws of its own for each."""

    def slopes(self, hats: Hats, lam: Floats, *, tied: bool) -> Floats:
        """With `knows_slopes`: ∂(V, q, m)/∂(V̂, q̂, m̂), of the shape (points, 3, 3).

        If m̂ is `tied` to V̂, it is ∂(V, residual variance)/∂(V̂, q̂), of the shape (points, 2, 2).
        """
        raise NotImplementedError

    @abstractmethod
    def sparsity(self, hats: Hats, lam: Floats, index: Indices) -> Sparsity | None:
        """None if the ridge is the only penalty."""

    def with_offset(self, state: State, hats: Hats, lam: Floats) -> tuple[State, Floats]:
        """The state once the weights make its offset, and the n·E[f] that holds it there."""
        return state, lam * state.offset / self.scenario.offset_gain

    @abstractmethod
    def spreads(self, space: Coordinates, hats: Hats, lam: Floats) -> Iterator[WeightSpread]:
        """For each point. `space` is the scenario's, with its levels expanded or not."""

    def draw(self, hats: Hats, lam: float, count: int, rng: np.random.Generator) -> Floats:
        """Weights at one point, (count, features). Here they separate along the axes of Ω."""
        space = self.scenario.coordinates.expanded()
        noise = rng.standard_normal((count, len(space.cross)))
        pull: Floats = hats.m * space.cross + np.sqrt(hats.q * space.variances) * noise
        if penalty := self.scenario.learner.penalty:
            pull = penalty.shrink(pull, 1.0)
        curvature = np.where(space.variances > 0, lam + hats.V * space.variances, 1)
        return space.to_features(pull / curvature)

    def _state_of(self, moments: WeightMoments, signal: float) -> State:
        """`signal` is the variance of the best linear score."""
        V, q, m, excess_error, squared_norm = moments
        unseen = self.levels.unseen
        q = np.maximum(q, 1e-30 * (signal + unseen))
        # signal − m²/q in two ways. The first keeps its digits when h is near the best score.
        unexplained = np.where(excess_error < q, excess_error - (q - m) ** 2 / q, signal - m**2 / q)
        return State(
            V=V,
            q=q,
            m=m,
            conditional_variance=unseen + np.maximum(unexplained, 0),
            residual_variance=unseen + excess_error,
            squared_norm=squared_norm,
            offset=np.zeros(len(q)),
        )
