"""Real training on subsamples of a data set."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Progress
from curvecast.checks import require_each
from curvecast.data.dataset import Dataset
from curvecast.errors import InputError
from curvecast.learners.losses import require_known_limit
from curvecast.problem import Problem
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.results.forecasts import curve_of
from curvecast.training.estimator_fitter import EstimatorFitter
from curvecast.training.fitters import NOT_CONVERGED, Fitter, LinearFitter
from curvecast.training.splits import random_split
from curvecast.training.trials import FAILURE_REMEDY, Outcome, run_trials


def measured_curve(
    problem: Problem,
    n: NDArray[np.int64],
    penalties: Floats | None,
    thresholds: Floats | None,
    *,
    trials: int,
    progress: Progress,
) -> Curve:
    """From fits to random subsets, each tested on the other rows."""
    most = largest_trainable(problem.data)
    require_each("sizes", n * 1.0, n <= most, f"at most {most:,}, to leave rows for testing")
    if problem.has_estimator:
        fitter: Fitter = EstimatorFitter(problem)
        penalties = np.full(len(n), np.nan)
    else:
        fitter = LinearFitter(problem)
        if not problem.learner.l1:
            require_known_limit(problem.learner.loss, penalties)
    causes: list[str] = []
    arrays = run_trials(
        partial(
            _trial, fitter, {} if thresholds is None else dict(zip(n, thresholds, strict=True))
        ),
        ("test_error", "train_error"),
        n,
        penalties,
        variances=np.ones(1) if problem.has_estimator else _variances(problem.data),
        trials=trials,
        seed=problem.seed,
        n_jobs=problem.n_jobs,
        progress=progress,
        on_failure=causes.append,
    )
    if causes and not arrays["converged"].any():
        raise InputError(f"{problem.learner.name} could not be fitted. {causes[-1]}.")
    curve = curve_of(problem, "training", threshold=thresholds, **arrays)
    return warn_of_failures(curve, "" if causes else FAILURE_REMEDY, causes[-1:])


def largest_trainable(data: Dataset) -> int:
    """The size that still leaves a row, or a whole group, to test on."""
    if data.test is not None:
        return len(data)
    return len(data) - (1 if data.groups is None else int(np.bincount(data.groups).max()))


def _variances(data: Dataset) -> Floats:
    if data.is_sparse:
        return np.asarray((data.X**2).mean(axis=0))
    spaced = np.asarray(data.X[:: max(len(data) // 2000, 1)], float)
    return np.asarray((spaced - spaced[0]).var(axis=0))


def _trial(
    fitter: Fitter, thresholds: dict[int, float], n: int, lam: float, rng: np.random.Generator
) -> Outcome:
    problem = fitter.problem
    targets = problem.data.all_targets
    task = problem.task
    split = random_split(problem.data, n, rng)
    if not len(split.tested):
        return {}
    fitted = fitter.fit(split, lam)
    if fitted.failure == NOT_CONVERGED:
        return None
    if fitted.scores is None:
        return fitted.failure
    tested, checked = np.split(fitted.scores - thresholds.get(n, 0.0), [len(split.tested)])
    with np.errstate(divide="ignore", invalid="ignore"):  # A class-wise metric may lack a class.
        test_error = float(problem.metric(targets[split.tested], tested))
        train_error = float(problem.metric(targets[split.checked], checked))
    tested_classes = np.unique(task.codes_of(targets[split.tested]))
    if np.isnan(test_error) and len(tested_classes) < len(task.classes):
        return {}
    return {"test_error": test_error, "train_error": train_error}
