"""Learning curves from real rows."""

from typing import Any, Unpack

from numpy.typing import ArrayLike

from curvecast.arrays import Progress
from curvecast.checks import as_whole_sizes
from curvecast.forecasting.forecaster import Forecaster, read_rows
from curvecast.forecasting.methods import choose_heights
from curvecast.forecasting.sizes import default_sizes, peak_sizes
from curvecast.learners.problem import ROW_DEFAULTS, Problem, RowOptions, as_problem
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.curve import Curve


@with_options(ROW_DEFAULTS)
def forecast(
    X: Any,
    y: ArrayLike,
    sizes: ArrayLike | None = None,
    *,
    lam: ArrayLike | str = "best",
    progress: Progress | bool | None = None,
    **options: Unpack[RowOptions],
) -> Curve:
    """The test error at each training size, also beyond the rows in hand, with a 90% band.

    Equations give it for a linear model, and nothing is trained. Softmax, `l1`, `groups` and an
    `estimator` are fitted inside the rows in hand instead, and `Curve.method` is then "resampled".

    Args:
        X: A row for each sample. Numbers are used as given, and a frame with text, categories or
            gaps goes through `TableEncoder`. An `estimator` gets X as it is. The spectral method
            reads a memory-mapped or a Dask array once, and never holds it.
        y: A label for each row, or several columns of real ones.
        sizes: Counts of training rows. By default, round numbers up to about ten times len(X).
        task: "regression", "classification" or "auto".
        loss: A name or a `Loss`. "auto" is logistic for two classes, and otherwise square, which
            for many classes is scikit-learn's `RidgeClassifier`. "logistic" is then softmax.
        lam: The ridge penalty, one for each size, or "best". It is scikit-learn's alpha, or 1/C.
        l1: The lasso's penalty. With lam=0 it stands alone.
        intercept: Whether the model has one. It is never penalised.
        estimator: A scikit-learn estimator or Pipeline, in place of the four above.
        class_weight: "balanced", or a weight for each class. It weighs training only.
        sample_weight: One for each row. It weighs training only.
        groups: A name for each row. Whole groups are trained on or held out.
        test: (X, y) of other rows to score on.
        metric: A name, or a function of (label, score). Lower is better.
        scoring: A scikit-learn scorer or its name, in place of `metric`. See `Curve.score`.
        unlabelled: More rows like those of X. They sharpen the forecast beyond len(X).
        kernel: A name that `kernel_matrix` knows. "precomputed" makes X a Gram matrix.
        method: "rowwise"; "spectral", for ridge on rows of like leverage; "resampled"; or "auto".
        seed: For the random draws.
        n_jobs: How many processes share the real fits, as in joblib.
        device: A torch device, such as "cuda", for the large products of the equations.
        progress: True shows a bar, on a terminal or in a notebook. A function is called with
            (sizes done, in all).
    """
    with reporting(progress, "Forecasting") as advance:
        curve, _ = forecast_of(as_problem(X, y, options), sizes, lam, advance)
        return curve


def forecast_of(
    problem: Problem, sizes: ArrayLike | None, lam: ArrayLike | str, advance: Progress
) -> tuple[Curve, Forecaster]:
    """The forecaster can answer further questions without reading the rows again."""
    if sizes is not None:
        problem.penalties(lam, len(as_whole_sizes(sizes, minimum=2)))  # Before the costly part.
    study = read_rows(problem)
    if sizes is None:
        sizes = default_sizes(problem, peak_sizes(study, lam))
    n = as_whole_sizes(sizes, minimum=2)
    penalties = problem.penalties(lam, len(n))
    forecaster = Forecaster(study, choose_heights(study, n * 1.0, penalties))
    estimates = forecaster.estimates(n * 1.0, penalties, advance)
    return forecaster.curve(n, penalties, estimates), forecaster
