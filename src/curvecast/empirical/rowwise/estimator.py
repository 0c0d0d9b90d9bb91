"""The row-wise forecast at a size inside the pilot."""

from contextlib import suppress
from functools import cache, partial

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.empirical.pilot import Pilot
from curvecast.empirical.rowwise import scoring
from curvecast.empirical.rowwise.budget import Budget, memory_needed
from curvecast.empirical.rowwise.coupling import ExactCoupling, SketchedCoupling
from curvecast.empirical.rowwise.equations import (
    Couple,
    Law,
    Solution,
    extended,
    solve_convex,
    solve_ridge,
)
from curvecast.empirical.rowwise.fragile import fragile_rows, presences
from curvecast.empirical.rowwise.rows import Rows
from curvecast.numerics.anderson import NotConvergedError
from curvecast.resources import require_memory
from curvecast.results.estimate import Estimate

_TOLERANCE, _QUICK_TOLERANCE = 4e-3, 1.5e-2


class Rowwise:
    """It keeps the last law that it found, as the start for the next size or penalty."""

    def __init__(self, pilot: Pilot) -> None:
        require_memory(
            memory_needed(pilot),
            f"The row-wise method on {len(pilot):,} × {pilot.rank:,}",
            'Use a random sample of the rows or, for ridge regression, method="spectral".',
        )
        self._pilot, self._problem, self._seed = pilot, pilot.problem, pilot.problem.seed
        data, intercept = self._problem.data, self._problem.learner.intercept
        self._rows = cache(
            partial(Rows.of, pilot.principal, intercept=intercept, device=self._problem.device)
        )
        self.budget = Budget(pilot)
        self._order = np.random.default_rng(self._seed).permutation(len(pilot))
        # An intercept absorbs any offset of real labels, which would cost float32 its digits.
        shifts = intercept and self._problem.learner.loss.takes_real_labels
        targets = data.task.plain_scores(data.targets)
        self._offset = shifts * np.median(targets, axis=0)
        self._targets = targets - self._offset

        spread = float(np.sqrt(np.mean(self._targets**2)))
        zeros = np.zeros(len(pilot))
        self._cold = Law(zeros, zeros + spread**2 / 4, zeros + 1)
        self._last = Law(*(part.copy() for part in self._cold))
        self.curvature = 1.0
        if not self._problem.learner.loss.quadratic:
            law = self._cold._replace(V=zeros + spread / 2)
            stiffness = float(self._problem.learner.loss.average(self._targets, *law)[2].mean())
            self.curvature = stiffness / (1 - stiffness * spread / 2)

    def estimate(self, n: float, lam: float, *, quick: bool = False) -> Estimate:
        """`quick` gives only a test error, good enough to compare penalties."""
        if lam == 0 and not self._problem.data.task.classes and self._interpolates_noise(n):
            return Estimate(lam, np.inf, 0.0, np.zeros(1))
        # Near a peak, or under a tiny penalty, the first attempt may lack the digits.
        for dtype, care in ((self.budget.dtype, 1), (np.float64, 30)):
            with suppress(NotConvergedError), np.errstate(all="ignore"):
                found = self._estimate(self._rows(dtype=dtype), n, lam, quick, care)
                return found._replace(lam=lam)
        return Estimate.failed(lam)

    def _interpolates_noise(self, n: float) -> bool:
        return bool(np.isinf(self._pilot.ridge.errors(np.array([n]), np.zeros(1))[0][0]))

    def _estimate(self, everyone: Rows, n: float, lam: float, quick: bool, care: int) -> Estimate:
        pool = np.sort(self._order[: self.budget.pool_size(n)])
        rows = everyone.subset(pool) if len(pool) < len(everyone) else everyone
        lam = max(lam, 1e-9 * self.curvature * self._pilot.principal.energies.min())
        chance = np.full(len(pool), min(n / (len(pool) - 1), 1))
        penalty, V = self._even_response(rows, n, lam)
        fragile = fragile_rows(rows, penalty, V * self.curvature) if chance[0] < 1 else pool[:0]
        least, most = self.budget.draws(len(pool), len(fragile), quick)
        patterns = presences(len(fragile), most, chance[0], self._seed)
        couple = partial(SketchedCoupling if self.budget.sketches(n) else ExactCoupling, rows)
        quadratic = self._problem.learner.loss.quadratic
        rough = quick or least > 4 or (self.budget.is_large(len(pool)) and not quadratic)
        tolerance = (_QUICK_TOLERANCE if rough else _TOLERANCE) / care

        start = Law(*(part[pool] for part in self._last))
        start = start._replace(V=V if quadratic else V * start.V)
        rng, outcomes, harmless = np.random.default_rng(self._seed), [], True
        score = partial(scoring.scored, self._problem, self._offset, least, quick, rng)
        for pattern in patterns:
            chance[fragile] = pattern
            solution = self._solve(couple, rows, pool, chance, lam, start, tolerance)
            start, tested = solution.law, pool
            if rows is everyone or quick:
                outcomes.append(score(solution, pool, chance))
            else:
                tested, chances = np.arange(len(everyone)), np.zeros(len(everyone))
                chances[pool], sketch = chance, self.budget.is_large(len(everyone))
                # A sketch knows the training error only in the pool.
                inner = score(solution, pool, chance) if sketch else None
                solution = extended(solution, everyone, pool, lam, sketch=sketch)
                whole = score(solution, tested, chances)
                outcomes.append(whole.with_training_of(inner) if inner else whole)
            harmless = harmless and self._harmless(start, pool, fragile)
            doubt = _doubt([each.test_error for each in outcomes])
            if self._settled(len(outcomes), least, doubt, harmless):
                break
        if not quadratic:
            self._last.mean[tested], self._last.variance[tested], _ = solution.law
            self._last.V[pool] = start.V / V
        means = (np.mean(part, axis=0) for part in zip(*outcomes, strict=True))
        return Estimate(lam, *means).widened(doubt)

    def _even_response(self, rows: Rows, n: float, lam: float) -> tuple[float, Floats]:
        """The matching ridge penalty on all rows, and V, if every row had one curvature."""
        ridge_lam = np.array([lam / self.curvature])
        penalty = float(self._pilot.ridge.matching_penalty(np.array([n]), ridge_lam)[0])
        shrink = (1 / (1 + penalty * rows.stiffness)).astype(rows.basis.dtype)
        leverage = np.einsum("ik,ik,k->i", rows.basis, rows.basis, shrink).astype(float)
        return penalty, (leverage + 1e-30) / np.maximum(1 - leverage, 1e-6) * penalty / lam

    def _harmless(self, law: Law, pool: Indices, fragile: Indices) -> bool:
        """The fragile rows hold little more than their share of the error."""
        if self._problem.metric.is_rate or not len(fragile):
            return True
        costs = ((self._targets[pool] - law.mean) ** 2).reshape(len(pool), -1).mean(axis=1)
        costs += law.variance
        return bool(np.sum(costs[fragile] - costs.mean()) < 0.02 * costs.sum())

    def _settled(self, draws: int, affordable: int, doubt: float, harmless: bool) -> bool:
        if draws & (draws - 1):  # Sobol points are even only in powers of two.
            return False
        if draws >= affordable:
            return harmless or (draws >= 4 and doubt < 0.02)
        # Real labels need more draws, since a rare one can hold much of the error.
        return draws >= (8 if self._problem.data.task.classes else 32) and doubt < 0.007

    def _solve(
        self,
        couple: Couple,
        rows: Rows,
        pool: Indices,
        chance: Floats,
        lam: float,
        start: Law,
        tolerance: float,
    ) -> Solution:
        loss, targets = self._problem.learner.loss, self._targets[pool]
        if loss.quadratic:
            return solve_ridge(couple, targets, chance, lam, start, tolerance)
        solve = partial(solve_convex, loss, couple, targets, chance)
        with suppress(NotConvergedError):
            return solve(lam, start, tolerance)
        # The rescue: walk down from a penalty at which the fit is stiff.
        top = max(self.curvature * float(self._pilot.principal.energies.mean()), 10 * lam)
        steps = int(np.log10(top / lam) * 1.5) + 2
        law = Law(*(part[pool] for part in self._cold))
        previous: Floats = np.ones(len(pool))
        for penalty in np.geomspace(top, lam, steps):
            V = self._even_response(rows, float(chance.mean()) * (len(pool) - 1), penalty)[1]
            solution = solve(penalty, law._replace(V=law.V * V / previous), tolerance)
            law, previous = solution.law, V
        return solution


def _doubt(errors: list[float]) -> float:
    """The relative standard error of the draws' mean."""
    scale = abs(np.mean(errors)) * np.sqrt(len(errors) - 1)
    return float(np.std(errors) / scale) if scale > 0 else 0.0
