"""Real training on subsamples of a data set."""

from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes, require_each
from curvecast.data.features import can_stream
from curvecast.learner.losses import require_known_limit
from curvecast.learner.problem import ROW_DEFAULTS, Problem, RowOptions, as_problem
from curvecast.numerics.principal import blocks
from curvecast.options import with_options
from curvecast.results.curve import Curve
from curvecast.training.fits import train
from curvecast.training.trials import run_trials, trained_curve


@with_options(ROW_DEFAULTS)
def measure(
    X: Any,
    y: ArrayLike,
    sizes: ArrayLike,
    *,
    lam: ArrayLike | str,
    trials: int = 20,
    n_jobs: int | None = None,
    progress: Progress | bool | None = None,
    **options: Unpack[RowOptions],
) -> Curve:
    """What `forecast` predicts, found by training on random subsets and testing on the other rows.

    It takes `forecast`'s arguments, so that one set of options serves both; `unlabelled` and
    `method` play no part in training. The sizes must be below the number of rows. A trial is
    skipped if its test rows lack a class that the metric needs. `n_jobs` is as in `simulate`.
    """
    problem = as_problem(np.asarray(X) if can_stream(X) else X, y, options | {"unlabelled": None})
    n = as_whole_sizes(sizes)
    rows = len(problem.data)
    require_each("sizes", n * 1.0, n < rows, f"below the {rows:,} rows, to leave some for testing")
    penalties = as_penalties(lam, len(n))
    require_known_limit(problem.learner.loss, penalties)
    spaced = problem.data.X[:: max(rows // 2000, 1)].astype(float)
    arrays = run_trials(
        partial(_trial, problem),
        ("test_error", "train_error"),
        n,
        penalties,
        variances=(spaced - spaced[0]).var(axis=0),
        trials=as_count("trials", trials),
        seed=problem.seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    return trained_curve(problem, problem.baseline, arrays)


def _trial(
    problem: Problem, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    X = problem.data.X
    targets = problem.data.targets
    task = problem.task
    learner = problem.learner
    chosen, others = np.split(rng.permutation(len(X)), [n])
    labels = task.plain_scores(targets[chosen])
    fit = train(learner.loss, X[chosen].astype(float), labels, lam, intercept=learner.intercept)
    if fit is None:
        return None
    scores = np.concatenate([X[rows] @ fit.weights for rows in blocks(*X.shape)]) + fit.offset
    scores = scores.reshape(targets.shape)
    with np.errstate(divide="ignore", invalid="ignore"):  # A class-wise metric may lack a class.
        test_error = float(problem.metric(targets[others], scores[others]))
        train_error = float(problem.metric(targets[chosen], scores[chosen]))
    if np.isnan(test_error) and len(np.unique(task.codes_of(targets[others]))) < len(task.classes):
        return {}
    return {"test_error": test_error, "train_error": train_error}
