"""A curve at any size, from errors that were measured elsewhere at a few."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import isotonic_regression

from curvecast.arrays import Floats, Progress
from curvecast.beyond.calibration import CALIBRATION, Calibration
from curvecast.beyond.power_laws import PowerLaws
from curvecast.errors import InputError
from curvecast.forecasting.bands import TREND_MULTIPLES, trend_of
from curvecast.forecasting.cautions import warn_of_long_reach
from curvecast.forecasting.sizes import round_sizes
from curvecast.inside.estimate import SHARED_ROWS, Estimate
from curvecast.metrics.metric import Metric
from curvecast.records.plan import FARTHEST_REACH
from curvecast.records.trend import BAND_DEVIATIONS, Trend
from curvecast.results.curve import Curve
from curvecast.results.forecasts import score_columns

_MOST_SHOWN = 12
_LEAST_SPAN = 1.5
_NOISE_OF_ONE_RUN = 0.03
"""A usual relative deviation of the error, for a size that has no repeats to show its own."""


class ScoreProjection:
    """A `Planner` asks it what it asks a pilot's `Projection`. There are no penalties."""

    baseline = np.inf
    floor = 0.0
    shown_error = -np.inf
    fewest = 0.0
    shows_learning = True

    def __init__(
        self, sizes: Floats, errors: Floats, metric: Metric, tuned: Calibration = CALIBRATION
    ) -> None:
        """A size may repeat."""
        self.metric = metric
        self._tuned = tuned
        self.sizes, places, repeats = np.unique(sizes, return_inverse=True, return_counts=True)
        self.means = np.bincount(places, errors) / repeats
        squares = np.bincount(places, (errors - self.means[places]) ** 2)
        self._standard_errors = np.sqrt(
            squares / np.where(repeats > 1, repeats * (repeats - 1), np.nan)
        )
        if not self.means[-1]:
            raise InputError(
                "The value at the largest size is perfect, so this test set can show no further "
                "gain. Score on more rows, or leave that size out."
            )
        self.rows = int(self.sizes[-1])
        # Sizes that lie close together say nothing of a slope.
        is_short = self.sizes[-1] < _LEAST_SPAN * self.sizes[0]
        self.farthest = self.rows if is_short else FARTHEST_REACH * self.rows
        self.farthest_promised = self.farthest
        # A test set without a mistake shows only that the error is below those that it could show.
        positive = np.maximum(self.means, self.means[self.means > 0].min() / 2)
        self._laws = PowerLaws.through(self.sizes, positive, tuned.scores)
        falling = isotonic_regression(np.log(positive[:-1]), increasing=False).x
        self._log_heights = np.maximum(np.r_[falling, -np.inf], np.log(self._laws.height))
        own_noise = np.nan_to_num(self._standard_errors / positive, nan=_NOISE_OF_ONE_RUN)
        self._doubts = np.hypot(self._laws.height_doubt, own_noise)

    def estimates(
        self, n: Floats, lam: Floats | None = None, progress: Progress | None = None
    ) -> list[Estimate]:
        multiples = np.maximum(n / self.rows, 1)
        fall, variance = self._laws.fall(multiples)
        log_n, log_sizes = np.log(n), np.log(self.sizes)
        errors = np.exp(np.interp(log_n, log_sizes, self._log_heights, left=np.nan) - fall)
        noise = errors * np.interp(log_n, log_sizes, self._doubts) / SHARED_ROWS
        # Real curves wander off their law, and more so where they fall far.
        decades = np.log10(multiples)
        prior = self._tuned.scores
        below = np.sqrt(variance + prior.wander_below**2 * fall * decades)
        # One that has levelled off early wanders no further up.
        above = np.sqrt(variance + prior.wander_above**2 * fall * np.minimum(decades, 1))
        return [
            Estimate(np.nan, errors[k], np.nan, noise[[k]], below[k], above[k])
            for k in range(len(n))
        ]

    def bands(self, n: Floats, estimates: list[Estimate]) -> tuple[Floats, Floats]:
        error, noise, below, above = np.transpose(
            [
                (each.test_error, each.noise, each.log_sd_below, each.log_sd_above)
                for each in estimates
            ]
        )
        low = error * np.exp(-BAND_DEVIATIONS * np.hypot(noise / error, below))
        high = error * np.exp(BAND_DEVIATIONS * np.hypot(noise / error, above))
        return low, np.minimum(high, 1) if self.metric.is_rate else high

    def curve(self, n: NDArray[np.int64], lam: Floats | None, estimates: list[Estimate]) -> Curve:
        if n.min() < self.sizes[0]:
            raise InputError(
                f"The size {n.min():,} is below the smallest that was measured, "
                f"{self.sizes[0]:,.0f}. A curve is only carried upwards."
            )
        warn_of_long_reach(self.rows, self.farthest, n)
        low, high = self.bands(n * 1.0, estimates)
        given = n[np.isin(n, self.sizes)]
        places = np.searchsorted(self.sizes, given)
        measured = self._curve(
            "training",
            given,
            test_error=self.means[places],
            standard_error=self._standard_errors[places],
        )
        return self._curve(
            "scores",
            n,
            test_error=np.array([each.test_error for each in estimates]),
            low=low,
            high=high,
            extrapolated=n > self.rows,
            trend=self.trend(n * 1.0, None, estimates),
            measured=measured if len(given) else None,
        )

    def trend(self, n: Floats, lam: Floats | None, estimates: list[Estimate]) -> Trend:
        sizes = np.unique(np.r_[n[n >= self.sizes[0]], self.sizes, self.rows * TREND_MULTIPLES])
        return trend_of(sizes, self.estimates(sizes), self.rows, self._tuned)

    def default_sizes(self, lam: ArrayLike | str = "best", reach: float = 10) -> NDArray[np.int64]:
        shown = np.unique(np.linspace(0, len(self.sizes) - 1, _MOST_SHOWN).round().astype(int))
        return np.union1d(
            self.sizes[shown].astype(np.int64), round_sizes(self.rows, self.rows, reach)
        )

    def peaks(self, lam: ArrayLike | str) -> Sequence[int]:
        return ()

    def penalties(self, lam: ArrayLike | str, count: int) -> None:
        return None

    def _curve(self, method: str, n: NDArray[np.int64], **parts: object) -> Curve:
        metric = self.metric
        unknown = np.full(len(n), np.nan)
        return Curve(
            task=metric.task or "unknown",
            loss="your model",
            metric=metric.name,
            baseline=self.baseline,
            method=method,
            scoring=metric.scoring,
            perfect=metric.perfect,
            rows=self.rows,
            n=n,
            lam=unknown,
            train_error=unknown,
            converged=np.ones(len(n), bool),
            **score_columns(metric, parts),
        )
