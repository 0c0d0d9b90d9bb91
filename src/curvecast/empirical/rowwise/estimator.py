"""The row-wise forecast at a size inside the pilot."""

from contextlib import suppress
from functools import cache, partial

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.empirical.estimate import Estimate
from curvecast.empirical.pilot import Pilot
from curvecast.empirical.rowwise import scoring
from curvecast.empirical.rowwise.coupling import Rows
from curvecast.empirical.rowwise.equations import Law, Solution, extended, solve_convex, solve_ridge
from curvecast.empirical.rowwise.fragile import fragile_rows, presences
from curvecast.numerics.anderson import NotConvergedError
from curvecast.resources import require_memory

_TOLERANCE, _QUICK_TOLERANCE = 4e-3, 1.5e-2
# Work is counted as rows × (rank² + the cost of a row's own arithmetic).
_ROW_WORK, _POOL_WORK, _DRAWS_WORK, _FLOAT32_WORK = 10_000, 1e9, 3e9, 3e7
_MOST_DRAWS = 128


def memory_needed(pilot: Pilot) -> float:
    """In bytes: three single-precision copies of the rows, and the laws of their scores."""
    return len(pilot) * (12.0 * pilot.rank + 200 * pilot.targets.shape[1])


class Rowwise:
    """It keeps the last law that it found, as the start for the next size or penalty."""

    def __init__(self, pilot: Pilot, seed: int) -> None:
        require_memory(
            memory_needed(pilot),
            f"The row-wise method on {len(pilot):,} × {pilot.rank:,}",
            'Use a random sample of the rows or, for ridge regression, method="spectral".',
        )
        self._pilot, self._problem, self._seed = pilot, pilot.problem, seed
        data, intercept = self._problem.data, self._problem.intercept
        self._rows = cache(partial(Rows.of, pilot.principal, intercept=intercept))
        self._dtype = np.float32 if len(pilot) * pilot.rank**2 > _FLOAT32_WORK else np.float64
        self._row_work = pilot.rank**2 + _ROW_WORK * (0.3 if self._problem.loss.quadratic else 1)
        self._order = np.random.default_rng(seed).permutation(len(pilot))
        # An intercept absorbs any offset of real labels, which would cost float32 its digits.
        shifts = intercept and self._problem.loss.takes_real_labels
        self._offset = shifts * np.median(data.targets, axis=0)
        self._targets = data.targets - self._offset

        spread = float(np.sqrt(np.mean(self._targets**2)))
        zeros = np.zeros(len(pilot))
        self._cold = Law(zeros, zeros + spread**2 / 4, zeros + 1)
        self._last = Law(*(part.copy() for part in self._cold))
        self.curvature = 1.0
        if not self._problem.loss.quadratic:
            law = self._cold._replace(V=zeros + spread / 2)
            stiffness = float(self._problem.loss.average(self._targets, *law)[2].mean())
            self.curvature = stiffness / (1 - stiffness * spread / 2)

    def estimate(self, n: float, lam: float, *, quick: bool = False) -> Estimate:
        """`quick` gives only a test error, good enough to compare penalties."""
        if lam == 0 and not self._problem.data.classes and self._interpolates_noise(n):
            return Estimate(lam, np.inf, 0.0, np.zeros(1))
        # Near a peak, or under a tiny penalty, the first attempt may lack the digits.
        for dtype, care in ((self._dtype, 1), (np.float64, 30)):
            with suppress(NotConvergedError), np.errstate(all="ignore"):
                found = self._estimate(self._rows(dtype=dtype), n, lam, quick, care)
                return found._replace(lam=lam)
        return Estimate.failed(lam)

    def _interpolates_noise(self, n: float) -> bool:
        return bool(np.isinf(self._pilot.ridge.errors(np.array([n]), np.zeros(1))[0][0]))

    def _estimate(self, everyone: Rows, n: float, lam: float, quick: bool, care: int) -> Estimate:
        pool = self._pool(n)
        rows = everyone.subset(pool) if len(pool) < len(everyone) else everyone
        lam = max(lam, 1e-9 * self.curvature * self._pilot.principal.energies.min())
        chance = np.full(len(pool), min(n / (len(pool) - 1), 1))
        penalty, V = self._even_response(rows, n, lam)
        fragile = fragile_rows(rows, penalty, V * self.curvature) if chance[0] < 1 else pool[:0]
        patterns: Floats = np.zeros((1, 0))
        if len(fragile):
            draws = self._draw_count(len(pool), len(fragile), quick)
            patterns = presences(len(fragile), draws, chance[0], self._seed)
        tolerance = (_QUICK_TOLERANCE if quick or len(patterns) > 4 else _TOLERANCE) / care

        start = Law(*(part[pool] for part in self._last))
        start = start._replace(V=V if self._problem.loss.quadratic else V * start.V)
        rng, outcomes = np.random.default_rng(self._seed), []
        for pattern in patterns:
            chance[fragile] = pattern
            solution = self._solve(rows, pool, chance, lam, start, tolerance)
            start, tested, chances = solution.law, pool, chance
            if rows is not everyone and not quick:
                solution = extended(everyone, pool, solution.sites, lam)
                tested, chances = np.arange(len(everyone)), np.zeros(len(everyone))
                chances[pool] = chance
            outcomes.append(self._score(solution, tested, chances, len(patterns), quick, rng))
            if not quick and self._settled([outcome[0] for outcome in outcomes]):
                break
        if not self._problem.loss.quadratic:
            for kept, found in zip(self._last, start._replace(V=start.V / V), strict=True):
                kept[pool] = found
        return Estimate(lam, *(np.mean(part, axis=0) for part in zip(*outcomes, strict=True)))

    def _pool(self, n: float) -> Indices:
        """The rows that training sets are drawn from. A small set needs only some of many."""
        size = int(max(8 * n, 3 * self._pilot.rank, _POOL_WORK / self._row_work))
        return np.sort(self._order[:size] if size < 0.7 * len(self._order) else self._order)

    def _even_response(self, rows: Rows, n: float, lam: float) -> tuple[float, Floats]:
        """The matching ridge penalty on all rows, and V, if every row had one curvature."""
        ridge_lam = np.array([lam / self.curvature])
        penalty = float(self._pilot.ridge.matching_penalty(np.array([n]), ridge_lam)[0])
        shrink = (1 / (1 + penalty * rows.stiffness)).astype(rows.basis.dtype)
        leverage = np.einsum("ik,ik,k->i", rows.basis, rows.basis, shrink).astype(float)
        return penalty, (leverage + 1e-30) / np.maximum(1 - leverage, 1e-6) * penalty / lam

    def _draw_count(self, rows: int, fragile: int, quick: bool) -> int:
        # A few rows cannot move an error rate far.
        if self._problem.data.classes and fragile < rows / 100:
            return 1
        most = _MOST_DRAWS / (8 if self._problem.data.classes else 1)
        affordable = min(_DRAWS_WORK / (rows * self._row_work), most) / (8 if quick else 1)
        return 2 ** int(np.log2(max(affordable, 1 if quick else 4)))

    def _settled(self, errors: list[float]) -> bool:
        """Real labels need more draws, since a rare one can hold much of the error."""
        count = len(errors)
        if count < (8 if self._problem.data.classes else 32) or count & (count - 1):
            return False
        return bool(np.std(errors) < 0.007 * np.sqrt(count) * np.mean(errors))

    def _solve(
        self, rows: Rows, pool: Indices, chance: Floats, lam: float, start: Law, tolerance: float
    ) -> Solution:
        loss, targets = self._problem.loss, self._targets[pool]
        if loss.quadratic:
            return solve_ridge(rows, targets, chance, lam, start, tolerance)
        solve = partial(solve_convex, loss, rows, targets, chance)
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

    def _score(
        self,
        solution: Solution,
        rows: Indices,
        chance: Floats,
        repeats: int,
        quick: bool,
        rng: np.random.Generator,
    ) -> tuple[float, float, Floats]:
        metric, loss, law = self._problem.metric, self._problem.loss, solution.law
        labels, targets = self._problem.data.labels[rows], self._problem.data.targets[rows]
        mean, exact = law.mean + self._offset, metric.normal_costs
        if len(self._problem.data.classes) > 2:
            exact = None
        if exact and (quick or loss.quadratic):
            test, deviations = scoring.from_costs(exact(labels, mean, law.variance))
            kept = 1 / (1 + law.V)
            fitted = targets - ((targets - mean).T * kept).T
            return test, float(exact(labels, fitted, law.variance * kept**2).mean()), deviations
        share = (0.2 if exact else 0.5 if quick else 1) / repeats
        draws = scoring.score_draws(solution, self._targets[rows], chance, share, rng)
        draws = draws + self._offset
        if quick:
            return scoring.mean_metric(metric, labels, draws), np.nan, np.zeros(1)
        if exact:
            test, deviations = scoring.from_costs(exact(labels, mean, law.variance))
        else:
            test, deviations = scoring.tested(metric, labels, draws)
        return test, scoring.trained(metric, loss, labels, targets, draws, law.V), deviations
