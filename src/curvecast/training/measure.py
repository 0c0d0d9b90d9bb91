"""Real training on subsamples of a data set."""

from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_count, as_whole_sizes, require_each
from curvecast.data.dataset import Dataset
from curvecast.data.features import can_stream
from curvecast.errors import InputError
from curvecast.learners.losses import require_known_limit
from curvecast.learners.problem import ROW_DEFAULTS, RowOptions, as_problem
from curvecast.options import with_options
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.results.forecasts import curve_of
from curvecast.training.estimator_fitter import EstimatorFitter
from curvecast.training.fitters import NOT_CONVERGED, Fitter, LinearFitter
from curvecast.training.splits import random_split
from curvecast.training.trials import FAILURE_REMEDY, Outcome, run_trials


@with_options(ROW_DEFAULTS)
def measure(
    X: Any,
    y: ArrayLike,
    sizes: ArrayLike,
    *,
    lam: ArrayLike | str = "best",
    trials: int = 20,
    progress: Progress | bool | None = None,
    **options: Unpack[RowOptions],
) -> Curve:
    """What `forecast` predicts, found by training on random subsets and testing on the other rows.

    It takes `forecast`'s arguments, so that one set of options serves both; `unlabelled` and
    `method` play no part in training. The sizes must leave some rows, or a group, to test on,
    unless `test` gives those. A trial is skipped if its test rows lack a class that the metric
    needs.
    """
    problem = as_problem(np.asarray(X) if can_stream(X) else X, y, options | {"unlabelled": None})
    n = as_whole_sizes(sizes)
    _require_rows_to_test(problem.data, n * 1.0)
    penalties = problem.penalties(lam, len(n))
    if problem.has_estimator:
        fitter: Fitter = EstimatorFitter(problem)
        penalties = np.full(len(n), np.nan)
    else:
        fitter = LinearFitter(problem)
        if not problem.learner.l1:
            require_known_limit(problem.learner.loss, penalties)
    causes: list[str] = []
    arrays = run_trials(
        partial(_trial, fitter),
        ("test_error", "train_error"),
        n,
        penalties,
        variances=np.ones(1) if problem.has_estimator else _variances(problem.data),
        trials=as_count("trials", trials),
        seed=problem.seed,
        n_jobs=problem.n_jobs,
        progress=progress,
        on_failure=causes.append,
    )
    if causes and not arrays["converged"].any():
        raise InputError(f"{problem.learner.name} could not be fitted. {causes[-1]}.")
    remedy = f"The cause: {causes[-1]}." if causes else FAILURE_REMEDY
    return warn_of_failures(curve_of(problem, "training", **arrays), remedy)


def _require_rows_to_test(data: Dataset, n: Floats) -> None:
    rows = len(data)
    if data.test is not None:
        require_each("sizes", n, n <= rows, f"at most the {rows:,} rows")
    elif data.groups is None:
        require_each("sizes", n, n < rows, f"below the {rows:,} rows, to leave some for testing")
    else:
        most = rows - np.bincount(data.groups).max()
        require_each("sizes", n, n <= most, f"at most {most:,}, to leave a group for testing")


def _variances(data: Dataset) -> Floats:
    spaced = data.X[:: max(len(data) // 2000, 1)].astype(float)
    return np.asarray((spaced - spaced[0]).var(axis=0))


def _trial(fitter: Fitter, n: int, lam: float, rng: np.random.Generator) -> Outcome:
    problem = fitter.problem
    targets = problem.data.all_targets
    task = problem.task
    split = random_split(problem.data, n, rng)
    fitted = fitter.fit(split, lam)
    if fitted.failure == NOT_CONVERGED:
        return None
    if fitted.scores is None:
        return fitted.failure
    tested, checked = np.split(fitted.scores, [len(split.tested)])
    with np.errstate(divide="ignore", invalid="ignore"):  # A class-wise metric may lack a class.
        test_error = float(problem.metric(targets[split.tested], tested))
        train_error = float(problem.metric(targets[split.checked], checked))
    tested_classes = np.unique(task.codes_of(targets[split.tested]))
    if np.isnan(test_error) and len(tested_classes) < len(task.classes):
        return {}
    return {"test_error": test_error, "train_error": train_error}
