"""Uncorrelated weights at a finite β, under a penalty that is a sum over them.

Given its pull, a weight has the density ∝ exp(−β[penalty(w) + (w − h)²/2V]), where V = 1/(λ + V̂ω)
and h = V·pull. That is the law of a training sample's score, with the penalty as its loss.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from curvecast.arrays import Floats, Indices, slices
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.losses import Response
from curvecast.learners.penalties import Penalty
from curvecast.numerics.quadrature import GAUSSIAN_CUTS
from curvecast.theory.channels.nodes import normal_response
from curvecast.theory.channels.tempered import TemperedLoss
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State
from curvecast.theory.students.base import Sparsity, Student, WeightMoments, WeightSpread

_Term: TypeAlias = Callable[[Coordinates, Response, Floats], Floats]
"""From features, their mean weights at each node of ξ, and their V, to (..., features, nodes)."""

_KINDS_A_BATCH = 100


class TemperedStudent(Student):
    def __init__(self, scenario: Scenario, levels: Levels, penalty: Penalty) -> None:
        super().__init__(scenario, levels)
        if scenario.test or scenario.coordinates.basis is not None:
            obstacle = "together with test" if scenario.test else "on correlated features"
            raise InputError(
                f"A finite beta with l1 or penalty is not covered {obstacle}. Use simulate, which "
                "samples the measure."
            )
        self._kinds = scenario.coordinates.kinds()
        self._penalty = TemperedLoss(penalty.as_loss(), scenario.beta)

    def state(self, hats: Hats, lam: Floats, index: Indices) -> State:
        moments = [self._sum(self._moments, *point) for point in zip(*hats, lam, strict=True)]
        return self._state_of(WeightMoments(*np.transpose(moments)), self.levels.powers.sum())

    def sparsity(self, hats: Hats, lam: Floats, index: Indices) -> Sparsity:
        """The cost is the penalty's part of the free energy. No draw has a weight of zero."""
        costs = [self._sum(self._cost, *point) for point in zip(*hats, lam, strict=True)]
        return Sparsity(np.array(costs), np.full(len(lam), self._kinds.counts.sum()))

    def spreads(self, space: Coordinates, hats: Hats, lam: Floats) -> Iterator[WeightSpread]:
        raise NotImplementedError("Only another test distribution needs them.")

    def _sum(self, term: _Term, V_hat: float, q_hat: float, m_hat: float, lam: float) -> Floats:
        """Over the features, of a term's mean over ξ."""
        parts = []
        for at in slices(len(self._kinds.counts), _KINDS_A_BATCH):
            omega, cross, counts = (part[at] for part in self._kinds[:3])
            V = 1 / (self.levels.proper(lam) + V_hat * omega)
            pull = V * m_hat * cross, V * np.sqrt(q_hat * omega)
            weights, _, share = normal_response(self._penalty, 0.0, *pull, V, GAUSSIAN_CUTS, 0.5)
            kinds = Coordinates(omega[:, None], cross[:, None], counts)
            parts.append(np.vecdot(term(kinds, weights, V[:, None]), share) @ counts)
        return np.sum(parts, axis=0)

    def _moments(self, kinds: Coordinates, weights: Response, V: Floats) -> Floats:
        omega = kinds.variances
        mean = weights.fitted
        moments = WeightMoments(
            V=omega * V * (1 - V * weights.stiffness),
            q=omega * mean**2,
            m=kinds.cross * mean,
            excess_error=omega * (mean - kinds.best_weights) ** 2,
            squared_norm=mean**2,
        )
        return np.array(moments)

    def _cost(self, kinds: Coordinates, weights: Response, V: Floats) -> Floats:
        score, force, V = (
            each.ravel() for each in np.broadcast_arrays(weights.score, weights.force, V)
        )
        label = np.zeros(len(V))
        cold = self._penalty.cold.respond(label, score, V)
        tilt = self._penalty.tilt(label, cold, V)
        return self._penalty.free_energy(label, cold, tilt, force, V).reshape(weights.score.shape)
