"""A learning curve, whether solved, forecast or measured."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Mask
from curvecast.checks import as_number
from curvecast.data.audit.finding import Finding
from curvecast.errors import InputError
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import metric_named
from curvecast.records.recipe import Recipe
from curvecast.records.tabular import Tabular
from curvecast.records.trend import Gain, Trend
from curvecast.words import Price

_ALWAYS = ("n", "lam", "test_error", "low", "high", "extrapolated", "converged")


@dataclass(frozen=True)
class Level:
    """The test error at one size, with its 90% band."""

    n: int
    error: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CurveRecord(Tabular):
    """The arrays have one entry a size, and are read-only. Those that do not apply are None."""

    task: str
    loss: str
    """Or the name of an estimator's class."""
    metric: str
    baseline: float
    """The metric of the best prediction that ignores the features."""
    method: str
    """"theory", "bayes", "spectral", "rowwise", "resampled", "scores" or "training"."""
    scoring: str | None = None
    """scikit-learn's name for the score, if one was asked for."""
    perfect: float = 0.0
    """That score for a model without mistakes."""
    rows: int | None = None
    """The labelled rows that it was made from."""
    test_rows: int | None = None
    """Those that it was scored on, if they were given apart."""
    features: int | None = None
    classes: int | None = None
    trend: Trend | None = None
    recipe: Recipe | None = None
    findings: tuple[Finding, ...] = ()
    """What the audit saw in the rows, and what it did."""
    notes: tuple[str, ...] = ()
    """What was read, left out, imputed and encoded, a sentence each."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """What each column of a table was taken for."""
    rare_share: float | None = None
    """The share of the rows that a rare class has, if there is one."""
    measured: "CurveRecord | None" = None
    """Real training at the sizes that allow it, if a check was asked for."""
    price: Price | None = None
    subject: str = ""
    """What is predicted, as a figure's title says it."""
    named_model: str | None = None
    """Such as "boosting", if the model was chosen by its name."""
    shows_learning: bool | None = None
    """Whether the rows show that there is anything to learn. None if that was not looked into."""
    in_percent: bool = False
    """Whether sentences give a score such as F1 in per cent, as they do an accuracy."""

    n: NDArray[Any]
    groups: Floats | None = None
    """How many groups hold that many rows."""
    lam: Floats
    threshold: Floats | None = None
    """The score from which the second of two classes is predicted, if that was tuned."""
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
                "data, or its file does not hold that. Make it with forecast or measure."
            )
        return self.recipe.made(n, self.lam_at(n), self.between_sizes.threshold_at(n))

    def level_at(self, n: int) -> Level:
        """Of a forecast, between its points. Outside them it is NaN."""
        sizes, first = np.unique(self.n, return_index=True)
        columns = (self.columns()[name][first] for name in ("test_error", "low", "high"))
        found = (np.interp(np.log(n), np.log(sizes), each, np.nan, np.nan) for each in columns)
        return Level(n, *map(float, found))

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
    def alarms(self) -> tuple[Finding, ...]:
        """The findings that flatter the figures, and that could not be acted on."""
        return tuple(each for each in self.findings if each.rank == "alarm")

    @property
    def judge(self) -> Metric:
        """The metric, for its direction and its words."""
        metric = metric_named(self.metric)
        if self.scoring:
            metric = metric.as_score(self.scoring, self.perfect)
        is_share = self.perfect == 1 if self.scoring else metric.is_rate
        return replace(metric, in_percent=True) if self.in_percent and is_share else metric

    def points(self) -> list[dict[str, Any]]:
        """A record for each size, with any real training beside it."""
        columns = {name: column.tolist() for name, column in self.columns().items()}
        if self.method != "theory":
            columns = dict.fromkeys(_ALWAYS, (None,) * len(self)) | columns
        points = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        if self.measured is not None:
            # The sizes that were trained keep their order among the others.
            trained = iter(self.measured.points())
            for point in points:
                own = next(trained) if point["n"] in self.measured.n else {}
                point.update(
                    measured=own.get("test_error"), standard_error=own.get("standard_error")
                )
        return points
