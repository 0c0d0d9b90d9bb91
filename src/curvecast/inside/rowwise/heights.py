"""The row-wise estimate at one size and penalty, from the shortcuts, the solver and the scoring."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices, Mask
from curvecast.errors import NotConvergedError
from curvecast.inside.estimate import Estimate, HeldOut
from curvecast.inside.heights import Heights
from curvecast.inside.pilot import Pilot
from curvecast.inside.rowwise import fragile
from curvecast.inside.rowwise.coupling import total
from curvecast.inside.rowwise.design import Design
from curvecast.inside.rowwise.scaled_rows import ScaledRows
from curvecast.inside.rowwise.scoring import Scorer
from curvecast.inside.rowwise.shortcuts import Shortcuts, memory_needed
from curvecast.inside.rowwise.solver import Cavity, Settings, Sites, Solution, respond, solve
from curvecast.inside.rowwise.starts import EvenFit, Start
from curvecast.metrics.metric import Metric
from curvecast.resources import require_memory

_TOLERANCE = 4e-3
_ROUGH_TOLERANCE = 1.2e-2
_CAREFUL_FACTOR = 30
_PEAK_FACTOR = 8
_WEAK_PENALTY = 0.01
"""Next to the best."""
_SEPARABLE_ROWS_A_FEATURE = 12
_FEW_MISTAKES = 0.05
_MANY_SCORED = 1000
"""From so many rows, to score draws of them costs more than to solve the equations."""
_LONE_LEVERAGE = 30
"""Such a row's held-out score is a small difference of large numbers, which a tail gets wrong."""


class _Point(NamedTuple):
    """What is being solved."""

    everyone: Design
    pool: Design
    n: float
    lam: float
    metric: Metric
    quick: bool
    careful: bool

    @property
    def chance(self) -> float:
        return min(self.n / (len(self.pool) - 1), 1)


class _Found(NamedTuple):
    solution: Solution
    cavity: Cavity
    """The solution's, collected."""
    chances: Floats


