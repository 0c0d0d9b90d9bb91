"""The held-out error inside a pilot, from real fits, drawn until it is steady."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product
from typing import Self

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import InputError
from curvecast.inside.estimate import Estimate, HeldOut
from curvecast.inside.heights import Heights
from curvecast.inside.pilot import Pilot
from curvecast.inside.resampled.effort import DEAR, HURRIED, Effort
from curvecast.inside.resampled.tally import Tally
from curvecast.learners.losses import LOSSES
from curvecast.metrics.metric import Metric
from curvecast.problem import Problem
from curvecast.resources import require_memory
from curvecast.training.bulk_fitter import BulkFitter
from curvecast.training.estimator_fitter import EstimatorFitter
from curvecast.training.fitters import Fitted, Fitter, LinearFitter
from curvecast.training.splits import ROUND, Split, largest_size, ring_split

_LEAST_DRAWS = 4
_AMPLE_TESTS = 2500
"""With this many tested rows, a round need not be finished."""
_SOFTMAX_CURVATURE = 0.05
_MARGIN_CURVATURE = 0.2


class Resampled(Heights):
    name = "resampled"
    last_step = 4.0  # Real fits are noisy, so their slope needs a longer lever.
    patience = 2
    least_gain = 6e-3
    is_costly = True

    def __init__(self, fitter: Fitter, pilot: Pilot | None, effort: Effort) -> None:
        super().__init__(fitter.problem, pilot)
        self._fitter = fitter
        self._effort = effort
        self._states: dict[int, tuple[int, Floats]] = {}
        self._kept: dict[tuple[int, int], Fitted] = {}
        """An estimator's fits, by size and draw."""
        self.largest_size = float(largest_size(self.problem.data))
        self.curvature = self.problem.mean_weight
        if not self.problem.learner.loss.takes_real_labels:
            self.curvature *= _SOFTMAX_CURVATURE if self.problem.is_softmax else _MARGIN_CURVATURE

    @classmethod
    def of_estimator(cls, problem: Problem) -> Self:
        return cls(EstimatorFitter(problem), None, Effort.of_estimator(problem))

    @classmethod
    def of_linear_model(cls, pilot: Pilot) -> Self:
        problem = pilot.problem
        fitter = LinearFitter(problem, is_rough=True)
        is_plain = not (problem.learner.l1 or problem.task.has_several_labels)
        if problem.learner.loss == LOSSES["logistic"] and is_plain:
            work = f"Fitting {len(pilot):,} × {pilot.rank:,}"
            remedy = 'Use a random sample of the rows, or loss="square".'
            require_memory(16.0 * len(pilot) * pilot.rank, work, remedy)
            principal = pilot.principal
            coordinates = principal.coordinates()
            if pilot.test_rows is not None:
                coordinates = np.vstack([coordinates, principal.along_axes(pilot.test_rows)])
            fitter = BulkFitter.of(problem, coordinates, principal.energies)
        return cls(fitter, pilot, Effort.of_linear_model(pilot))

    @classmethod
    def of_sparse_rows(cls, problem: Problem) -> Self:
        """Too many to decompose. A sample of them guides the penalty, and gives the shape."""
        fitter = LinearFitter(problem, is_rough=True)
        return cls(fitter, Pilot.of_sample(problem), DEAR)

    def hurried(self) -> Heights:
        if self.pilot:
            return self
        heights = type(self)(self._fitter, None, HURRIED)
        heights._kept = self._kept
        return heights

    def solve(self, n: float, lam: float, metric: Metric, *, quick: bool = False) -> Estimate:
        """A quick one makes the same few draws at every penalty."""
        size = max(round(n), 1)
        effort = self._effort if quick else self._effort_at(n, lam)
        problem = self.problem.judged_by(metric)
        fitter = replace(self._fitter, problem=problem)
        tally = Tally.of(problem)
        held_out: list[HeldOut] = []
        train_errors: list[float] = []
        failures: Counter[str] = Counter()
        levels: list[Floats] = []
        done = 0
        wanted = self._first_draws(size, quick)
        while done < wanted:
            for split, fitted in self._fits(fitter, size, lam, range(done, wanted)):
                if fitted.scores is None:
                    failures[fitted.failure] += 1
                    continue
                tested, checked = np.split(fitted.scores, [len(split.tested)])
                if _needs_one_level(fitter):
                    levels.append(_mean_score(tested, checked, size))
                    tested = tested + (levels[0] - levels[-1])
                tally.add(split.tested, tested)
                if quick:
                    held_out.append(HeldOut(problem.data.all_targets[split.tested], tested))
                elif len(train_errors) < effort.most_checked(metric):
                    train_errors.append(float(metric(problem.data.targets[split.checked], checked)))
            done = wanted
            if failures.total() > done / 2:
                return self._failed(size, lam, failures.most_common(1)[0][0])
            if not quick:
                wanted = effort.draws_needed(size, done, tally)
        error = tally.error()
        if np.isnan(error):
            return Estimate.failed(lam, "no test set could be scored")
        if quick:
            return Estimate.quick(lam, error, HeldOut.pooled(held_out))
        known = [each for each in train_errors if not np.isnan(each)]
        noise = tally.standard_error() / abs(error) if error else 0.0
        return Estimate(
            lam,
            error,
            float(np.mean(known)) if known else np.nan,
            tally.deviations(),
            failure=next(iter(failures), ""),
        ).widened(noise if np.isfinite(noise) else effort.steady)

    def _effort_at(self, n: float, lam: float) -> Effort:
        """All that lies beyond the pilot hangs on two sizes, at their best lam."""
        shares = {round(self.largest_size): 1.0, round(self.largest_size / self.last_step): 0.25}
        if round(n) not in shares or (self.pilot and not self._search.has_found(n, lam)):
            return self._effort
        return self._effort.with_spare(shares[round(n)], round(n))

    def _first_draws(self, n: int, quick: bool) -> int:
        data = self.problem.data
        tested = len(data.scored_targets)
        if data.test is None:
            tested = tested * (len(data) - n) // len(data)
        if data.groups is not None:  # Each group is one test, however many rows it has.
            tested = tested * data.units // len(data)
        if quick:
            ample = _AMPLE_TESTS / 3 if self.problem.task.outputs > ROUND else _AMPLE_TESTS
            return int(
                np.clip(
                    2 ** np.ceil(np.log2(ample / max(tested, 1))), 2, self._effort.most_quick(n)
                )
            )
        if tested >= _AMPLE_TESTS and n >= self._effort.most_rows / _LEAST_DRAWS:
            # Two draws test most of the rows, or else ample ones.
            is_enough = tested >= min(len(data) / 3, 4 * _AMPLE_TESTS) or self.pilot is None
            return 2 if is_enough else _LEAST_DRAWS
        return _LEAST_DRAWS if _LEAST_DRAWS * tested >= min(_AMPLE_TESTS, 2 * len(data)) else ROUND

    def _fits(
        self, fitter: Fitter, n: int, lam: float, draws: range
    ) -> Iterator[tuple[Split, Fitted]]:
        from joblib import Parallel, delayed

        problem = self.problem
        splits = {draw: ring_split(problem.data, n, draw, problem.seed) for draw in draws}
        # Another metric may need other outputs of the estimator.
        kept = self._kept if self.pilot is None and problem is fitter.problem else {}
        new = [draw for draw in draws if (n, draw) not in kept]
        step = fitter.batch_size(n)
        batches = Parallel(problem.n_jobs)(
            delayed(fitter)([splits[k] for k in batch], lam, [self._start(k, n) for k in batch])
            for batch in (new[start : start + step] for start in range(0, len(new), step))
        )
        kept.update(zip(product([n], new), chain(*batches), strict=True))
        for draw, split in splits.items():
            fitted = kept[n, draw]
            if fitted.state is not None:
                self._states[draw] = (n, fitted.state)
            yield split, fitted

    def _start(self, draw: int, n: int) -> Floats | None:
        """A fit to more rows has seen some of this one's test rows."""
        size, state = self._states.get(draw, (n + 1, None))
        return state if size <= n else None

    def _failed(self, n: int, lam: float, cause: str) -> Estimate:
        if self.problem.has_estimator and n >= self.largest_size:
            raise InputError(f"{self.problem.learner.name} could not be fitted. {cause}.")
        return Estimate.failed(lam, cause)


def _needs_one_level(fitter: Fitter) -> bool:
    """Where rows that different fits scored are ranked together, the fits get one mean score.

    Otherwise a test set that is rich in a class meets an intercept that is set against it.
    """
    problem = fitter.problem
    return problem.metric.ranks_rows and fitter.has_offset and problem.data.test is None


def _mean_score(tested: Floats, checked: Floats, n: int) -> Floats:
    """Over the pilot, where `checked` stands for the n training rows."""
    return (tested.sum(axis=0) + n * checked.mean(axis=0)) / (len(tested) + n)
