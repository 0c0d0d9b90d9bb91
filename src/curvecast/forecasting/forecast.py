"""Learning curves from real rows."""

from typing import Any, Unpack

from numpy.typing import ArrayLike

from curvecast.arrays import Progress
from curvecast.checks import as_penalties, as_whole_sizes
from curvecast.forecasting.forecaster import Forecaster, read_pilot
from curvecast.forecasting.methods import choose_heights
from curvecast.forecasting.sizes import default_sizes, peak_sizes
from curvecast.learner.problem import ROW_DEFAULTS, RowOptions, as_problem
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
    """The test error of a linear model on X at each training size, without training.

    Args:
        X: A row of features for each sample, used as given; or a Gram matrix, with `kernel`. The
            spectral method reads a memory-mapped or a Dask array once, and never holds it.
        y: A label for each row, or several columns of real ones.
        sizes: Counts of training samples, below or beyond len(X). By default, round numbers up to
            about ten times len(X).
        task: "regression", "classification" or "auto".
        loss: A name or a `Loss`. "auto" is logistic for two classes, and otherwise square, which
            for many classes is scikit-learn's `RidgeClassifier`, not softmax.
        lam: The penalty, one for each size, or "best".
        intercept: Whether the model has one. It is never penalised.
        metric: A name, or a function of (label, score). Lower is better.
        unlabelled: More rows like those of X. They sharpen the forecast beyond len(X).
        kernel: "precomputed" makes X a Gram matrix.
        method: "rowwise"; "spectral", for ridge regression on rows of like leverage; or "auto".
        seed: For the few random draws.
        device: A torch device, such as "cuda", for the large products.
        progress: True shows a bar, on a terminal or in a notebook. A function is called with
            (sizes done, in all).
    """
    with reporting(progress, "Forecasting") as advance:
        pilot = read_pilot(as_problem(X, y, options))
        if sizes is None:
            sizes = default_sizes(pilot.problem, peak_sizes(pilot, lam))
        n = as_whole_sizes(sizes, minimum=2)
        penalties = as_penalties(lam, len(n))
        forecaster = Forecaster(pilot, choose_heights(pilot, n * 1.0, penalties))
        return forecaster.curve(n, forecaster.estimates(n * 1.0, penalties, advance))
