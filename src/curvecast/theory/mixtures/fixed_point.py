"""Softmax's fixed point along a curve, for one set of draws."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.errors import NotConvergedError
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.theory.levels import Levels
from curvecast.theory.mixtures.scoring import error_of_draws, normal_error
from curvecast.theory.mixtures.softmax import Softmax, logits_of_scores
from curvecast.theory.mixtures.weights import MixtureState, state_of
from curvecast.theory.square_loss import square_loss_state

_FIRST_DRAWS = 2048
_LEAST_DRAWS_A_CLASS = 256
_MOST_DRAWS = 200_000
_ENOUGH_EFFECTIVE_DRAWS = 150
_TOO_FEW_EFFECTIVE_DRAWS = 30
_TOLERANCE = 1e-3
_MOST_STEPS = 80
_MEMORY = 6
_ROUND_OFF = 1e-9
_LONGEST_STEP = 1.5
_PENALTY_STRIDE = 3.0
_NEAR = 0.75
"""A root further away than this, in e-folds of n and lam, says little about the next."""
_FAILURES = (NotConvergedError, np.linalg.LinAlgError)


class _Root(NamedTuple):
    place: Floats
    """log n and log lam."""
    unknowns: Floats
    fitted: Floats


class SoftmaxPath:
    """Each point starts from those before, so sizes should come in order."""

    def __init__(self, scenario: MixtureScenario, levels: Levels, rng: np.random.Generator) -> None:
        self._scenario = scenario
        self._levels = levels
        self._rng = rng
        self._classes = len(scenario.mixture.weights)
        draws = max(2 ** int(np.ceil(np.log2(_FIRST_DRAWS / self._classes))), _LEAST_DRAWS_A_CLASS)
        self._channel = Softmax(scenario, draws, rng)
        self._trail: list[_Root] = []
        self._secants: deque[tuple[Floats, Floats]] = deque(maxlen=2 * _MEMORY)

    def columns(self, n: float, lam: float) -> dict[str, float] | None:
        """None if it did not converge."""
        state = self._solved(n, lam)
        # When few rows bear any force, few of the draws stand for them.
        while state and self._channel.effective_draws < _ENOUGH_EFFECTIVE_DRAWS:
            if 4 * self._channel.draws * self._classes > _MOST_DRAWS:
                break
            self._channel = Softmax(self._scenario, 4 * self._channel.draws, self._rng)
            self._trail = [self._trail[-1]._replace(fitted=self._channel.fitted)]
            state = self._solved(n, lam)
        if state is None or self._channel.effective_draws < _TOO_FEW_EFFECTIVE_DRAWS:
            return None
        outputs = np.ones((1, 1)) if self._classes == 2 else logits_of_scores(self._classes)
        fitted = (outputs @ self._channel.fitted).T.reshape(self._classes, self._channel.draws, -1)
        train_loss = self._channel.train_loss
        test_scores = state.M @ outputs.T, outputs @ state.Q @ outputs.T
        return {
            "test_error": normal_error(self._scenario, *test_scores),
            "train_error": error_of_draws(self._scenario, fitted),
            "train_loss": train_loss,
            "free_energy": n * train_loss + lam * state.squared_norm / 2,
        }

    def _solved(self, n: float, lam: float) -> MixtureState | None:
        place = np.log([n, lam])
        found = None
        with suppress(*_FAILURES):
            start = self._foreseen(place) if self._trail else self._guess(n, lam)
            found = self._fixed_point(start, n, lam)
        if found is None:
            self._trail.clear()
            with suppress(*_FAILURES):
                found = self._from_strong_penalty(n, lam)
        if found is None:
            return None
        state, unknowns = found
        self._trail = [*self._trail[-1:], _Root(place, unknowns, self._channel.fitted)]
        return state

    def _foreseen(self, place: Floats) -> Floats:
        """On the line through the last two roots. It starts the channel's prox there too."""
        before, last = self._trail[0], self._trail[-1]
        stride = last.place - before.place
        ahead = place - last.place
        share = float(np.clip(ahead @ stride / (stride @ stride + TINY), 0, 1))
        if np.linalg.norm(ahead) > _NEAR:
            share = 0.0
            self._secants.clear()
        self._channel.fitted = last.fitted + share * (last.fitted - before.fitted)
        return last.unknowns + share * (last.unknowns - before.unknowns)

    def _guess(self, n: float, lam: float) -> Floats:
        """Untrained scores, and V of a square loss that is as stiff as softmax is there."""
        identity = np.eye(self._classes - 1)
        relative_lam = np.full(1, lam * self._classes / self._levels.unit)
        V = self._classes * square_loss_state(self._levels, 0.0, 1.0, np.full(1, n), relative_lam).V
        untrained = MixtureState(
            V * identity, 0 * identity, np.zeros((self._classes, len(identity)))
        )
        return _packed(self._pass(untrained, n, lam))

    def _from_strong_penalty(self, n: float, lam: float) -> tuple[MixtureState, Floats]:
        strong = max(lam, self._levels.unit * (n + self._levels.trace))
        unknowns = self._guess(n, strong)
        stages = int(np.log(strong / lam) / np.log(_PENALTY_STRIDE)) + 2
        for penalty in np.geomspace(strong, lam, stages):
            self._secants.clear()
            state, unknowns = self._fixed_point(unknowns, n, penalty)
        return state, unknowns

    def _pass(self, state: MixtureState, n: float, lam: float) -> MixtureState:
        return state_of(self._scenario, self._channel.hats(state, n), state.M, lam)

    def _fixed_point(self, unknowns: Floats, n: float, lam: float) -> tuple[MixtureState, Floats]:
        """The last pass and the root, by Anderson's mixing.

        It stops on its step, since the residual hides a slow direction.
        """
        tried: list[Floats] = []
        residuals: list[Floats] = []
        for _ in range(_MOST_STEPS):
            state = self._pass(_unpacked(unknowns, self._classes), n, lam)
            residual = _packed(state) - unknowns
            if not np.isfinite(residual).all():
                break
            if residuals and np.linalg.norm(residual) > 2 * np.linalg.norm(residuals[-1]):
                tried.clear()
                residuals.clear()
                self._secants.clear()
            tried = [*tried[-_MEMORY:], unknowns]
            residuals = [*residuals[-_MEMORY:], residual]
            moves = np.diff(tried, axis=0)
            changes = np.diff(residuals, axis=0)
            mixture = np.linalg.lstsq(changes.T, residual, rcond=1e-8)[0]
            step = self._broyden_step(residual - mixture @ changes) - mixture @ moves
            length = max(np.abs(step).max(), np.abs(residual).max())
            if length < _TOLERANCE and len(tried) > 1:
                telling = np.abs(changes).max(axis=1) > _ROUND_OFF
                self._secants.extend(zip(moves[telling], changes[telling], strict=True))
                return state, unknowns + step
            unknowns = unknowns + step / max(1, np.abs(step).max() / _LONGEST_STEP)
        raise NotConvergedError("The mixture's equations did not converge.")

    def _broyden_step(self, residual: Floats) -> Floats:
        """By the secants of earlier points, which know the slow direction. The newest lead."""
        step = np.zeros_like(residual)
        for move, change in reversed(self._secants):
            share = change @ residual / (change @ change)
            step -= share * move
            residual = residual - share * change
        return step + residual


def _packed(state: MixtureState) -> Floats:
    """Logarithms keep the matrices positive definite, and make the tolerance relative."""
    logs = (_of_matrix(np.log, matrix) for matrix in (state.V, state.Q))
    return np.vstack([*logs, state.M / _score_unit(state.Q)]).ravel()


def _unpacked(unknowns: Floats, classes: int) -> MixtureState:
    width = classes - 1
    log_V, log_Q, M = np.split(unknowns.reshape(-1, width), [width, 2 * width])
    Q = _of_matrix(np.exp, log_Q)
    return MixtureState(_of_matrix(np.exp, log_V), Q, M * _score_unit(Q))


def _score_unit(Q: Floats) -> float:
    return float(np.sqrt(1 + np.trace(Q)))


def _of_matrix(function: Callable[[Floats], Floats], matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * function(values)) @ vectors.T
