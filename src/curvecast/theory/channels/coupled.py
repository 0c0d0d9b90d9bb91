"""A loss that couples samples (Theorem 2), by Monte Carlo over whole training sets of scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from curvecast.arrays import TINY, Floats, Indices
from curvecast.theory.channels.base import Averages, Channel
from curvecast.theory.channels.nodes import SampleNodes, ScoreNodes
from curvecast.theory.state import State

_SAMPLES_A_REPLICA = 8000
_MOST_SETS = 32
_SETS_KEPT = 64


class _Draws(NamedTuple):
    """Each is (training sets, n)."""

    field: Floats
    """With the variance 1, as has `noise`."""
    noise: Floats
    """The part of the score that the field does not explain."""
    label: Floats


@dataclass(frozen=True)
class Coupled(Channel):
    """The draws are frozen, so the equations that they give have a root like any other."""

    _kept: dict[tuple[int, int], _Draws] = field(default_factory=dict)

    def sample(self, state: State, pieces: int) -> SampleNodes:
        raise NotImplementedError("One sample's law depends on how many others there are.")

    def averages_at(self, state: State, n: Floats, index: Indices, pieces: int) -> Averages:
        """The derivatives come from Stein's lemma."""
        rho = self.scenario.field_variance or TINY
        rows = []
        for point, draws, score, fitted in self._trained(state, n, index):
            force = (fitted - score) / point.V
            stiffness = -np.mean(force * draws.noise) / _spread(point, rho)
            by_field = np.mean(force * draws.field) / np.sqrt(rho) + stiffness * point.m / rho
            rows.append((stiffness, np.mean(force**2), by_field, np.mean(force)))
        return Averages(*np.transpose(rows))

    def training_columns(self, state: State, n: Floats, index: Indices) -> dict[str, Floats]:
        rows = []
        for _, draws, _, fitted in self._trained(state, n, index):
            losses = [self.loss.value(*each) for each in zip(draws.label, fitted, strict=True)]
            rows.append((self.scenario.error(draws.label.ravel(), fitted.ravel()), np.mean(losses)))
        return dict(zip(("train_error", "train_loss"), np.transpose(rows), strict=True))

    def fitted_scores(self, state: State, n: float) -> ScoreNodes:
        """The training samples of every replica's sets, at the one point of `state`."""
        index = np.arange(self.scenario.replicas)
        sets = self._trained(state.at(0 * index), np.full(len(index), n), index)
        pairs = np.hstack([(draws.label.ravel(), fitted.ravel()) for _, draws, _, fitted in sets])
        label, score = pairs[:, None]
        return ScoreNodes(label, score, np.full(score.shape, 1 / score.size))

    def _trained(
        self, state: State, n: Floats, index: Indices
    ) -> Iterator[tuple[State, _Draws, Floats, Floats]]:
        """For each point: its state, its replica's draws, and their held-out and fitted scores."""
        rho = self.scenario.field_variance or TINY
        for row, replica in enumerate(index % self.scenario.replicas):
            point = State(*(part[row] for part in state))
            draws = self._draws(int(n[row]), int(replica))
            explained = point.m / np.sqrt(rho) * draws.field
            score = point.offset + explained + _spread(point, rho) * draws.noise
            fitted = np.full(score.shape, np.nan)
            if np.isfinite(score).all() and 0 < point.V < np.inf:
                for k, label in enumerate(draws.label):
                    fitted[k] = self.loss.respond(label, score[k], point.V).fitted
            yield point, draws, score, fitted

    def _draws(self, n: int, replica: int) -> _Draws:
        """Each set comes with its noise reversed, which cancels most of the error of Stein's."""
        if (n, replica) not in self._kept:
            if len(self._kept) * n > _SETS_KEPT * _SAMPLES_A_REPLICA:
                self._kept.clear()
            scenario = self.scenario
            rng = np.random.default_rng([scenario.seed, n, replica])
            shape = (2, int(np.clip(_SAMPLES_A_REPLICA / 2 / n, 1, _MOST_SETS)), n)
            normals = ndtri((rng.random(shape).argsort(axis=2) + rng.random(shape)) / n)
            unit_field, noise = normals / np.sqrt(np.mean(normals**2, (1, 2), keepdims=True))
            noisy_field = np.sqrt(scenario.field_variance) * unit_field - scenario.threshold
            label = scenario.teacher.draw(noisy_field.ravel(), rng).reshape(noise.shape)
            twice = np.tile(unit_field, (2, 1)), np.vstack([noise, -noise]), np.tile(label, (2, 1))
            self._kept[n, replica] = _Draws(*twice)
        return self._kept[n, replica]


def _spread(point: State, rho: float) -> Floats:
    """Of the score, given the field."""
    return np.sqrt(point.q * point.conditional_variance / rho)
