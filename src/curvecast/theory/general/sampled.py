"""The weights under any penalty and covariance, by Monte Carlo over a vector prox."""

import numpy as np
from scipy.special import ndtri

from curvecast.arrays import Floats, Indices
from curvecast.errors import InputError
from curvecast.gaussian.scenario import Scenario
from curvecast.learner.penalties import Penalty
from curvecast.theory.general.students import Sparsity, Student, student_state
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State

_VALUES_A_REPLICA, _MOST_VALUES = 10_000, 25_000_000
_TOLERANCE, _MOST_STEPS, _RELAXATION = 2e-6, 3000, 1.6


class SampledStudent(Student):
    """The draws are frozen, so the equations that they give have a root like any other."""

    replicas = 8

    def __init__(self, scenario: Scenario, levels: Levels, penalty: Penalty, seed: int) -> None:
        super().__init__(scenario, levels)
        self._space, self._penalty = scenario.coordinates.expanded(), penalty
        rank = len(self._space.variances)
        if rank * self._space.features > _MOST_VALUES and self._space.basis is not None:
            raise InputError(
                f"A penalty on correlated features takes up to {_MOST_VALUES:,} values of features "
                f"× rank, but this model has {self._space.features:,} × {rank:,}."
            )
        pairs = int(np.clip(_VALUES_A_REPLICA / 2 / rank, 4, 64))
        # Each coordinate takes one size from each stratum, with both signs.
        rng, shape = np.random.default_rng(seed), (self.replicas, pairs, rank)
        strata = rng.random(shape).argsort(axis=1) + rng.random(shape)
        noise = ndtri((pairs - strata) / (2 * pairs)) * rng.choice([-1, 1], shape)
        self._noise = np.concatenate([noise, -noise], axis=1)
        self._last: dict[int, tuple[Floats, Floats, float]] = {}

    def state(self, hats: Hats, lam: Floats, points: Indices) -> State:
        space, rows = self._space, []
        for *hat, penalty, point in zip(*hats, lam, points, strict=True):
            weights = self._weights(Hats(*hat), penalty, point)
            along, noise = space.to_axes(weights), self._noise[point % self.replicas]
            V = np.mean((along * noise) @ np.sqrt(space.variances / hat[1]))
            q, miss = (
                np.mean(each**2 @ space.variances) for each in (along, along - space.teacher)
            )
            rows.append(
                [V, q, np.mean(along @ space.cross), miss, np.vdot(weights, weights) / len(weights)]
            )
        V, q, m, miss, norm = np.array(rows).T
        return student_state(
            V, q, m, miss, norm, float(space.cross @ space.teacher), self.levels.unseen
        )

    def sparsity(self, hats: Hats, lam: Floats, points: Indices) -> Sparsity:
        rows = []
        for *hat, penalty, point in zip(*hats, lam, points, strict=True):
            weights = self._weights(Hats(*hat), penalty, point)
            rows.append(
                [self._penalty.values(weights).mean(), np.count_nonzero(weights) / len(weights)]
            )
        return Sparsity(*np.array(rows).T)

    def draw(self, hats: Hats, lam: float, count: int, rng: np.random.Generator) -> Floats:
        return self._minimise(
            hats, lam, rng.standard_normal((count, len(self._space.cross))), None
        )[0]

    def _weights(self, hats: Hats, lam: float, point: int) -> Floats:
        replica = point % self.replicas
        found = self._minimise(hats, lam, self._noise[replica], self._last.get(replica))
        if np.isfinite(found[0]).all():
            self._last[replica] = found
        return found[0]

    def _minimise(
        self, hats: Hats, lam: float, noise: Floats, start: tuple[Floats, Floats, float] | None
    ) -> tuple[Floats, Floats, float]:
        """ADMM on every draw at once: the weights, the penalty's slope, the coupling's share."""
        space = self._space
        pull = space.to_features(hats.m * space.cross + np.sqrt(hats.q * space.variances) * noise)
        curvature = hats.V * space.variances
        typical = float(lam + np.exp(np.log(np.abs(curvature[space.variances > 0])).mean()))
        weights, slope, share = start or (0 * pull, 0 * pull, 1.0)
        for step in range(_MOST_STEPS if np.isfinite(pull).all() and typical > 0 else 0):
            coupling = share * typical
            target = (pull - slope + coupling * weights) / (lam + coupling)
            smooth = target - space.to_features(
                space.to_axes(target) * (curvature / (curvature + lam + coupling))
            )
            mixed = weights + _RELAXATION * (smooth - weights) + slope / coupling
            previous, weights = weights, self._penalty.shrink(mixed, 1 / coupling)
            slope = coupling * (mixed - weights)
            if step % 5 == 4:
                gap, motion = (
                    np.linalg.norm(smooth - weights),
                    share * np.linalg.norm(weights - previous),
                )
                if max(gap, motion) <= _TOLERANCE * np.linalg.norm(
                    weights
                ) + 1e-12 * np.linalg.norm(target):
                    return weights, slope, share
                if step % 20 == 19:  # Balanced, the two residuals fall fastest.
                    share *= float(np.clip(np.sqrt(gap / (motion + 1e-300)), 0.3, 3))
        return np.nan * pull, slope, 1.0
