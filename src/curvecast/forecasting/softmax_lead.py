"""Whether softmax does better on a pilot than least squares on the classes, the default."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curvecast.beyond.calibration import CALIBRATION
from curvecast.errors import InputError, holding_warnings
from curvecast.forecasting.bands import differ
from curvecast.forecasting.methods import choose_heights
from curvecast.forecasting.study import Study
from curvecast.inside.estimate import Estimate
from curvecast.learners.losses import LOSSES
from curvecast.learners.problem import Problem

_MOST_ROWS = 1500
_TRAINED_SHARE = 0.85


class SoftmaxLead(NamedTuple):
    n: int
    """The training size at which the two errors were found."""
    least_squares: float
    softmax: float


def softmax_lead(problem: Problem) -> SoftmaxLead | None:
    """None unless it is beyond the noise. Both are fitted to the same rows, at their best lam."""
    if not problem.task.has_many_classes or problem.is_softmax or problem.has_estimator:
        return None
    data = problem.data
    if len(data) > _MOST_ROWS:
        chosen = np.random.default_rng(problem.seed).permutation(len(data))[:_MOST_ROWS]
        one_of_each_class = np.unique(data.task.codes_of(data.targets), return_index=True)[1]
        data = data.only(np.union1d(chosen, one_of_each_class))
    problem = replace(problem, data=replace(data, pooled=None), method="resampled")
    learner = replace(problem.learner, loss=LOSSES["logistic"])
    # It is an aside, which must neither repeat the forecast's warnings nor stop it.
    try:
        with holding_warnings(), np.errstate(all="ignore"):
            n, softmax = _near_the_top(replace(problem, learner=learner))
            _, least_squares = _near_the_top(problem)
    except InputError:
        return None
    is_better = softmax.test_error < least_squares.test_error
    if not (is_better and differ(softmax, least_squares, n, CALIBRATION)):
        return None
    return SoftmaxLead(n, least_squares.test_error, softmax.test_error)


def _near_the_top(problem: Problem) -> tuple[int, Estimate]:
    heights = choose_heights(Study(problem), np.array([len(problem.data) * 1.0]), None)
    n = int(min(_TRAINED_SHARE * len(problem.data), heights.largest_size))
    return n, heights.estimate(n, None)
