"""Ridge regression on an estimator's rows, plain or with a kernel, which the theory knows."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Indices
from curvecast.data.containers import is_frame
from curvecast.data.dataset import Dataset
from curvecast.data.dense import as_features
from curvecast.data.preparation import with_features
from curvecast.data.rows import rows_of
from curvecast.errors import InputError
from curvecast.inside.pilot import Pilot
from curvecast.learners.learner import Learner
from curvecast.learners.losses import LOSSES
from curvecast.problem import Problem

_MOST_ROWS = 1000


def pilots_of(problem: Problem) -> Iterator[Pilot]:
    """None if the rows cannot be turned into numbers."""
    data = problem.data
    rows = problem.sampled_rows(_MOST_ROWS)
    numbers = _numbers_of(problem, rows)
    if numbers is None:
        return
    labelled = Dataset(task=data.task, targets=data.targets[rows])
    learner = Learner(LOSSES["square"], intercept=True)
    try:
        features = as_features(numbers)
        for kernel in ("rbf", None):
            modelled = with_features(labelled, features, kernel=kernel)
            yield Pilot.of(replace(problem, data=modelled, learner=learner))
    except InputError:  # No feature varies.
        return


def _numbers_of(problem: Problem, rows: Indices) -> Any:
    """The rows as the estimator's last step sees them, or as near to that as is known."""
    data = problem.data
    labels = data.task.given_labels(data.targets[rows])
    try:
        with warnings.catch_warnings(action="ignore"):
            given = rows_of(data.given, rows)
            return as_numbers(_before_last_step(problem.learner.estimator, given, labels))
    except Exception:  # The steps are the user's. The real fits report whatever they raise.
        return None


def _before_last_step(estimator: Any, given: Any, labels: Any) -> Any:
    from sklearn.base import clone

    if len(getattr(estimator, "steps", ())) < 2:
        return given
    return clone(estimator[:-1]).fit_transform(given, labels)


def as_numbers(rows: Any) -> Any:
    """A dense or sparse matrix without gaps, from any rows that an estimator may take."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    from curvecast.data.tables.encoder import TableEncoder

    if is_frame(rows):
        is_numeric = all(dtype.kind in "biuf" for dtype in rows.dtypes)
        rows = rows if is_numeric else TableEncoder().fit_transform(rows)
    if sparse.issparse(rows):
        return sparse.csr_array(rows, dtype=float)
    if np.ndim(rows) == 1 and isinstance(next(iter(rows)), str):
        return sparse.csr_array(TfidfVectorizer().fit_transform(rows))
    values = np.asarray(rows, float).reshape(len(rows), -1)
    return np.where(np.isfinite(values), values, np.nan_to_num(np.nanmedian(values, axis=0)))
