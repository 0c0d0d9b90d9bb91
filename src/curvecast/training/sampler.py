"""Weights drawn with the density ∝ exp(−β·objective), by Hamiltonian Monte Carlo."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from curvecast.arrays import Floats
from curvecast.learners.learner import Learner
from curvecast.learners.losses import Loss
from curvecast.training.fits import Fit

_CHAINS = 8
_WARM_UPS = 4
_WARM_UP_MOVES = 15
_FIRST_MOVES = 60
_DOUBLINGS = 4
_ACCEPTANCE = 0.75
_PATH_LENGTH = np.pi / 2
"""After a quarter of a period, a Gaussian's draw has forgotten its start."""
_MOST_LEAPS = 200
_MOST_DISAGREEMENT = 0.06
"""The variance of the scores' means between chains, over the variance within one."""


class Posterior(NamedTuple):
    draws: list[Fit]
    mean: Fit


class _Term(NamedTuple):
    """A run of the design's rows, which share a loss."""

    loss: Loss
    labels: Floats


class _Run(NamedTuple):
    """Means over the moves of each chain. The first is (chains, weights), the rest (chains, n)."""

    weights: Floats
    score: Floats
    squared_score: Floats
    slope: Floats
    slope_by_score: Floats


def sample_gibbs(
    learner: Learner,
    X: Floats,
    y: Floats,
    lam: float,
    beta: float,
    mode: Fit,
    rng: np.random.Generator,
) -> Posterior | None:
    """One draw from each of several chains, and the mean of all. None if they did not mix."""
    design = X
    terms = [_Term(learner.loss, y)]
    penalties = np.full(X.shape[1], lam)
    start = mode.weights
    if learner.penalty:  # Each weight is the score of one more row, whose loss is the penalty.
        design = np.vstack([X, np.eye(X.shape[1])])
        terms.append(_Term(learner.penalty.as_loss(), np.zeros(X.shape[1])))
    if learner.intercept:
        design = np.column_stack([design, np.arange(len(design)) < len(X)])
        penalties = np.append(penalties, 0.0)
        start = np.append(start, mode.offset)
    chains = _Chains(terms, design, penalties, beta, start, rng)
    mean = chains.mixed_mean()
    if mean is None:
        return None
    fits = [Fit(row[: X.shape[1]], row[X.shape[1] :].sum()) for row in (mean, *chains.weights)]
    return Posterior(fits[1:], fits[0])


@dataclass
class _Chains:
    """Rows are chains. They move in coordinates that make the measure nearly a standard normal."""

    terms: list[_Term]
    design: Floats
    penalties: Floats
    beta: float
    mode: Floats
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.weights = np.tile(self.mode, (_CHAINS, 1))
        self._mode_scores = self.design @ self.mode
        self._leap = 0.4
        self._whiten(np.ones(len(self.design)))

    def mixed_mean(self) -> Floats | None:
        if all(term.loss.quadratic for term in self.terms):  # The measure is the Gaussian itself.
            self.weights += self.rng.standard_normal(self.weights.shape) @ self._root.T
            return self.mode
        for _ in range(_WARM_UPS):
            _, score, squared_score, slope, slope_by_score = (
                part.mean(axis=0) for part in self._run(_WARM_UP_MOVES, adapting=True)
            )
            # The regression of the loss's slope on the score is its curvature, even at a corner.
            variance = squared_score - score**2
            if variance.min() > 0:
                self._whiten(np.maximum(slope_by_score - slope * score, 0) / variance)
        self._run(_WARM_UP_MOVES, adapting=True)
        for doubling in range(_DOUBLINGS + 1):
            run = self._run(_FIRST_MOVES * 2**doubling, adapting=False)
            within = np.mean(run.squared_score - run.score**2)
            if run.score.var(axis=0, ddof=1).mean() < _MOST_DISAGREEMENT * within:
                return run.weights.mean(axis=0)
        return None

    def _whiten(self, curvatures: Floats) -> None:
        hessian = (self.design.T * (curvatures + 1e-6)) @ self.design + np.diag(self.penalties)
        self._root = solve_triangular(cholesky(self.beta * hessian), np.eye(len(hessian)))

    def _run(self, moves: int, *, adapting: bool) -> _Run:
        sums: list[Floats | float] = [0.0] * len(_Run._fields)
        for _ in range(moves):
            acceptance = self._move()
            if adapting:
                self._leap = min(self._leap * np.exp(acceptance - _ACCEPTANCE), 1.0)
            scores = self.weights @ self.design.T
            slope = self._slope(scores)
            shift = scores - self._mode_scores
            terms = self.weights, shift, shift**2, slope, slope * shift
            sums = [total + term for total, term in zip(sums, terms, strict=True)]
        return _Run(*(np.asarray(total) / moves for total in sums))

    def _move(self) -> float:
        """One leapfrog path for each chain, and Metropolis's test. It gives the share that pass."""
        leap = self._leap * self.rng.uniform(0.8, 1.2)
        leaps = min(int(np.ceil(_PATH_LENGTH / self._leap)), _MOST_LEAPS)
        momentum = self.rng.standard_normal(self.weights.shape)
        before = self._energy(self.weights, momentum)
        weights = self.weights
        with np.errstate(all="ignore"):  # A path that runs away is rejected.
            momentum = momentum - leap / 2 * self._gradient(weights)
            for remaining in range(leaps, 0, -1):
                weights = weights + leap * momentum @ self._root.T
                momentum -= (leap if remaining > 1 else leap / 2) * self._gradient(weights)
            chance = np.nan_to_num(np.exp(np.minimum(before - self._energy(weights, momentum), 0)))
        accepted = self.rng.random(_CHAINS) < chance
        self.weights = np.where(accepted[:, None], weights, self.weights)
        return float(chance.mean())

    def _energy(self, weights: Floats, momentum: Floats) -> Floats:
        by_term = self._by_term(weights @ self.design.T)
        losses = sum(loss.value(y, scores).sum(axis=1) for (loss, y), scores in by_term)
        objective = losses + weights**2 @ self.penalties / 2
        return self.beta * objective + np.vecdot(momentum, momentum) / 2

    def _gradient(self, weights: Floats) -> Floats:
        slopes = self._slope(weights @ self.design.T)
        return self.beta * (slopes @ self.design + self.penalties * weights) @ self._root

    def _slope(self, scores: Floats) -> Floats:
        """The force with next to no give. Metropolis's test makes up for any error in it."""
        give = np.full(1, 1e-9)
        by_term = self._by_term(scores)
        return -np.hstack([loss.along(y, part, give)[0].force for (loss, y), part in by_term])

    def _by_term(self, scores: Floats) -> Iterator[tuple[_Term, Floats]]:
        start = 0
        for term in self.terms:
            yield term, scores[:, start : start + len(term.labels)]
            start += len(term.labels)
