"""From the laws of the rows' scores to a metric. Draws have the shape (draws, rows, outputs)."""

from dataclasses import dataclass

import numpy as np

from curvecast.arrays import TINY, Floats, Mask
from curvecast.inside.deviations import by_jackknife, by_row
from curvecast.inside.estimate import Estimate, HeldOut
from curvecast.inside.rowwise.coupling import total
from curvecast.inside.rowwise.solver import Cavity, Solution
from curvecast.metrics.metric import Metric
from curvecast.problem import Problem

_MOST_DRAWS = 48
_DRAWN_VALUES = 1_000_000
_AMPLE_SCORES = 24_000
"""Over all the draws, or pairs of them. More rows in each make it steadier."""
_LEAST_DRAWS = 12
_TRAINING_STRIDE = 5
"""The training error needs only one draw of so many."""
_JACKKNIFED_DRAWS = 3
_CHAIN_LENGTH = 3


@dataclass(frozen=True)
class Scorer:
    problem: Problem
    lam: float
    offset: Floats
    unit: float
    """The solver saw the targets less `offset`, and in this unit."""
    rng: np.random.Generator
    repeats: int
    """How many results will be averaged. Each then needs fewer draws."""
    quick: bool
    """Whether only the test error is wanted, and only roughly."""

    def __call__(self, solution: Solution, cavity: Cavity, chances: Floats) -> Estimate:
        """`cavity` is the solution's, collected."""
        metric = self.problem.metric
        loss = self.problem.learner.loss
        numbers = solution.coupling.rows.numbers
        targets = self.problem.data.all_targets[numbers]
        V = total(cavity.V) * self.problem.weight[numbers]
        mean = self.unit * cavity.mean + self.offset
        variance = self.unit**2 * total(cavity.variance)
        own = slice(len(self.problem.data))
        tested = own if self.problem.data.test is None else slice(own.stop, None)
        if metric.normal_costs:
            costs = metric.normal_costs(targets[tested], mean[tested], variance[tested])
            test_error = float(costs.mean())
            if self.quick:
                return Estimate.quick(self.lam, test_error)
            if loss.quadratic:
                kept = 1 / (1 + V)
                fitted = targets - (targets - mean) * kept[:, None]
                train_error = metric.normal_costs(targets, fitted, variance * kept**2)[own].mean()
                return Estimate(self.lam, test_error, float(train_error), by_row(costs))
            deviations = by_row(costs)
            draws = self._draws(solution, cavity, targets, chances, share=0.1)
        else:
            draws = self._draws(solution, cavity, targets, chances, share=0.5 if self.quick else 1)
            held_out = draws[:, tested]
            if metric.ranks_rows and self.problem.learner.intercept:
                held_out = held_out + _pull_on_intercept(solution, cavity)[tested]
            if self.quick:
                return quick_estimate(self.lam, metric, targets[tested], held_out)
            test_error, deviations = with_deviations(self.problem, targets[tested], held_out)
            draws = draws[::_TRAINING_STRIDE]
        fitted = loss.respond(targets[own], draws[:, own], V[own, None]).fitted
        return Estimate(
            self.lam, test_error, _mean_metric(metric, targets[own], fitted), deviations
        )

    def _draws(
        self, solution: Solution, cavity: Cavity, targets: Floats, chances: Floats, share: float
    ) -> Floats:
        """The held-out scores under a few training sets. `share` scales their number."""
        mean = self.unit * cavity.mean + self.offset
        if not cavity.variance.any():
            return mean[None]
        ample = np.clip(_AMPLE_SCORES / len(mean), _LEAST_DRAWS, _MOST_DRAWS)
        count = int(share / self.repeats * min(ample, _DRAWN_VALUES / mean.size))
        if self.problem.task.outputs > 1:
            residual = (targets - mean) / self.unit
            noise = self._output_noise(solution, cavity, residual, chances, max(count, 2))
            return mean + self.unit * noise.swapaxes(0, 1)
        noise = self.unit * self._score_noise(solution, cavity, max(count, 1)).T[:, :, None]
        return mean + np.concatenate([noise, -noise])

    def _score_noise(self, solution: Solution, cavity: Cavity, count: int) -> Floats:
        """(rows, draws), for one output."""
        rows = solution.coupling.rows
        normal = self.rng.standard_normal((len(rows), count))
        if self.problem.metric.separable:
            normal /= np.sqrt(np.mean(normal**2, axis=1, keepdims=True)) if count > 8 else 1
            return normal * np.sqrt(total(cavity.variance))[:, None]
        # Rows move together along the head's few directions, which matters to a ranking.
        jitter = solution.coupling.head_jitter(solution.sites.jitter, solution.cavity.variance)
        forces = normal * np.sqrt(rows.fetch(jitter))[:, None]
        noise = rows.fetch(solution.coupling.head_moves(rows.place(forces)))
        tail_spread = np.sqrt(cavity.variance[:, 1:].sum(axis=1, keepdims=True))
        return noise + tail_spread * self.rng.standard_normal(noise.shape)

    def _output_noise(
        self, solution: Solution, cavity: Cavity, residual: Floats, chances: Floats, count: int
    ) -> Floats:
        """(rows, draws, outputs). A row that is drawn pulls along its own residual, so classes
        are as uneven as in a real training set.
        """
        rows = solution.coupling.rows
        variance = total(cavity.variance)
        power = (residual**2).mean(axis=1) + variance
        gain = rows.fetch(solution.sites.jitter) / np.maximum(power * chances * (1 - chances), TINY)
        noise: Floats = np.zeros((len(rows), count, residual.shape[1]), rows.dtype)
        for _ in range(_CHAIN_LENGTH):
            drawn = self.rng.random((len(rows), count)) < chances[:, None]
            pull = (np.sqrt(gain)[:, None] * (drawn - chances[:, None])).astype(rows.dtype)
            forces = pull[:, :, None] * (residual[:, None].astype(rows.dtype) - noise)
            moves = solution.coupling.moves(rows.place(forces.reshape(len(rows), -1)))
            noise = rows.fetch(moves, rows.dtype).reshape(noise.shape)
            # Matching the known variances spares the chain a long burn-in.
            drawn_variance = np.einsum("ijk,ijk->i", noise, noise).astype(float) / noise[0].size
            noise *= np.sqrt(variance / (drawn_variance + TINY)).clip(max=1e30)[:, None, None]
        return noise


