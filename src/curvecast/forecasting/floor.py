"""The lowest that the error with unlimited labels can be, as far as a pilot proves it.

On average, an unpenalised fit does better on its own rows than any model of its kind does on new
ones. That takes no model of the data. While the rows can be fitted exactly, it proves nothing.
"""

from dataclasses import replace

import numpy as np

from curvecast.inside.pilot import Pilot
from curvecast.inside.resampled.tally import Tally
from curvecast.metrics.confusion import best_threshold
from curvecast.problem import Problem
from curvecast.records.trend import BAND_DEVIATIONS
from curvecast.training.fitters import LinearFitter
from curvecast.training.splits import Split

_FIT_WORK = 4e9
_LEAST_ROWS = 3000
_MOST_ROWS = 100_000
_NEGLIGIBLE_LAM = 1e-6
"""Next to the weakest direction's energy."""


def proven_floor(pilot: Pilot | None) -> float:
    """An estimator's own penalty may fade as rows are added, so its training error is no bound."""
    if pilot is None:
        return 0.0
    problem = _on_scored_rows(pilot.problem)
    data = problem.data
    if data.dimension + problem.learner.intercept >= len(data):
        return 0.0
    with np.errstate(all="ignore"):
        error, deviation = (
            _of_ridge(pilot)
            if problem.is_ridge and problem is pilot.problem
            else _of_a_fit(problem, pilot)
        )
    if problem.metric.is_rate:  # With few mistakes, the count is Poisson's, and zero is near.
        deviation = max(deviation, 1 / len(data))
    return max(float(np.nan_to_num(error - BAND_DEVIATIONS * deviation)), 0.0)


def _on_scored_rows(problem: Problem) -> Problem:
    """No model does better on the test rows' population than one that is trained on it."""
    if problem.data.test is None:
        return problem
    learner = replace(problem.learner, class_weight=None)
    return replace(problem, data=problem.data.test, learner=learner)


def _of_ridge(pilot: Pilot) -> tuple[float, float]:
    rows, fitted = pilot.unpenalised_fit()
    costs = np.square(pilot.targets[rows] - fitted).sum(axis=1)
    error = pilot.problem.metric.of_unit_residual * pilot.ridge.leftover / pilot.targets.size
    return error, error * costs.std() / costs.mean() / np.sqrt(len(pilot))


def _of_a_fit(problem: Problem, pilot: Pilot) -> tuple[float, float]:
    """Fewer rows are quicker, and only lower the bound."""
    problem = replace(problem, learner=replace(problem.learner, penalty=None))
    data = problem.data
    row_work = pilot.rank * (pilot.rank + 100 * data.task.outputs)
    count = int(np.clip(_FIT_WORK / row_work, _LEAST_ROWS, _MOST_ROWS))
    rows = problem.sampled_rows(count)
    lam = _NEGLIGIBLE_LAM * problem.mean_weight * pilot.principal.energies.min()
    scores = LinearFitter(problem, is_rough=True).fit(Split(rows, rows, rows[:0]), lam).scores
    if scores is None:
        return 0.0, 0.0
    if problem.tunes_threshold:
        assert problem.metric.of_counts
        scores = scores - best_threshold(problem.metric.of_counts, data.targets[rows], scores)
    tally = Tally.of(problem)
    tally.add(rows, scores)
    return tally.error(), float(np.linalg.norm(tally.deviations()))