class Rowwise(Heights):
    """Each estimate starts from the one before."""

    name = "rowwise"
    pilot: Pilot

    def __init__(
        self, pilot: Pilot, *, is_one_label: bool = False, like: "Rowwise | None" = None
    ) -> None:
        """One of several labels scores every row, and shares the design of one `like` it."""
        require_memory(
            memory_needed(pilot),
            f"The row-wise method on {len(pilot):,} × {pilot.rank:,}",
            'Use a random sample of the rows or, for ridge regression, method="spectral".',
        )
        super().__init__(pilot.problem, pilot)
        self._loss = pilot.problem.learner.loss
        self.shortcuts = Shortcuts(pilot)
        self._may_pool = self.shortcuts.may_pool and not is_one_label
        self._rows: ScaledRows = ScaledRows(pilot, like._rows if like else None)
        self._start = Start.cold(self._rows.targets, self.shortcuts.columns)
        self._is_single = self.shortcuts.is_large and self._rows.fits_float32()
        self.curvature = self._rows.typical_curvature() * self.problem.mean_weight
        is_drawn = self.problem.metric.normal_costs is None and len(pilot) >= _MANY_SCORED
        self.is_costly = self.shortcuts.is_large or is_drawn
        # With every row in training, the scores have no spread to smooth a count of mistakes.
        is_smooth = self._loss.quadratic and not self.problem.task.is_classification
        self.largest_size = len(pilot) if is_smooth else max(0.9 * (len(pilot) - 1), 1.9)

    def solve(self, n: float, lam: float, metric: Metric, *, quick: bool = False) -> Estimate:
        if lam == 0 and not self.problem.task.is_classification and self._is_peak(n):
            return Estimate(lam, np.inf, 0.0, np.zeros(1))
        # Near a peak, or under a tiny penalty, the first attempt may lack the digits.
        # The careful one is in float64, and has no tail.
        for careful in (False, True):
            try:
                with np.errstate(all="ignore"):
                    point = self._point(n, lam, metric, quick, careful)
                    return self._estimate(point)._replace(lam=lam)
            except NotConvergedError as error:
                reason = str(error)
        return Estimate.failed(lam, reason)

    def may_peak(self, n: Floats, lam: Floats) -> Mask:
        """Under a weak penalty, a loss of classes peaks where the rows cease to be separable."""
        rank = self.pilot.rank
        near = (rank < n) & (n < _SEPARABLE_ROWS_A_FEATURE * rank)
        if self._loss.takes_real_labels or not near.any():
            return np.zeros(len(n), bool)
        return near & (lam / self.curvature < _WEAK_PENALTY * self.pilot.ridge.best_penalties(n))

    def _point(self, n: float, lam: float, metric: Metric, quick: bool, careful: bool) -> _Point:
        dtype = np.float32 if self._is_single and not careful else np.float64
        pool = everyone = self._rows.design(dtype)
        size = len(self.pilot)
        if self._may_pool:
            size = self.shortcuts.pool_size(n, self._rows.unevenness)
        if size < len(everyone):
            pool = everyone.pool(self._rows.ranks < size)
        lam = max(lam, 1e-9 * self.curvature * self.pilot.principal.energies.min())
        return _Point(everyone, pool, n, lam, metric, quick, careful)

    def _estimate(self, point: _Point) -> Estimate:
        pool = point.pool
        head = pool.columns if point.careful else self.shortcuts.first_head(pool.band_edges)
        even = self._even_fit(point, head)
        leverage = total(even.V) * self.curvature
        outlying = fragile.outlying_rows(leverage)
        if head < pool.columns:
            # A tail smooths over outlying rows. That will do unless they hold much of the error.
            found = self._solved_with_tail(point, head, even)
            is_safe = point.quick or self._are_harmless(found, outlying)
            if not is_safe:
                related = fragile.with_relatives(pool, outlying, even.penalty)
                lone = outlying[leverage[outlying] > _LONE_LEVERAGE]
                is_safe = self._are_harmless(found, np.union1d(related, lone))
            if is_safe:
                return self._scored(point, found, self._scorer(point, 1))
            even = self._even_fit(point, pool.columns)
        drawn = outlying[:0]
        if point.chance < 1:
            drawn = fragile.with_relatives(pool, outlying, even.penalty)
        results = self._over_draws(point, drawn, even)
        return _mean_of(results).widened(_relative_standard_error(results))

    def _solved_with_tail(self, point: _Point, head: int, even: EvenFit) -> _Found:
        """The head grows until the tail is a safe approximation."""
        chances = np.full(len(point.pool), point.chance)
        found = self._solved(point, chances, head, even, rough=True)
        if self._loss.quadratic or point.quick:
            return found
        curvature = point.pool.fetch(found.solution.sites.curvature)
        stiffness = curvature / (1 + curvature * total(found.cavity.V))
        strains = found.solution.coupling.tail_strains(stiffness)
        wanted = self.shortcuts.head_for(point.pool.band_edges, strains)
        if wanted == head:
            return found
        return self._solved(point, chances, wanted, self._even_fit(point, wanted), rough=True)

    def _over_draws(self, point: _Point, drawn: Indices, even: EvenFit) -> list[Estimate]:
        """Exact solutions, with the rows `drawn` in or out, until their mean settles."""
        affordable, most = self.shortcuts.draws(len(point.pool), len(drawn), quick=point.quick)
        scorer = self._scorer(point, affordable)
        rough = point.quick or affordable > 4 or self.shortcuts.is_large
        results = []
        harmless = True
        for pattern in fragile.presences(drawn, most, point.chance, self.problem.seed):
            chances = np.full(len(point.pool), point.chance)
            chances[drawn] = pattern
            found = self._solved(point, chances, point.pool.columns, even, rough=rough)
            results.append(self._scored(point, found, scorer))
            harmless = harmless and self._are_harmless(found, drawn)
            if self._has_settled(results, affordable, harmless):
                break
        return results

    def _has_settled(self, results: list[Estimate], affordable: int, harmless: bool) -> bool:
        draws = len(results)
        if draws & (draws - 1):  # Sobol points are even only in powers of two.
            return False
        noise = _relative_standard_error(results)
        if draws >= affordable:
            return harmless or (draws >= 4 and noise < 0.02)
        # Real labels need more draws, since a rare one can hold much of the error.
        return draws >= (8 if self.problem.task.is_classification else 32) and noise < 0.007

    def _are_harmless(self, found: _Found, rows: Indices) -> bool:
        """Whether these rows hold little more than their share of the error."""
        if self.problem.metric.is_rate or not len(rows):
            return True
        targets = self._rows.targets[found.solution.coupling.rows.numbers]
        costs = ((targets - found.cavity.mean) ** 2).mean(axis=1) + total(found.cavity.variance)
        return bool(np.sum(costs[rows] - costs.mean()) < 0.02 * costs.sum())

    def _solved(
        self, point: _Point, chances: Floats, head: int, even: EvenFit, *, rough: bool
    ) -> _Found:
        tolerance = _ROUGH_TOLERANCE if rough else _TOLERANCE
        if point.careful:
            tolerance /= _CAREFUL_FACTOR
        elif not point.quick and self.may_peak(np.array([point.n]), np.array([point.lam]))[0]:
            tolerance /= _PEAK_FACTOR  # The scores' scale creeps there, in steps that look settled.
        settings = Settings(head=head, tolerance=tolerance)
        try:
            found = self._advance(point, chances, even, settings)
            if tolerance >= _TOLERANCE and self._needs_more_digits(point, found):
                closer = Settings(head=head, tolerance=tolerance / _PEAK_FACTOR)
                with suppress(NotConvergedError):
                    return self._advance(point, chances, even, closer)
            return found
        except NotConvergedError:
            if self._loss.quadratic:
                raise
        # The rescue: walk down from a penalty at which the fit is stiff.
        self._start = Start.cold(self._rows.targets, self.shortcuts.columns)
        top = max(self.curvature * float(self.pilot.principal.energies.mean()), 10 * point.lam)
        for lam in np.geomspace(top, point.lam, int(np.log10(top / point.lam) * 1.5) + 2):
            eased = point._replace(lam=lam)
            found = self._advance(eased, chances, self._even_fit(eased, head), settings)
        return found

    def _needs_more_digits(self, point: _Point, found: _Found) -> bool:
        """A few mistakes lie in the tails of their rows' laws, where a small change tells."""
        if self._loss.takes_real_labels or point.n > _SEPARABLE_ROWS_A_FEATURE * self.pilot.rank:
            return False
        if point.quick and not self.problem.tunes_threshold:
            return False
        is_second = self._rows.targets[point.pool.numbers, 0] > 0
        ranked = is_second[np.argsort(found.cavity.mean[:, 0])]
        # At the threshold that predicts each class as often as it occurs.
        mistakes = 2 * ranked[: np.count_nonzero(~is_second)].sum()
        return bool(mistakes < _FEW_MISTAKES * len(ranked))

    def _advance(self, point: _Point, chances: Floats, even: EvenFit, settings: Settings) -> _Found:
        pool = point.pool
        guess = self._start.cavity(pool.numbers, even)
        solution = solve(pool, self._loss, chances, point.lam, guess, self._start.weights, settings)
        cavity = Cavity(*map(pool.fetch, solution.cavity))
        if self._loss.quadratic:  # The even fit is as good a guess.
            self._start = self._start._replace(weights=solution.weights)
        else:
            self._start = self._start.after(pool.numbers, cavity, even, solution.weights)
        return _Found(solution, cavity, chances)

    def _scored(self, point: _Point, found: _Found, scorer: Scorer) -> Estimate:
        if point.pool is point.everyone or (point.quick and not self.shortcuts.has_test_rows):
            return scorer(*found)
        # The rows outside the pool are tested too.
        everyone = point.everyone
        numbers = point.pool.numbers

        def padded(values: Floats, fill: Floats | float = 0.0) -> Floats:
            whole: Floats = np.full((len(everyone), *values.shape[1:]), fill, everyone.dtype)
            whole[numbers] = values
            return whole

        solution = found.solution
        sites = Sites(*(padded(point.pool.fetch(each)) for each in solution.sites))
        variance = padded(found.cavity.variance, found.cavity.variance.mean(axis=0))
        guess = Cavity(None, variance, padded(found.cavity.V))
        solution = respond(
            everyone, sites, point.lam, guess, solution.weights, solution.coupling.head
        )
        cavity = Cavity(*map(everyone.fetch, solution.cavity))
        if not self._loss.quadratic:
            factor = float(np.median(self._start.V_factor[numbers]))
            V_factor = padded(self._start.V_factor[numbers], factor)
            self._start = Start(cavity.mean, total(cavity.variance), V_factor, solution.weights)
        return scorer(solution, cavity, padded(found.chances))

    def _scorer(self, point: _Point, repeats: int) -> Scorer:
        problem = self.problem.judged_by(point.metric)
        rng = np.random.default_rng(problem.seed)
        offset, unit = self._rows.offset, self._rows.unit
        return Scorer(problem, point.lam, offset, unit, rng, repeats, point.quick)

    def _even_fit(self, point: _Point, head: int) -> EvenFit:
        ridge_lam = np.array([point.lam / self.curvature])
        penalty = float(self.pilot.ridge.matching_penalty(np.array([point.n]), ridge_lam)[0])
        return EvenFit.of(point.pool, head, penalty, point.lam)

    def _is_peak(self, n: float) -> bool:
        return bool(np.isinf(self.pilot.ridge.errors(np.array([n]), np.zeros(1))[0][0]))


def _mean_of(results: list[Estimate]) -> Estimate:
    scores = [each.held_out for each in results if each.held_out]
    return Estimate(
        results[0].lam,
        float(np.mean([each.test_error for each in results])),
        float(np.mean([each.train_error for each in results])),
        np.mean([each.deviations for each in results], axis=0),
        held_out=HeldOut.pooled(scores) if scores else None,
    )


def _relative_standard_error(results: list[Estimate]) -> float:
    errors = [each.test_error for each in results]
    scale = abs(np.mean(errors)) * np.sqrt(len(errors) - 1)
    return float(np.std(errors) / scale) if scale > 0 else 0.0
