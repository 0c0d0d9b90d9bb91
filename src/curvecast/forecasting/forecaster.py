"""One pilot's curve at any size: heights inside it, the shape beyond it, and the band."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Progress
from curvecast.empirical.pilot import Pilot
from curvecast.errors import InputError
from curvecast.forecasting import cautions
from curvecast.forecasting.bands import band
from curvecast.forecasting.beyond.calibration import CALIBRATION, Calibration
from curvecast.forecasting.beyond.extrapolator import Extrapolator
from curvecast.forecasting.methods import checked_method
from curvecast.learner.problem import Problem
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.results.estimate import Estimate, Heights


def read_pilot(problem: Problem) -> Pilot:
    checked_method(problem)  # Before the costly part.
    pilot = Pilot.of(problem)
    cautions.warn_of_twins(problem.data, pilot.fingerprints)
    return pilot


class Forecaster:
    def __init__(
        self, pilot: Pilot, heights: Heights, calibration: Calibration = CALIBRATION
    ) -> None:
        self.pilot = pilot
        self.problem = pilot.problem
        self.calibration = calibration
        self._heights = heights

    def estimates(
        self, n: Floats, lam: Floats | None, progress: Progress | None = None
    ) -> list[Estimate]:
        loss = self.problem.learner.loss
        if lam is not None and not lam.all() and not loss.quadratic:
            raise InputError(
                f"With lam=0 the {loss.name} loss has no unique minimum on rows that "
                "it can separate or fit exactly. Use a small positive lam."
            )
        order = np.argsort(n, kind="stable")
        is_inside = n[order] <= self._heights.largest_size
        found: dict[int, Estimate] = {}
        with np.errstate(all="ignore"):
            for inside in (True, False):
                points = order[is_inside == inside]
                if not len(points):
                    continue
                source = self._heights if inside else self._extrapolator
                estimates = source.estimates(n[points], None if lam is None else lam[points])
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

    def curve(self, n: NDArray[np.int64], estimates: list[Estimate]) -> Curve:
        problem = self.problem
        low, high = self.bands(n * 1.0, estimates)
        test_error = np.array([each.test_error for each in estimates])
        cautions.warn_of_scarce_classes(problem, n)
        cautions.warn_of_long_reach(problem.data, n)
        if n.max() > len(problem.data):
            cautions.warn_of_no_signal(self._extrapolator.belief)
        curve = Curve(
            task=problem.task.name,
            loss=problem.learner.loss.name,
            metric=problem.metric.name,
            baseline=problem.baseline,
            method=self._heights.name,
            n=n,
            lam=np.array([each.lam for each in estimates]),
            test_error=test_error,
            low=low,
            high=high,
            train_error=np.array([each.train_error for each in estimates]),
            extrapolated=n > len(problem.data),
            converged=~np.isnan(test_error),
        )
        reasons = "; ".join(sorted({each.failure for each in estimates} - {""}))
        remedy = "A larger lam, or a larger size, is better conditioned."
        return warn_of_failures(curve, f"The cause: {reasons}. {remedy}" if reasons else remedy)

    def _peak_noise(self, n: Floats, lam: Floats | None) -> Floats:
        if lam is None or not self.problem.learner.loss.quadratic:
            return np.zeros(len(n))
        rows = len(self.pilot)
        noise = self.pilot.ridge.peak_noise(np.minimum(n, rows), lam) * np.minimum(rows / n, 1)
        if self.problem.metric.is_rate:
            noise *= self.calibration.rate_peak_share
        return np.nan_to_num(noise)

    @cached_property
    def _extrapolator(self) -> Extrapolator:
        return Extrapolator(self.pilot, self._heights, self.calibration)
