"""A pilot's forecasts under some constants, beside real training."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.corpus.cases import Case
from benchmarks.corpus.trials import Trial
from curvecast.beyond.calibration import Calibration
from curvecast.forecasting.bands import trend_of
from curvecast.forecasting.projection import Projection

GAIN_FROM = 270


class Point(NamedTuple):
    """One forecast."""

    data_set: str
    source: str
    kind: str
    learner: str
    labelled: int
    lam: float | None
    n: int
    truth: float
    true_gain: float
    """From `GAIN_FROM` rows. NaN if training there is not known."""


def points(trial: Trial, truths: dict[int, float]) -> Iterator[Point]:
    data_set, learner = trial.job
    for n, truth in truths.items():
        gain = truths.get(GAIN_FROM, np.nan) - truth if n > trial.labelled else np.nan
        names = (data_set.name, data_set.source, data_set.kind, learner)
        yield Point(*names, trial.labelled, trial.lam, n, truth, gain)


def forecasts(case: Case, sizes: list[int], lam: float | None, tuned: Calibration) -> np.ndarray:
    """(sizes, 6): the error, its low and its high, and then the same of the gain."""
    projection = Projection(case, tuned)
    projection.hypotheses = case.hypotheses
    n = np.unique([*sizes, case.largest_size])
    estimates = projection.estimates(n, None if lam is None else np.full(len(n), lam))
    errors = [each.test_error for each in estimates]
    levels = np.c_[errors, *projection.bands(n, estimates)][np.searchsorted(n, sizes)]
    if GAIN_FROM not in sizes:
        return np.c_[levels, np.nan * levels]
    trend = trend_of(n, estimates, case.largest_size, tuned)
    return np.c_[levels, [trend.gain(GAIN_FROM, size) for size in sizes]]
