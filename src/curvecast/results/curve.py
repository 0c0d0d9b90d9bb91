"""A learning curve, whether solved, forecast or measured."""

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Mask
from curvecast.checks import as_number
from curvecast.errors import ConvergenceWarning, InputError, warn
from curvecast.metrics.scores import Score
from curvecast.results.gauge import Gauge
from curvecast.results.recipe import Recipe
from curvecast.results.tabular import Tabular
from curvecast.results.trend import Gain, Trend

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Alarm(NamedTuple):
    """Why the rows flatter a forecast, in a sentence, and what to do about it."""

    finding: str
    remedy: str


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Curve(Tabular):
    """The arrays have one entry a size, and are read-only. Those that do not apply are None."""

    task: str
    loss: str
    """Or the name of an estimator's class."""
    metric: str
    baseline: float
    """The metric of the best prediction that ignores the features."""
    method: str
    """"theory", "bayes", "spectral", "rowwise", "resampled" or "training"."""
    scoring: Score | None = None
    rows: int | None = None
    """The labelled rows that it was made from."""
    test_rows: int | None = None
    """Those that it was scored on, if they were given apart."""
    features: int | None = None
    classes: int | None = None
    trend: Trend | None = None
    recipe: Recipe | None = None
    alarms: tuple[Alarm, ...] = ()
    shows_learning: bool | None = None
    """Whether the rows show that there is anything to learn. None if that was not looked into."""
    in_percent: bool = False
    """Whether sentences give a score such as F1 in per cent, as they do an accuracy."""

    n: NDArray[Any]
    groups: Floats | None = None
    """How many groups hold that many rows."""
    lam: Floats
    test_error: Floats
    standard_error: Floats | None = None
    """Of `test_error`, from real training, Monte Carlo or estimated moments."""
    low: Floats | None = None
    """With `high`, a forecast's 90% band for the population's error."""
    high: Floats | None = None
    score: Floats | None = None
    """With `scoring`: the test error and its band, in that score's own direction."""
    score_low: Floats | None = None
    score_high: Floats | None = None
    train_error: Floats
    train_loss: Floats | None = None
    """The mean loss on the training set, without the penalty."""
    V: Floats | None = None
    q: Floats | None = None
    m: Floats | None = None
    V_hat: Floats | None = None
    """With `q_hat` and `m_hat`, the conjugates of V, q and m."""
    q_hat: Floats | None = None
    m_hat: Floats | None = None
    mean_error: Floats | None = None
    """At a finite `beta`: the test error of the mean weights, where `test_error` is a draw's."""
    intercept: Floats | None = None
    positive_error: Floats | None = None
    """With `negative_error`, the share of each class that is misclassified."""
    negative_error: Floats | None = None
    bias: Floats | None = None
    """Of an ensemble: the test error with infinitely many learners."""
    variance: Floats | None = None
    """That of a learner's score between draws of its features. mse = bias + variance/ensemble."""
    disagreement: Floats | None = None
    """How often two learners differ on a class."""
    nonzeros: Floats | None = None
    free_energy: Floats | None = None
    """The minimised objective: the summed loss and the penalties. At a finite β, −log Z/β."""
    regime: NDArray[np.str_] | None = None
    """What lam=0 means at each size, such as "max-margin" or "least norm"."""
    extrapolated: Mask | None = None
    converged: Mask

    def __len__(self) -> int:
        return len(self.n)

    def gain(self, n_from: float, n_to: float) -> Gain:
        """The fall in `test_error` between two sizes. Most of the pilot's luck cancels in it."""
        return self.between_sizes.gain(n_from, n_to)

    def estimator(self, n: float) -> Any:
        """The unfitted scikit-learn model that was forecast for `n` rows, preparation included.

        It takes X as the forecast did. Any `sample_weight` goes to its `fit`.
        """
        if self.recipe is None:
            raise InputError(
                "This curve does not say how its rows were prepared: it is of a model of the "
                "data, or was saved by an earlier release. Make it with forecast or measure."
            )
        return self.recipe.made(n, self.lam_at(n))

    def lam_at(self, n: float) -> float:
        """A penalty that is the same at every size holds at any other."""
        trend = self.between_sizes
        is_fixed = len(trend.n) > 1 and not np.ptp(trend.lam)
        if is_fixed or (self.recipe and self.recipe.estimator is not None):
            as_number("n", n, minimum=1)
            return float(trend.lam[0])
        return trend.lam_at(trend.checked_size("n", n))

    @property
    def between_sizes(self) -> Trend:
        return self.trend or Trend.of_columns(self.columns())

    @property
    def gauge(self) -> Gauge:
        return Gauge.of(self.metric, self.scoring, in_percent=self.in_percent)

    def save(self, path: str | PathLike[str]) -> None:
        """As the command's JSON, which `load` reads."""
        from curvecast.results.records import curve_record, save

        save(path, curve_record(self))

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the error, or the score, against n: a line, or points for real training."""
        from curvecast.results.plots import plot_curve

        return plot_curve(ax, self, label)

    def _heading(self) -> str:
        from curvecast.results.curve_words import heading

        return heading(self)


def warn_of_failures(curve: Curve, remedy: str) -> Curve:
    failed = curve.n[~curve.converged]
    if len(failed):
        listed = ", ".join(f"{n:g}" for n in failed[:5]) + (", …" if len(failed) > 5 else "")
        warn(
            f"{len(failed)} of {len(curve)} points did not converge (n = {listed}), and are NaN. "
            + remedy,
            ConvergenceWarning,
        )
    return curve
