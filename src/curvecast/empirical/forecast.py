"""Learning curves from real rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Progress
from curvecast.checks import as_choice, as_count, as_penalties, as_whole_sizes, require_each
from curvecast.empirical.cautions import warn_of_twins
from curvecast.empirical.leverage import spectral_strain
from curvecast.empirical.spectral import SpectralRidge
from curvecast.errors import InputError, warn
from curvecast.model.losses import Loss
from curvecast.model.metrics import MetricArgument
from curvecast.model.problem import as_problem
from curvecast.numerics.principal import principal_axes
from curvecast.results.curve import Curve, warn_of_failures

_TOLERABLE_STRAIN = 0.06


def forecast(
    X: ArrayLike,
    y: ArrayLike,
    sizes: ArrayLike | None = None,
    *,
    task: str = "auto",
    loss: str | Loss = "auto",
    lam: ArrayLike | str = "best",
    intercept: bool = True,
    metric: MetricArgument = "auto",
    unlabelled: Any = None,
    kernel: str | None = None,
    method: str = "auto",
    seed: int = 0,
    device: str | None = None,
    progress: Progress | None = None,
) -> Curve:
    """The test error of ridge regression on X at each training size, without training."""
    as_choice("method", method, ["auto", "spectral"])
    as_count("seed", seed, minimum=0)
    problem = as_problem(
        X, y, task=task, loss=loss, metric=metric, intercept=intercept, kernel=kernel, device=device
    )
    data = problem.data
    if data.task != "regression" or not problem.loss.quadratic:
        raise InputError("forecast covers regression with the square loss only.")
    if problem.metric.name not in ("mse", "relative_mse"):
        raise InputError("forecast gives the metrics mse and relative_mse only.")
    n = default_sizes(len(data)) if sizes is None else as_whole_sizes(sizes, minimum=2)
    require_each("sizes", n * 1.0, n <= len(data), f"at most the {len(data):,} rows")
    penalties = as_penalties(lam, len(n))
    warn_of_twins(data)

    targets = (data.labels - intercept * data.labels.mean())[:, None]
    principal = principal_axes(data.X, targets, centre=intercept)
    if not len(principal.energies):
        raise InputError("No column of X varies, so the features carry nothing to learn.")
    ridge = SpectralRidge.of(principal, targets, intercept=intercept)
    if penalties is None:
        penalties = ridge.best_penalties(n * 1.0)
    test_error, train_error = ridge.errors(n * 1.0, penalties)
    matching = ridge.matching_penalty(n * 1.0, penalties)
    strain = spectral_strain(principal, targets, n * 1.0, matching, intercept=intercept)
    if (strained := n[strain > _TOLERABLE_STRAIN]).size:
        warn(
            f"The rows have uneven leverage, so the spectral method is unreliable from "
            f"n = {strained.min():,} to {strained.max():,}."
        )
    unit = float(problem.metric(np.ones(1), np.zeros(1)))
    curve = Curve(
        task=data.task,
        loss=problem.loss.name,
        metric=problem.metric.name,
        baseline=problem.baseline,
        method="spectral",
        n=n,
        lam=penalties,
        test_error=unit * test_error,
        train_error=unit * train_error,
        extrapolated=n > len(data),
        converged=~np.isnan(test_error),
    )
    return warn_of_failures(curve, "A larger lam is better conditioned.")


def default_sizes(rows: int) -> NDArray[np.int64]:
    round_numbers = np.outer(10 ** np.arange(12), [1, 2, 5]).ravel()
    smallest = np.clip(rows / 30, 2, 50)
    return np.r_[round_numbers[(round_numbers >= smallest) & (round_numbers < 0.9 * rows)], rows]
