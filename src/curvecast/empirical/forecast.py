"""Learning curves from real rows."""

from typing import Any

from numpy.typing import ArrayLike

from curvecast.arrays import Progress
from curvecast.checks import as_penalties, as_whole_sizes
from curvecast.empirical.forecaster import Forecaster
from curvecast.empirical.sizes import default_sizes
from curvecast.model.losses import Loss
from curvecast.model.metrics import MetricArgument
from curvecast.results.curve import Curve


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
        progress: Called with (sizes done, in all).
    """
    forecaster = Forecaster.of(
        X,
        y,
        task=task,
        loss=loss,
        intercept=intercept,
        metric=metric,
        unlabelled=unlabelled,
        kernel=kernel,
        method=method,
        seed=seed,
        device=device,
    )
    if sizes is None:
        sizes = default_sizes(forecaster.problem, forecaster.peaks(lam))
    n = as_whole_sizes(sizes, minimum=2)
    return forecaster.curve(n, forecaster.estimates(n * 1.0, as_penalties(lam, len(n)), progress))
