"""Real training on subsamples of a data set."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes, require_each
from curvecast.model.losses import Loss, require_known_limit
from curvecast.model.metrics import MetricArgument
from curvecast.model.problem import Problem, as_problem
from curvecast.numerics.principal import blocks
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.training.fits import train
from curvecast.training.trials import FAILURE_REMEDY, run_trials


def measure(
    X: ArrayLike,
    y: ArrayLike,
    sizes: ArrayLike,
    *,
    lam: ArrayLike | str,
    trials: int = 20,
    task: str = "auto",
    loss: str | Loss = "auto",
    intercept: bool = True,
    metric: MetricArgument = "auto",
    unlabelled: Any = None,
    kernel: str | None = None,
    method: str = "auto",
    seed: int = 0,
    device: str | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Curve:
    """What `forecast` predicts, found by training on random subsets and testing on the other rows.

    It takes `forecast`'s arguments, so that one set of options serves both; `unlabelled` and
    `method` play no part in training. The sizes must be below the number of rows. A trial is
    skipped if its test rows lack a class that the metric needs. `n_jobs` is as in `simulate`.
    """
    problem = as_problem(
        X, y, task=task, loss=loss, metric=metric, intercept=intercept, kernel=kernel, device=device
    )
    n, rows = as_whole_sizes(sizes), len(problem.data)
    require_each("sizes", n * 1.0, n < rows, f"below the {rows:,} rows, to leave some for testing")
    penalties = as_penalties(lam, len(n))
    require_known_limit(problem.loss, penalties)
    spaced = problem.data.X[:: max(rows // 2000, 1)].astype(float)
    arrays = run_trials(
        partial(_trial, problem),
        ("test_error", "train_error"),
        n,
        penalties,
        variances=(spaced - spaced[0]).var(axis=0),
        trials=as_count("trials", trials),
        seed=as_count("seed", seed, minimum=0),
        n_jobs=n_jobs,
        progress=progress,
    )
    curve = Curve(
        task=problem.data.task,
        loss=problem.loss.name,
        metric=problem.metric.name,
        baseline=problem.baseline,
        method="training",
        **arrays,
    )
    return warn_of_failures(curve, FAILURE_REMEDY)


def _trial(
    problem: Problem, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    X, labels, targets = problem.data.X, problem.data.labels, problem.data.targets
    chosen, others = np.split(rng.permutation(len(X)), [n])
    fit = train(
        problem.loss, X[chosen].astype(float), targets[chosen], lam, intercept=problem.intercept
    )
    if fit is None:
        return None
    scores = np.concatenate([X[rows] @ fit.weights for rows in blocks(*X.shape)]) + fit.offset
    with np.errstate(divide="ignore", invalid="ignore"):  # A class-wise metric may lack a class.
        test_error = float(problem.metric(labels[others], scores[others]))
        train_error = float(problem.metric(labels[chosen], scores[chosen]))
    if np.isnan(test_error) and len(np.unique(labels[others])) < len(problem.data.classes):
        return {}
    return {"test_error": test_error, "train_error": train_error}
