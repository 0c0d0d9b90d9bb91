"""Forecasts from a few error rates alone, on the curves of LCDB."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from zlib import crc32

import numpy as np

from benchmarks.accuracy.baselines import extend_pow3
from benchmarks.corpus.outcomes import Outcome, Point
from curvecast.beyond.calibration import Calibration
from curvecast.forecasting.score_projection import ScoreProjection
from curvecast.metrics.table import METRICS

LEARNER = "given scores"
_LEARNERS = (
    "SVM_Linear",
    "SVM_RBF",
    "Decision Tree",
    "LogisticRegression",
    "MLP",
    "KNN",
    "ens.RandomForest",
    "ens.GradientBoosting",
)
_WINDOWS = {
    "five sizes": ((20, 39, 77, 153, 305), 2897, 0),
    "three sizes": ((99, 198, 395), 2048, 0),
    "four sizes, later": ((128, 256, 512, 1024), 8192, 0),
    "four sizes, with noise": ((64, 128, 256, 512), 4096, 0.05),
}
"""The sizes that are given, the one that is asked for, and any noise that is added in log error."""
_FOLDS = 5
_LEAST_ERROR = 0.001
"""Below it, a test set has too few mistakes for a relative miss to mean anything."""


def outcomes(folder: Path) -> Iterator[Outcome]:
    archive = dict(np.load(folder / "lcdb.npz"))
    rng = np.random.default_rng(0)
    learners = np.flatnonzero(np.isin(archive["learner"], _LEARNERS))
    for kind, (sizes, n, noise) in _WINDOWS.items():
        places = np.searchsorted(archive["n"], [*sizes, n])
        for (place, name), learner in product(enumerate(archive["name"]), learners):
            *errors, truth = archive["validation"][place, learner, places].astype(float)
            if not np.min([*errors, truth]) > _LEAST_ERROR:
                continue
            given = np.array(sizes, float), errors * np.exp(noise * rng.standard_normal(len(sizes)))
            source = f"LCDB {crc32(str(archive['family'][place]).encode()) % _FOLDS}"
            point = Point(name, source, kind, LEARNER, sizes[-1], n, truth, extend_pow3(*given, n))
            yield Outcome([point], partial(_forecasts, *given, n), "scores")


def _forecasts(sizes: np.ndarray, errors: np.ndarray, n: int, tuned: Calibration) -> np.ndarray:
    projection = ScoreProjection(sizes, errors, METRICS["error"], tuned)
    at = np.array([n * 1.0])
    estimates = projection.estimates(at)
    return np.c_[estimates[0].test_error, *projection.bands(at, estimates), np.full((1, 3), np.nan)]
