"""Ridge regression on an estimator's rows, plain or with a kernel, which the theory knows."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Indices
from curvecast.data.dataset import Dataset, rows_of
from curvecast.data.features import as_features
from curvecast.data.preparation import encoder_for
from curvecast.errors import InputError
from curvecast.inside.pilot import Pilot
from curvecast.learners.learner import Learner
from curvecast.learners.losses import LOSSES
from curvecast.learners.problem import Problem

_MOST_READ_ROWS = 20_000
_MOST_MODELLED_ROWS = 1000


def numbers_of(problem: Problem) -> Any:
    """The rows as the estimator's last step sees them, or as near to that as is known.

    They may be sparse, and only some of very many. None if they cannot be turned into numbers.
    """
    data = problem.data
    rows = _read_rows(problem)
    labels = data.task.given_labels(data.targets[rows])
    try:
        with warnings.catch_warnings(action="ignore"):
            given = rows_of(data.given, rows)
            return _as_numbers(_before_last_step(problem.learner.estimator, given, labels))
    except Exception:  # The steps are the user's. The real fits report whatever they raise.
        return None


def pilots(problem: Problem, numbers: Any) -> Iterator[Pilot]:
    """From `numbers_of`."""
    data = problem.data
    read = _read_rows(problem)
    kept = _some_of(len(read), _MOST_MODELLED_ROWS, problem.seed)
    labelled = Dataset(task=data.task, targets=data.targets[read[kept]])
    learner = Learner(LOSSES["square"], intercept=True)
    try:
        features = as_features(numbers[kept])
        for kernel in ("rbf", None):
            modelled = labelled.with_features(features, None, kernel=kernel)
            yield Pilot.of(replace(problem, data=modelled, learner=learner))
    except InputError:  # No feature varies.
        return


def _read_rows(problem: Problem) -> Indices:
    return _some_of(len(problem.data), _MOST_READ_ROWS, problem.seed)


def _some_of(count: int, most: int, seed: int) -> Indices:
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def _before_last_step(estimator: Any, given: Any, labels: Any) -> Any:
    from sklearn.base import clone

    if len(getattr(estimator, "steps", ())) < 2:
        return given
    return clone(estimator[:-1]).fit_transform(given, labels)


def _as_numbers(rows: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    if encoder := encoder_for(rows):
        return encoder.fit_transform(rows)
    if sparse.issparse(rows):
        return sparse.csr_array(rows, dtype=float)
    if np.ndim(rows) == 1 and isinstance(next(iter(rows)), str):
        return sparse.csr_array(TfidfVectorizer().fit_transform(rows))
    values = np.asarray(rows, float).reshape(len(rows), -1)
    return np.where(np.isfinite(values), values, np.nan_to_num(np.nanmedian(values, axis=0)))
