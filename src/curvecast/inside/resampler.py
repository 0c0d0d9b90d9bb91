"""The held-out error inside a pilot, from real fits, drawn until it is steady."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from joblib import Parallel, delayed

from curvecast.arrays import Floats, Mask
from curvecast.errors import InputError
from curvecast.inside.estimate import Estimate
from curvecast.inside.tally import Tally
from curvecast.learners.problem import Problem
from curvecast.training.fitters import Fitted, Fitter
from curvecast.training.splits import ROUND, Split, largest_size, ring_split

_STEADY = 0.018
"""The relative standard error at which drawing stops."""
_LEAST_DRAWS = 4
_AMPLE_TESTS = 2500
"""With this many tested rows, a round need not be finished."""
_CHECKED_DRAWS = 8


class Resampler:
    name = "resampled"
    patience = 2
    least_gain = 6e-3
    is_costly = True

    def __init__(
        self, fitter: Fitter, curvature: float, *, most_draws: int, most_rows: float
    ) -> None:
        """At one size, it makes at most `most_draws` fits, on about `most_rows` rows in all."""
        self._fitter = fitter
        self._problem: Problem = fitter.problem
        self._most_draws = most_draws
        self._most_rows = most_rows
        self._states: dict[int, tuple[int, Floats]] = {}
        self.curvature = curvature
        self.largest_size = float(largest_size(self._problem.data))

    def estimate(self, n: float, lam: float, *, quick: bool = False) -> Estimate:
        """`quick` gives only a test error, from the same few draws at every penalty."""
        size = max(round(n), 1)
        tally = Tally.of(self._problem)
        train_errors: list[float] = []
        failures: Counter[str] = Counter()
        levels: list[Floats] = []
        done = 0
        wanted = self._first_draws(size, quick)
        while done < wanted:
            for split, fitted in self._fits(size, lam, range(done, wanted)):
                if fitted.scores is None:
                    failures[fitted.failure] += 1
                    continue
                tested, checked = np.split(fitted.scores, [len(split.tested)])
                if self._needs_one_level:
                    levels.append(_mean_score(tested, checked, size))
                    tested = tested + (levels[0] - levels[-1])
                tally.add(split.tested, tested)
                if not quick and len(train_errors) < _CHECKED_DRAWS:
                    targets = self._problem.data.targets[split.checked]
                    train_errors.append(float(self._problem.metric(targets, checked)))
            done = wanted
            if failures.total() > done / 2:
                return self._failed(size, lam, failures.most_common(1)[0][0])
            if not quick:
                wanted = self._draws_needed(size, done, tally)
        error = tally.error()
        if np.isnan(error):
            return Estimate.failed(lam, "no test set could be scored")
        if quick:
            return Estimate(lam, error, np.nan, np.zeros(1))
        known = [each for each in train_errors if not np.isnan(each)]
        noise = tally.standard_error() / abs(error) if error else 0.0
        return Estimate(
            lam,
            error,
            float(np.mean(known)) if known else np.nan,
            tally.deviations(),
            failure=next(iter(failures), ""),
        ).widened(noise if np.isfinite(noise) else _STEADY)

    def may_peak(self, n: Floats, lam: Floats) -> Mask:
        return np.zeros(len(n), bool)

    @property
    def _needs_one_level(self) -> bool:
        """Where rows that different fits scored are ranked together, the fits get one mean score.

        Otherwise a test set that is rich in a class meets an intercept that is set against it.
        """
        problem = self._problem
        return problem.metric.ranks_rows and self._fitter.has_offset and problem.data.test is None

    def _first_draws(self, n: int, quick: bool) -> int:
        data = self._problem.data
        tested = len(data) - n if data.test is None else len(data.test.targets)
        if data.groups is not None:  # Each group is one test, however many rows it has.
            tested = tested * data.units // len(data)
        if quick:
            ample = _AMPLE_TESTS / 3 if self._problem.task.outputs > ROUND else _AMPLE_TESTS
            return int(np.clip(2 ** np.ceil(np.log2(ample / max(tested, 1))), 2, ROUND))
        if tested >= _AMPLE_TESTS and n >= self._most_rows / _LEAST_DRAWS:
            return 2
        return _LEAST_DRAWS if _LEAST_DRAWS * tested >= min(_AMPLE_TESTS, 2 * len(data)) else ROUND

    def _draws_needed(self, n: int, done: int, tally: Tally) -> int:
        most = min(self._most_draws, self._most_rows / n)
        error = abs(tally.error())
        if not error > 0:
            return done
        # A few draws can agree by luck.
        excess = (tally.standard_error() / (_STEADY * error)) ** 2 * (1 + 4 / done)
        if excess <= 1:
            return done
        if done < ROUND <= most:  # A whole round is steadier than its first draws suggest.
            return ROUND
        wanted = min(done * min(excess, 4 if np.isfinite(excess) else 2), most)
        return max(ROUND * int(np.ceil(wanted / ROUND - 0.3)), done)

    def _fits(self, n: int, lam: float, draws: range) -> Iterator[tuple[Split, Fitted]]:
        problem = self._problem
        splits = [ring_split(problem.data, n, draw, problem.seed) for draw in draws]
        # A fit to more rows has seen some of this one's test rows.
        earlier = (self._states.get(draw, (n + 1, None)) for draw in draws)
        states = [state if size <= n else None for size, state in earlier]
        step = self._fitter.batch_size(n)
        batches = Parallel(problem.n_jobs)(
            delayed(self._fitter)(splits[start : start + step], lam, states[start : start + step])
            for start in range(0, len(splits), step)
        )
        results = (fitted for batch in batches for fitted in batch)
        for draw, split, fitted in zip(draws, splits, results, strict=True):
            if fitted.state is not None:
                self._states[draw] = (n, fitted.state)
            yield split, fitted

    def _failed(self, n: int, lam: float, cause: str) -> Estimate:
        if self._problem.has_estimator and n >= self.largest_size:
            raise InputError(f"{self._problem.learner.name} could not be fitted. {cause}.")
        return Estimate.failed(lam, cause)


def _mean_score(tested: Floats, checked: Floats, n: int) -> Floats:
    """Over the pilot, where `checked` stands for the n training rows."""
    return (tested.sum(axis=0) + n * checked.mean(axis=0)) / (len(tested) + n)
