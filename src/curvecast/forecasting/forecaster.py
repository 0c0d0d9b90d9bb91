"""One pilot's curve at any size: heights inside it, the shape beyond it, and the band."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Progress
from curvecast.beyond.calibration import CALIBRATION, Calibration
from curvecast.beyond.extrapolator import Extrapolator
from curvecast.beyond.fading import with_fading_l1
from curvecast.errors import InputError
from curvecast.forecasting import cautions
from curvecast.forecasting.bands import band, trend_of
from curvecast.forecasting.methods import checked_method, choose_heights
from curvecast.forecasting.study import Study
from curvecast.inside.estimate import Estimate, Heights
from curvecast.learners.problem import Problem
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.results.forecasts import curve_of
from curvecast.results.trend import Trend

_TREND_MULTIPLES = np.array([1, 1.2, 1.5, 2, 3, 5, 7, 10, 20, 50, 100])


def read_rows(problem: Problem) -> Study:
    checked_method(problem)  # Before the costly part.
    study = Study(problem)
    if study.copies:
        cautions.warn_of_copies(study.copies.repeats, len(study))
    return study


class Forecaster:
    def __init__(
        self, study: Study, heights: Heights, calibration: Calibration = CALIBRATION
    ) -> None:
        self.study = study
        self.problem = study.problem
        self.calibration = calibration
        self._heights = heights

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
        is_inside = n[order] <= self._heights.largest_size
        found: dict[int, Estimate] = {}
        with np.errstate(all="ignore"):
            for source, chosen in (
                (self._heights.estimates, is_inside),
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
        low, high = np.array([band(*pair, self.problem, self.calibration) for pair in pairs]).T
        return low, high

    @property
    def belief(self) -> float:
        """How far the pilot has shown that there is anything to learn, from 0 to 1."""
        return self._extrapolator.belief

    def curve(self, n: NDArray[np.int64], lam: Floats | None, estimates: list[Estimate]) -> Curve:
        problem = self.problem
        low, high = self.bands(n * 1.0, estimates)
        test_error = np.array([each.test_error for each in estimates])
        causes = "; ".join(sorted({each.failure for each in estimates} - {""}))
        if problem.has_estimator and np.isnan(test_error).all():
            raise InputError(f"{problem.learner.name} could not be fitted. {causes}.")
        cautions.warn_of_scarce_classes(problem, n)
        cautions.warn_of_long_reach(problem.data, n)
        cautions.warn_of_lost_fits(estimates)
        if lam is not None:
            cautions.warn_of_peak(self.study, n, test_error)
        shows_learning = None
        if n.max() > len(problem.data):
            cautions.warn_of_no_signal(self.belief)
            shows_learning = cautions.shows_learning(self.belief)
        curve = curve_of(
            problem,
            self._heights.name,
            n=n,
            lam=np.array([each.lam for each in estimates]),
            test_error=test_error,
            low=low,
            high=high,
            train_error=np.array([each.train_error for each in estimates]),
            extrapolated=n > len(problem.data),
            converged=~np.isnan(test_error),
            trend=self.trend(n * 1.0, lam, estimates),
            alarms=cautions.alarms(self.study),
            shows_learning=shows_learning,
        )
        remedy = (
            ""
            if problem.has_estimator
            else " A larger lam, or a larger size, is better conditioned."
        )
        return warn_of_failures(
            curve, (f"The cause: {causes}.{remedy}" if causes else remedy).strip()
        )

    def trend(self, n: Floats, lam: Floats | None, estimates: list[Estimate]) -> Trend:
        """Once one size is beyond the pilot, more of them cost next to nothing."""
        rows = len(self.problem.data)
        largest = self._heights.largest_size
        if n.max() > rows and (lam is None or not np.ptp(lam)):
            more = np.r_[largest, rows * _TREND_MULTIPLES]
            # Under a fixed penalty each is a solution of the theory's equations.
            more = np.setdiff1d(more if lam is None else more[more <= max(n.max(), 10 * rows)], n)
            estimates = estimates + self.estimates(more, None if lam is None else lam[0] + 0 * more)
            n = np.r_[n, more]
        sizes, first = np.unique(n, return_index=True)
        return trend_of(sizes, [estimates[k] for k in first], largest, self.calibration)

    def _beyond(self, n: Floats, lam: Floats | None) -> list[Estimate]:
        largest = self._heights.largest_size
        if self.problem.metric.rough and n.max() <= len(self.problem.data):
            # A metric that can be negative has no shape, but these sizes are next to the largest.
            penalties = [None] * len(n) if lam is None else lam.tolist()
            nearest = [self._heights.estimate(largest, each) for each in penalties]
            if nearest[0].test_error < 0:
                return nearest
        estimates = self._extrapolator.estimates(n, lam)
        return self._with_fading_l1(n, estimates, lam) if self.problem.learner.l1 else estimates

    def _with_fading_l1(self, n: Floats, own: list[Estimate], lam: Floats | None) -> list[Estimate]:
        largest = self._heights.largest_size
        at_largest, *plain = self._without_l1.estimates(np.r_[largest, n], None)
        faded = []
        for index, size in enumerate(n):
            anchor = self._heights.estimate(largest, None if lam is None else lam[index])
            harm = np.log(np.divide(anchor.test_error, at_largest.test_error))
            faded.append(with_fading_l1(own[index], plain[index], harm, largest / size))
        return faded

    @cached_property
    def _without_l1(self) -> "Forecaster":
        learner = replace(self.problem.learner, penalty=None)
        study = Study(replace(self.problem, learner=learner, method="auto"))
        heights = choose_heights(study, np.array([self._heights.largest_size]), None)
        return Forecaster(study, heights, self.calibration)

    def _peak_noise(self, n: Floats, lam: Floats | None) -> Floats:
        pilot = self.study.pilot
        learner = self.problem.learner
        if lam is None or pilot is None or not learner.loss.quadratic or learner.l1:
            return np.zeros(len(n))
        rows = len(pilot)
        lam = lam / self.problem.mean_weight
        noise = pilot.ridge.peak_noise(np.minimum(n, rows), lam) * np.minimum(rows / n, 1)
        if self.problem.metric.is_rate:
            noise *= self.calibration.rate_peak_share
        return np.nan_to_num(noise)

    @cached_property
    def _extrapolator(self) -> Extrapolator:
        return Extrapolator(self.study, self._heights, self.calibration)
