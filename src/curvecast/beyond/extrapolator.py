"""The pilot's own last estimate, its anchor, carried forward along the model's curve."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from curvecast.arrays import TINY, Floats, Indices
from curvecast.beyond.best_ridge import BestRidge
from curvecast.beyond.calibration import Calibration
from curvecast.beyond.hypotheses import Hypotheses
from curvecast.beyond.penalty import PenaltyModel
from curvecast.beyond.posterior import Posterior
from curvecast.beyond.shape import Shape
from curvecast.beyond.stand_in import pilots_of
from curvecast.errors import InputError
from curvecast.inside.estimate import Estimate
from curvecast.inside.heights import Heights
from curvecast.inside.pilot import Pilot
from curvecast.inside.resampled.heights import Resampled
from curvecast.records.trend import BAND_DEVIATIONS

ENOUGH_EVIDENCE = 2.5
"""The log Bayes factor against pure noise at which the odds are taken as even."""
_LEAD_DISCOUNT = 3.0
"""What is taken off the log likelihood of a lead over the baseline, for having tuned lam."""
_LAM_LEEWAY = 5.0
"""The most by which the best lam is a multiple of the model's, or the model's of it."""
_LEAST_HARM = 0.05
"""The harm, in log error, below which a fixed penalty's misfit fades as 1/n."""
_WEAK_RANKING_DOUBT = 0.3
"""How far a score such as AUC may yet fall from the baseline, as a deviation in log error."""
_RAW_SCORES_DOUBT = 0.35
"""The deviation of a ranking by many classes' raw scores, which a weaker penalty can spoil."""
_PENALTIES_TRIED = 5


class _Course(NamedTuple):
    """A curve whose first size is the anchor's, and its standard deviations in log error."""

    sizes: Floats
    error: Floats
    log_sd_below: Floats
    log_sd_above: Floats

    def at(self, points: Indices) -> "_Course":
        return _Course(*(part[points] for part in self))

    def met_from(self, height: float) -> "_Course":
        """One that starts at this height, and whose gap to this one fades as 1/n."""
        nearness = 1 - _distance(self.sizes)
        harm = np.log((height + TINY) / (self.error[0] + TINY))
        # While l1 holds weights at zero, its harm fades more slowly.
        doubt = abs(harm) * (np.sqrt(nearness) - nearness)
        return _Course(
            self.sizes,
            self.error * np.exp(harm * nearness),
            np.hypot(self.log_sd_below, doubt),
            np.hypot(self.log_sd_above, doubt),
        )


def hypotheses_of(heights: Heights) -> list[Hypotheses]:
    """Of a linear model's own features. An estimator has those of its stand-ins, if any."""
    if heights.problem.data.is_truncated:  # Further rows will find use for the axes that it lacks.
        return [Hypotheses.of(Pilot.of_sample(heights.problem))]
    pilots = [heights.pilot] if heights.pilot else pilots_of(heights.problem)
    return [Hypotheses.of(pilot) for pilot in pilots]


