"""A pilot's forecasts under some constants, beside real training."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.corpus.cases import Case
from benchmarks.corpus.rival import pow3
from benchmarks.corpus.trials import PILOT, Trial, trials
from curvecast.beyond.calibration import CALIBRATION, Calibration
from curvecast.beyond.shape import blend_name
from curvecast.forecasting.bands import trend_of
from curvecast.forecasting.floor import proven_floor
from curvecast.forecasting.projection import Projection

GAIN_FROM = 270
FORECASTS = ["error", "low", "high", "gain", "gain_low", "gain_high"]


class Point(NamedTuple):
    """One forecast."""

    data_set: str
    source: str
    kind: str
    learner: str
    labelled: int
    n: int
    truth: float
    pow3: float = np.nan
    lam: float = np.nan
    """If it was fixed."""
    true_gain: float = np.nan
    """From `GAIN_FROM` rows."""
    floor: float = np.nan
    """The one that the pilot proves."""


class Outcome(NamedTuple):
    points: list[Point]
    forecasts: Callable[[Calibration], np.ndarray]
    """A row of the `FORECASTS` for each point."""
    part: str
    """The field of `Calibration` that holds its own constants."""

    def judged(self, tuned: Calibration) -> pd.DataFrame:
        forecasts = pd.DataFrame(self.forecasts(tuned), columns=FORECASTS)
        return pd.DataFrame(self.points).join(forecasts).assign(part=self.part)


def of_pilots(folder: Path) -> Iterator[Outcome]:
    everything = _all_trials(folder)
    Parallel(2)(delayed(_fill_cache)(folder, place) for place in range(len(everything)))
    for trial in everything:
        yield from _of_trial(trial)


@cache
def _all_trials(folder: Path) -> list[Trial]:
    return list(trials(folder))


def _fill_cache(folder: Path, place: int) -> None:
    with warnings.catch_warnings(action="ignore"):
        for outcome in _of_trial(_all_trials(folder)[place]):
            outcome.forecasts(CALIBRATION)


def _of_trial(trial: Trial) -> Iterator[Outcome]:
    truths = trial.truths()
    data_set, learner = trial.job
    names = (data_set.name, data_set.source, data_set.kind, learner)
    is_plain = trial.lam is None and learner not in ("groups", "least squares")
    has_rival = is_plain and trial.labelled == PILOT and data_set.kind != "Gaussian"
    for case in trial.cases() if truths else ():
        floor = proven_floor(case.pilot) if is_plain and case.pilot else np.nan
        points = [
            Point(
                *names,
                trial.labelled,
                n,
                truth,
                pow3=pow3(case, n) if has_rival else np.nan,
                lam=trial.lam or np.nan,
                true_gain=truths.get(GAIN_FROM, np.nan) - truth if n > trial.labelled else np.nan,
                floor=floor,
            )
            for n, truth in truths.items()
        ]
        yield Outcome(
            points, partial(_forecasts, case, list(truths), trial.lam), blend_name(case.problem)
        )


def _forecasts(case: Case, sizes: list[int], lam: float | None, tuned: Calibration) -> np.ndarray:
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