def quick_estimate(lam: float, metric: Metric, targets: Floats, draws: Floats) -> Estimate:
    scores = HeldOut.pooled([HeldOut(targets, draw) for draw in draws])
    return Estimate.quick(lam, _mean_metric(metric, targets, draws), scores)


def with_deviations(problem: Problem, targets: Floats, draws: Floats) -> tuple[float, Floats]:
    """The metric's mean over the draws, and the deviations of an `Estimate`."""
    metric = problem.metric
    if metric.separable:
        weight = np.ones(len(targets))
        costs = np.mean([metric.costs(targets, draw, weight) for draw in draws], axis=0)
        return float(costs.mean()), by_row(costs)
    # A few draws are scored as one set, since most of a metric's time is its overhead.
    few = draws[:: max(len(draws) // _JACKKNIFED_DRAWS, 1)]
    stacked = np.tile(targets, (len(few), 1)), np.concatenate(few)

    def error_on(kept: Mask) -> float:
        rows = np.flatnonzero(np.tile(kept, len(few)))
        return float(metric(*(each[rows] for each in stacked)))

    deviations = by_jackknife(problem.strata(targets), error_on)
    return _mean_metric(metric, targets, draws), deviations


def _mean_metric(metric: Metric, targets: Floats, draws: Floats) -> float:
    return float(np.mean([metric(targets, draw) for draw in draws]))


def _pull_on_intercept(solution: Solution, cavity: Cavity) -> Floats:
    """(rows, outputs). Holding a row out moves the intercept away from its class by this much.

    New rows all meet one intercept, so that move must not count where rows are ranked.
    """
    rows = solution.coupling.rows
    curvature = rows.fetch(solution.sites.curvature)
    pull = rows.fetch(solution.sites.force) - curvature[:, None] * cavity.mean
    return pull / ((1 + curvature * total(cavity.V)) * (curvature.sum() + TINY))[:, None]
