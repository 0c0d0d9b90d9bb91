"""The weights under any penalty and covariance, by Monte Carlo over the vector prox of (B.13)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from curvecast.arrays import TINY, Floats, Indices
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.penalties import Penalty
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State
from curvecast.theory.students.base import Sparsity, Student, WeightMoments, WeightSpread

_VALUES_A_REPLICA = 10_000
_MOST_VALUES = 25_000_000
_TOLERANCE = 2e-6
_MOST_STEPS = 3000
_RELAXATION = 1.6


class _AdmmState(NamedTuple):
    """The arrays are (draws, features)."""

    weights: Floats
    dual: Floats
    """The penalty's slope."""
    relative_coupling: float


class SampledStudent(Student):
    """The draws are frozen, so the equations that they give have a root like any other."""

    is_sampled = True

    def __init__(self, scenario: Scenario, levels: Levels, penalty: Penalty) -> None:
        super().__init__(scenario, levels)
        self._penalty = penalty
        self._space = scenario.coordinates.expanded()
        rank = len(self._space.variances)
        if rank * self._space.features > _MOST_VALUES and self._space.basis is not None:
            raise InputError(
                f"A penalty on correlated features takes up to {_MOST_VALUES:,} values of features "
                f"× rank, but this model has {self._space.features:,} × {rank:,}."
            )
        pairs = int(np.clip(_VALUES_A_REPLICA / 2 / rank, 4, 64))
        # Each coordinate takes one size from each stratum, with both signs.
        rng = np.random.default_rng(scenario.seed)
        shape = (scenario.replicas, pairs, rank)
        strata = rng.random(shape).argsort(axis=1) + rng.random(shape)
        noise = ndtri((pairs - strata) / (2 * pairs)) * rng.choice([-1, 1], shape)
        self._noise = np.concatenate([noise, -noise], axis=1)
        self._warm_starts: dict[int, _AdmmState] = {}

    def state(self, hats: Hats, lam: Floats, index: Indices) -> State:
        space = self._space
        rows = []
        for q_hat, (noise, weights) in zip(hats.q, self._draws(hats, lam, index), strict=True):
            along = space.to_axes(weights)
            V = np.mean((along * noise) @ np.sqrt(space.variances / q_hat))
            q = np.mean(along**2 @ space.variances)
            m = np.mean(along @ space.cross)
            excess_error = np.mean((along - space.best_weights) ** 2 @ space.variances)
            rows.append((V, q, m, excess_error, np.vdot(weights, weights) / len(weights)))
        signal = float(space.cross @ space.best_weights)
        return self._state_of(WeightMoments(*np.transpose(rows)), signal)

    def sparsity(self, hats: Hats, lam: Floats, index: Indices) -> Sparsity:
        rows = [
            (self._penalty.values(weights).mean(), np.count_nonzero(weights) / len(weights))
            for _, weights in self._draws(hats, lam, index)
        ]
        return Sparsity(*np.transpose(rows))

    def spreads(self, space: Coordinates, hats: Hats, lam: Floats) -> Iterator[WeightSpread]:
        for _, weights in self._draws(hats, lam, np.arange(len(lam))):
            yield WeightSpread(weights, np.zeros(len(space.variances)))

    def draw(self, hats: Hats, lam: float, count: int, rng: np.random.Generator) -> Floats:
        noise = rng.standard_normal((count, len(self._space.cross)))
        return self._minimise(hats, lam, noise, None).weights

    def _draws(self, hats: Hats, lam: Floats, index: Indices) -> Iterator[tuple[Floats, Floats]]:
        """For each point, its replica's ξ, (draws, rank), and the weights, (draws, features)."""
        for row, replica in enumerate(index % len(self._noise)):
            noise = self._noise[replica]
            at_point = Hats(*(hat[row] for hat in hats))
            found = self._minimise(at_point, lam[row], noise, self._warm_starts.get(replica))
            if np.isfinite(found.weights).all():
                self._warm_starts[replica] = found
            yield noise, found.weights

    def _minimise(
        self, hats: Hats, lam: float, noise: Floats, start: _AdmmState | None
    ) -> _AdmmState:
        """ADMM on every draw at once. The weights are NaN if it does not converge."""
        space = self._space
        pull = space.to_features(hats.m * space.cross + np.sqrt(hats.q * space.variances) * noise)
        curvature = hats.V * space.variances
        typical = float(lam + np.exp(np.log(np.abs(curvature[space.variances > 0])).mean()))
        weights, dual, relative_coupling = start or _AdmmState(0 * pull, 0 * pull, 1.0)
        solvable = np.isfinite(pull).all() and typical > 0
        for step in range(_MOST_STEPS if solvable else 0):
            coupling = relative_coupling * typical
            target = (pull - dual + coupling * weights) / (lam + coupling)
            held_back = space.to_axes(target) * (curvature / (curvature + lam + coupling))
            smooth = target - space.to_features(held_back)
            mixed = weights + _RELAXATION * (smooth - weights) + dual / coupling
            previous = weights
            weights = self._penalty.shrink(mixed, 1 / coupling)
            dual = coupling * (mixed - weights)
            if step % 5 < 4:
                continue
            primal_residual = np.linalg.norm(smooth - weights)
            dual_residual = relative_coupling * np.linalg.norm(weights - previous)
            allowed = _TOLERANCE * np.linalg.norm(weights) + 1e-12 * np.linalg.norm(target)
            if max(primal_residual, dual_residual) <= allowed:
                return _AdmmState(weights, dual, relative_coupling)
            if step % 20 == 19:  # Balanced, the two residuals fall fastest.
                imbalance = np.sqrt(primal_residual / (dual_residual + TINY))
                relative_coupling *= float(np.clip(imbalance, 0.3, 3))
        return _AdmmState(np.nan * pull, dual, 1.0)