class Extrapolator:
    def __init__(
        self, heights: Heights, hypotheses: list[Hypotheses], calibration: Calibration
    ) -> None:
        self._problem = heights.problem
        self._hypotheses = hypotheses
        self._heights = heights
        self._calibration = calibration
        self._anchor = heights.estimate(heights.largest_size, None)
        if self._anchor.test_error < 0:
            raise InputError(
                f"The metric is {self._anchor.test_error:.3g} on the pilot, but only one that is "
                "never negative can be carried beyond it. Use 1 − accuracy, say, not −accuracy."
            )
        self._posteriors = [Posterior.of(each) for each in hypotheses]
        self._shape = Shape(heights, self._posteriors, calibration)

    def estimates(self, n: Floats, lam: Floats | None) -> list[Estimate]:
        """For sizes past the largest that has a height."""
        course = self._best_course(np.r_[self._heights.largest_size, n])
        if self._problem.has_estimator:
            # Nothing tells how its training error moves, so that is held where it is.
            train_share = np.minimum(self._anchor.train_error / (course.error + TINY), 1)
            return self._assemble(course, np.nan * course.sizes, train_share, self._anchor)
        best = self._posteriors[0].best_ridge(course.sizes)
        if lam is None:
            best_lam = self._best_penalties(course.sizes, best.lam)
            if self._problem.learner.l1:
                course = self._with_l1(course, self._anchor)
            return self._assemble(course, best_lam, best.train_share, self._anchor)
        found: dict[int, Estimate] = {}
        for penalty in np.unique(lam):
            (chosen,) = np.nonzero(lam == penalty)
            points = np.r_[0, chosen + 1]
            best_there = BestRidge(*(part[points] for part in best))
            estimates = self._at_penalty(course.at(points), penalty, best_there)
            found |= dict(zip(chosen.tolist(), estimates, strict=True))
        return [found[index] for index in range(len(n))]

    @property
    def belief(self) -> float:
        """How far the pilot has shown that there is anything to learn, from 0 to 1."""
        # An anchor well below the baseline is evidence too, and needs no Gaussian model.
        anchor = self._anchor
        lead = max(self._problem.baseline - anchor.test_error, 0) / (anchor.noise + 1e-100)
        evidence = max([lead**2 / 2 - _LEAD_DISCOUNT, *(p.evidence for p in self._posteriors)])
        return float(expit(2 * (evidence - ENOUGH_EVIDENCE)))

    @cached_property
    def _penalties(self) -> PenaltyModel:
        return PenaltyModel(self._problem, self._posteriors[0])

    def _best_penalties(self, sizes: Floats, of_ridge: Floats) -> Floats:
        """The pilot's own choice is noisy, so it gives way gradually to the model's."""
        modelled = self._heights.curvature * of_ridge
        own = np.log(max(self._anchor.lam, TINY))
        leeway = np.log(_LAM_LEEWAY)
        kept = np.clip((own - np.log(modelled)) / 2, -leeway, leeway)
        nearness = (sizes[0] / sizes) ** 2
        lam = np.exp(nearness * own + (1 - nearness) * (np.log(modelled) + kept))
        if not self._problem.data.drift:
            return lam
        # What guards against drift must keep its weight against a sum over more rows.
        guard = self._anchor.lam - _LAM_LEEWAY * modelled[0]
        return np.maximum(lam, guard * sizes / sizes[0])

    def _best_course(self, sizes: Floats) -> _Course:
        tuned = self._calibration
        height = self._anchor.test_error
        fall, *variances = self._shape.falls(sizes)
        decades = np.log10(sizes / sizes[0])
        of_small_pilot = (tuned.small_pilot_rows / len(self._problem.data)) ** 2 * decades
        variance_below, variance_above = np.array(variances) + of_small_pilot

        # Labels that may well be noise are forecast to stay at the baseline.
        way_back = min(self._problem.baseline - height, 2 * self._anchor.noise)
        if_noise = height + _distance(sizes) * way_back
        # More rows of the past do nothing for the part of the error that comes from drift.
        lasting = self._problem.data.drift
        if_learnable = height * (lasting + (1 - lasting) * np.exp(-fall))
        error = if_noise + self.belief * (if_learnable - if_noise)
        withheld_fall = np.log(np.maximum(error, TINY) / np.maximum(if_learnable, TINY))
        # If there is something to learn after all, the lower edge reaches that course.
        below = np.hypot(np.sqrt(variance_below), withheld_fall / BAND_DEVIATIONS)
        above = np.sqrt(variance_above * self.belief)
        more_below, more_above = np.outer(self._doubts_of_metric(), _distance(sizes))
        return _Course(sizes, error, np.hypot(below, more_below), np.hypot(above, more_above))

    def _doubts_of_metric(self) -> tuple[float, float]:
        """Below and above, for scores that move in ways which the squared error does not show."""
        problem = self._problem
        metric = problem.metric
        if not (metric.rough and problem.task.is_classification):
            return 0.0, 0.0
        weakness = min(self._anchor.test_error / (problem.baseline + TINY), 1) ** 2
        is_raw = problem.is_softmax and metric.ranks_rows and not metric.needs_log_odds
        return _WEAK_RANKING_DOUBT * weakness, _RAW_SCORES_DOUBT * is_raw

    def _at_penalty(self, best: _Course, lam: float, best_ridge: BestRidge) -> list[Estimate]:
        sizes = best.sizes
        metric = self._problem.metric
        is_rate = metric.is_rate
        anchor = self._heights.estimate(sizes[0], lam)
        penalties = np.full(len(sizes), lam)
        if self._problem.learner.l1:
            # The model of a penalty knows no l1, which keeps away the peak of a small lam.
            return self._assemble(self._with_l1(best, anchor), penalties, _distance(sizes), anchor)
        unweighted = penalties / self._problem.mean_weight
        near_best = best_ridge.lam * self._heights.curvature / self._problem.mean_weight
        error = self._penalties.worsened(best.error, sizes, unweighted, near_best)
        ridge = self._penalties.ridge(sizes, penalties / self._heights.curvature)

        # The model's miss at the pilot's size fades as the penalty's own harm does.
        harm = np.clip(np.log(ridge.test_error / best_ridge.test_error), 0, 10)
        harm += _LEAST_HARM * sizes[0] / sizes
        resolution = 1 / len(self._problem.data) if is_rate else TINY
        miss = np.log((anchor.test_error + resolution) / (error[0] + resolution))
        if np.isinf([anchor.test_error, error[0]]).any():
            miss = 0
        error = (error + resolution) * np.exp(miss * np.minimum(harm / harm[0], 1)) - resolution
        error = np.clip(error, 0, 1 if is_rate else np.inf)
        if metric.rough and is_rate and not metric.needs_scores:
            error = np.fmax(error, self._held_back(best, lam))
        if lasting := self._problem.data.drift:
            error = lasting * anchor.test_error + (1 - lasting) * error

        excess = np.clip(np.nan_to_num(np.log(error / best.error)), 0, 3)
        log_sd = (
            self._calibration.penalty_misfit_share
            * np.maximum(excess, abs(miss))
            * _distance(sizes)
        )
        below = np.hypot(best.log_sd_below, log_sd)
        above = np.hypot(best.log_sd_above, log_sd)
        if not np.isfinite(anchor.test_error):
            anchor = self._anchor
        train_share = ridge.train_error / ridge.test_error
        return self._assemble(_Course(sizes, error, below, above), penalties, train_share, anchor)

    def _held_back(self, best: _Course, lam: float) -> Floats:
        """What too strong a lam leaves of a score such as recall, which the theory does not know.

        It shrinks the model at n as much as a lam that is N/n times as large does in the pilot.
        """
        if lam <= self._anchor.lam:
            return best.error
        largest = best.sizes[0]
        tried = np.geomspace(self._anchor.lam, lam, _PENALTIES_TRIED)
        scores = np.array([1 - self._heights.estimate(largest, each).test_error for each in tried])
        kept = np.interp(np.log(lam * largest / best.sizes), np.log(tried), scores)
        return 1 - (1 - best.error) * np.minimum(kept / (scores[0] + TINY), 1)

    def _with_l1(self, best: _Course, anchor: Estimate) -> _Course:
        """A fixed l1, like a fixed lam, weighs against a sum over the rows, so its harm fades.

        The course heads for the better of two: the best lam's with this l1, and without it.
        """
        own = best.met_from(anchor.test_error)
        plain = self._without_l1._best_course(best.sizes)
        if not plain.error[0] < anchor.test_error:
            return own
        plain = plain.met_from(anchor.test_error)
        is_lower = plain.error < own.error
        return _Course(*(np.where(is_lower, *parts) for parts in zip(plain, own, strict=True)))

    @cached_property
    def _without_l1(self) -> "Extrapolator":
        assert self._heights.pilot
        problem = replace(self._problem, learner=replace(self._problem.learner, penalty=None))
        heights = Resampled.of_linear_model(replace(self._heights.pilot, problem=problem))
        return Extrapolator(heights, self._hypotheses, self._calibration)

    def _assemble(
        self, course: _Course, lam: Floats, train_share: Floats, anchor: Estimate
    ) -> list[Estimate]:
        """The estimates after the anchor. `train_share` is the model's train over test error."""
        finite = np.where(np.isfinite(course.error), course.error, 0)
        train_error = finite * (1 - _generalisation_gap(train_share, anchor))
        height = max(anchor.test_error, anchor.noise, 1e-100)
        noise_scale = finite / height
        return [
            Estimate(
                lam[k],
                course.error[k],
                train_error[k],
                noise_scale[k] * anchor.deviations,
                course.log_sd_below[k],
                course.log_sd_above[k],
                threshold=anchor.threshold,
            )
            for k in range(1, len(course.sizes))
        ]


def _distance(sizes: Floats) -> Floats:
    """The share of each training set that lies beyond the first size."""
    return 1 - sizes[0] / sizes


def _generalisation_gap(train_share: Floats, anchor: Estimate) -> Floats:
    """1 − train/test beyond the pilot: the model's, bent to meet the anchor's."""
    model = np.clip(1 - np.nan_to_num(train_share), 1e-12, 1)
    own = 1 - anchor.train_error / anchor.test_error if anchor.test_error > 0 else model[0]
    return np.clip(model * own / model[0], 0, 1)
