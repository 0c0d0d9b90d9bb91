"""One pilot's curve at any size: heights inside it, the shape beyond it, and the band."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import Floats, Progress
from curvecast.beyond.after_chosen import AfterChosen
from curvecast.beyond.calibration import CALIBRATION, Calibration
from curvecast.beyond.extrapolator import ENOUGH_EVIDENCE, Extrapolator, hypotheses_of
from curvecast.beyond.hypotheses import Hypotheses
from curvecast.beyond.posterior import Posterior
from curvecast.errors import InputError
from curvecast.forecasting import cautions
from curvecast.forecasting.bands import TREND_MULTIPLES, band, trend_of
from curvecast.forecasting.floor import proven_floor
from curvecast.forecasting.sizes import default_sizes, fewest_trusted, peaks_of
from curvecast.inside.estimate import Estimate
from curvecast.inside.heights import Heights
from curvecast.records.trend import Trend
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.results.forecasts import curve_of

_RATE_PEAK_SHARE = 0.3
"""An error rate levels off at chance, so it feels this share of a peak's noise."""
_ESTIMATORS_REACH = 30
"""Times the pilot. An estimator shows no floor, and its forecast has been checked so far."""


class Projection:
    def __init__(self, heights: Heights, calibration: Calibration = CALIBRATION) -> None:
        self.heights = heights
        self.problem = heights.problem
        self.calibration = calibration
        self.metric = self.problem.metric
        self.baseline = self.problem.baseline
        self.rows = self.problem.data.in_hand
        self.fewest = fewest_trusted(self.problem.data)
        self.farthest = cautions.farthest_trusted(self.problem.data)
        self.farthest_promised = self.farthest
        """The largest count of labels that a plan may call enough."""
        if self.problem.has_estimator:
            self.farthest_promised = min(self.farthest, _ESTIMATORS_REACH * self.rows)
        self.penalties = self.problem.penalties

    def default_sizes(self, lam: ArrayLike | str = "best", reach: float = 10) -> NDArray[np.int64]:
        return default_sizes(self.problem, self.peaks(lam), reach)

    def peaks(self, lam: ArrayLike | str) -> list[int]:
        return [] if isinstance(lam, str) or np.size(lam) > 1 else peaks_of(self.heights)

    @cached_property
    def floor(self) -> float:
        fair = self.heights if self.problem.data.at_random is None else self._after_chosen.of_random
        return proven_floor(fair.pilot)

    @cached_property
    def shown_error(self) -> float:
        """The lowest that an estimator has shown, on its training rows. Below that it may stall."""
        if not self.problem.has_estimator:
            return -np.inf
        last = self.heights.estimate(self.heights.largest_size, None)
        (today,) = self.estimates(np.array([self.rows * 1.0]), None)
        return float(np.fmin(last.train_error, today.test_error))

    def hurried(self) -> "Projection":
        heights = self.heights.hurried()
        return self if heights is self.heights else Projection(heights, self.calibration)

    def estimates(
        self, n: Floats, lam: Floats | None, progress: Progress | None = None
    ) -> list[Estimate]:
        learner = self.problem.learner
        if lam is not None and not (lam.all() or learner.loss.quadratic or learner.l1):
            raise InputError(
                f"With lam=0 the {learner.loss.name} loss has no unique minimum on rows that "
                "it can separate or fit exactly. Use a small positive lam."
            )
        order = np.argsort(n, kind="stable")
        is_inside = n[order] <= self.heights.largest_size
        found: dict[int, Estimate] = {}
        with np.errstate(all="ignore"):
            for source, chosen in (
                (self.heights.estimates, is_inside),
                (self._beyond, ~is_inside),
            ):
                points = order[chosen]
                if not len(points):
                    continue
                estimates = source(n[points], None if lam is None else lam[points])
                for index, estimate in zip(points.tolist(), estimates, strict=True):
                    found[index] = estimate
                    if progress:
                        progress(len(found), len(n))
            peak_noise = self._peak_noise(n, lam)
        return [found[index].widened(log_sd) for index, log_sd in enumerate(peak_noise)]

    def bands(self, n: Floats, estimates: list[Estimate]) -> tuple[Floats, Floats]:
        pairs = zip(estimates, n, strict=True)
        low, high = np.array([band(*pair, self.problem) for pair in pairs]).T
        return low, high

    @cached_property
    def shows_learning(self) -> bool:
        """Whether the pilot has more likely than not shown that there is anything to learn."""
        with np.errstate(all="ignore"):
            # The theory's evidence is often enough, and needs no further height.
            evidence = (Posterior.of(each).evidence for each in self.hypotheses)
            is_evident = any(each >= ENOUGH_EVIDENCE for each in evidence)
            return is_evident or self._extrapolator.belief >= 0.5

    def curve(self, n: NDArray[np.int64], lam: Floats | None, estimates: list[Estimate]) -> Curve:
        problem = self.problem
        low, high = self.bands(n * 1.0, estimates)
        test_error = np.array([each.test_error for each in estimates])
        causes = {each.failure for each in estimates} - {""}
        if problem.has_estimator and np.isnan(test_error).all():
            raise InputError(f"{problem.learner.name} could not be fitted. {'; '.join(causes)}.")
        cautions.warn_of_scarce_classes(problem, n)
        cautions.warn_of_long_reach(self.rows, self.farthest, n)
        cautions.warn_of_lost_fits(estimates)
        if lam is not None:
            cautions.warn_of_peak(self.heights, n, test_error)
        is_beyond = n > self.rows
        if is_beyond.any():
            cautions.warn_of_no_signal(self.shows_learning)
        is_doubtful = problem.baseline > 0 and not (high < problem.baseline).any()
        curve = curve_of(
            problem,
            self.heights.method_at(n * 1.0, lam),
            n=n,
            lam=np.array([each.lam for each in estimates]),
            threshold=self.thresholds(estimates),
            test_error=test_error,
            low=low,
            high=high,
            train_error=np.array([each.train_error for each in estimates]),
            extrapolated=is_beyond,
            converged=~np.isnan(test_error),
            trend=self.trend(n * 1.0, lam, estimates),
            shows_learning=self.shows_learning if is_beyond.any() or is_doubtful else None,
        )
        remedy = "A larger lam, or a larger size, is better conditioned."
        return warn_of_failures(curve, "" if problem.has_estimator else remedy, causes)

    def thresholds(self, estimates: list[Estimate]) -> Floats | None:
        is_tuned = self.problem.tunes_threshold
        return np.array([each.threshold for each in estimates]) if is_tuned else None

    def trend(self, n: Floats, lam: Floats | None, estimates: list[Estimate]) -> Trend:
        """Once one size is beyond the pilot, more of them cost next to nothing."""
        rows = self.rows
        largest = self.heights.largest_size
        if n.max() > rows and (lam is None or not np.ptp(lam)):
            more = np.r_[largest, rows * TREND_MULTIPLES]
            # Under a fixed penalty each is a solution of the theory's equations.
            more = np.setdiff1d(more if lam is None else more[more <= max(n.max(), 10 * rows)], n)
            estimates = estimates + self.estimates(more, None if lam is None else lam[0] + 0 * more)
            n = np.r_[n, more]
        sizes, first = np.unique(n, return_index=True)
        estimates = [estimates[k] for k in first]
        trend = trend_of(sizes, estimates, largest, self.calibration)
        return replace(trend, threshold=self.thresholds(estimates))

    def _beyond(self, n: Floats, lam: Floats | None) -> list[Estimate]:
        largest = self.heights.largest_size
        if self.problem.metric.rough and n.max() <= len(self.problem.data):
            # A metric that can be negative has no shape, but these sizes are next to the largest.
            penalties = [None] * len(n) if lam is None else lam.tolist()
            nearest = [self.heights.estimate(largest, each) for each in penalties]
            if nearest[0].test_error < 0:
                return nearest
        if self.problem.data.at_random is None or n.max() <= self.rows:
            return self._extrapolator.estimates(n, lam)
        today = self._extrapolator.estimates(np.minimum(n, self.rows), lam)
        return self._after_chosen.carried(today, n, lam)

    def _peak_noise(self, n: Floats, lam: Floats | None) -> Floats:
        pilot = self.heights.pilot
        learner = self.problem.learner
        if lam is None or pilot is None or not learner.loss.quadratic or learner.l1:
            return np.zeros(len(n))
        rows = len(pilot)
        lam = lam / self.problem.mean_weight
        noise = pilot.ridge.peak_noise(np.minimum(n, rows), lam) * np.minimum(rows / n, 1)
        if self.problem.metric.is_rate:
            noise *= _RATE_PEAK_SHARE
        return np.nan_to_num(noise)

    @cached_property
    def hypotheses(self) -> list[Hypotheses]:
        return hypotheses_of(self.heights)

    @cached_property
    def _extrapolator(self) -> Extrapolator:
        return Extrapolator(self.heights, self.hypotheses, self.calibration)

    @cached_property
    def _after_chosen(self) -> AfterChosen:
        return AfterChosen(self.problem, self.calibration)
