"""The pilot's own last estimate, carried forward along the model's curve."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from curvecast.arrays import Floats
from curvecast.empirical.beyond.link import Link
from curvecast.empirical.beyond.luck import luck
from curvecast.empirical.beyond.penalty import PenaltyModel
from curvecast.empirical.beyond.posterior import Posterior
from curvecast.empirical.estimate import BAND_DEVIATIONS, Estimate, Estimator
from curvecast.empirical.pilot import Pilot
from curvecast.errors import InputError

_MODEL_LEVEL_SHARE = 0.5
_ENOUGH_EVIDENCE = 2.5
"""A log Bayes factor."""
_MISFIT_SHARE, _NOISE_GROWTH = 0.25, 0.08


class _Course(NamedTuple):
    """The curve at the best penalty, and its standard deviations in log error."""

    error: Floats
    doubt_below: Floats
    doubt_above: Floats


class Extrapolator:
    def __init__(self, pilot: Pilot, inside: Estimator, pooled: NDArray[Any] | None) -> None:
        self._pilot, self._problem, self._inside = pilot, pilot.problem, inside
        self._start = inside.largest_size
        self._anchor = inside.estimate(self._start, None)
        if self._anchor.test_error < 0:
            raise InputError(
                f"The metric is {self._anchor.test_error:.3g} on the pilot, but only one that is "
                "never negative can be carried beyond it. Use 1 − accuracy, say, not −accuracy."
            )
        self._posterior = Posterior.of(pilot, pooled)
        self._penalties = PenaltyModel(self._problem, self._posterior)
        self._luck = luck(pilot, pooled, self._anchor)
        self._link = Link.of(self._problem, self._posterior, inside)

    def estimates(self, n: Floats, lam: Floats | None) -> list[Estimate]:
        """For sizes past the inside method's largest."""
        sizes = np.r_[self._start, n]
        least, below, above = self._best_course(sizes)
        best = self._penalties.ridge(sizes, None)
        if lam is None:
            # The pilot's own choice is noisy, so it gives way in part to the model's.
            own = self._anchor.lam / best.lam[0]
            trust = 1 - (1 - self._start / n) / 2
            lam = best.lam[1:] * own**trust * self._inside.curvature ** (1 - trust)
            error, gap = least[1:], _gap(best.train_error / best.test_error, self._anchor)
            return self._assemble(n, lam, error, gap, below[1:], above[1:], self._anchor)
        found: dict[int, Estimate] = {}
        for penalty in np.unique(lam):
            (at,) = np.nonzero(lam == penalty)
            points = np.r_[0, at + 1]
            course = _Course(least[points], below[points], above[points])
            estimates = self._at_penalty(sizes[points], penalty, course, best.test_error[points])
            found |= dict(zip(at.tolist(), estimates, strict=True))
        return [found[index] for index in range(len(n))]

    @property
    def belief(self) -> float:
        """How far the pilot has shown that there is anything to learn, from 0 to 1."""
        # An anchor well below the baseline is evidence too, and needs no Gaussian model.
        lead = max(self._problem.baseline - self._anchor.test_error, 0) / (
            self._anchor.noise + 1e-100
        )
        return float(expit(2 * (max(self._posterior.evidence, lead**2 / 2 - 3) - _ENOUGH_EVIDENCE)))

    def _best_course(self, sizes: Floats) -> _Course:
        posterior, anchor, far = self._posterior, self._anchor.test_error, 1 - sizes[0] / sizes
        log_risks = np.log(posterior.least_risks(sizes)).reshape(-1, len(sizes))
        weights, falls = posterior.weights.ravel(), -self._link.fall(log_risks[:, :1] - log_risks)
        fall = weights @ falls
        spread = weights @ (falls - fall) ** 2 + (_MISFIT_SHARE * fall) ** 2
        spread += (5 / len(self._pilot)) ** 2 * np.log10(sizes / sizes[0])
        quiet = np.quantile(
            falls, 0.25, axis=0, weights=posterior.open_weights.ravel(), method="inverted_cdf"
        )
        level = self._luck
        if self._problem.is_ridge and anchor > 0:
            # Rows of high leverage make the held-out error noisy, and matter less as n grows.
            unit = float(self._problem.metric(np.ones(1), np.zeros(1)))
            mismatch = weights @ log_risks[:, 0] + np.log(unit / anchor)
            level += _MODEL_LEVEL_SHARE * max(mismatch, -2)
        # The level is corrected gradually, and never so far that the curve would rise.
        fall = fall + np.minimum(far * level, -0.9 * fall)
        # Labels that may well be noise are forecast to stay at the baseline.
        belief = self.belief
        flat = anchor + far * min(self._problem.baseline - anchor, 2 * self._anchor.noise)
        learning = anchor * np.exp(fall)
        error = flat + belief * (learning - flat)
        hope = np.log(np.maximum(error, 1e-300) / np.maximum(learning, 1e-300))
        below = np.maximum(np.sqrt(spread + hope**2 / 4), (fall - quiet) / BAND_DEVIATIONS)
        return _Course(error, below, np.sqrt(spread) * np.sqrt(belief))

    def _at_penalty(
        self, sizes: Floats, lam: float, course: _Course, best_risk: Floats
    ) -> list[Estimate]:
        anchor, penalties = self._inside.estimate(self._start, lam), np.full(len(sizes), lam)
        error = self._penalties.worsened(course.error, sizes, penalties)
        ridge = self._penalties.ridge(sizes, penalties / self._inside.curvature)
        # The model's miss at the pilot's size fades as the penalty's own harm does.
        harm = np.clip(np.log(ridge.test_error / best_risk), 0, 10) + 0.05 * sizes[0] / sizes
        one_row = self._problem.metric.rate / len(self._pilot) + 1e-300
        miss = np.log((anchor.test_error + one_row) / (error[0] + one_row))
        miss = 0 if np.isinf([anchor.test_error, error[0]]).any() else miss
        error = (error + one_row) * np.exp(miss * np.minimum(harm / harm[0], 1)) - one_row
        error = np.clip(error, 0, 1 if self._problem.metric.rate else np.inf)
        excess = np.clip(np.nan_to_num(np.log(error / course.error)), 0, 3)
        doubt = _MISFIT_SHARE * np.maximum(excess, np.abs(miss)) * (1 - sizes[0] / sizes)
        below, above = (np.hypot(side, doubt)[1:] for side in course[1:])
        if not np.isfinite(anchor.test_error):
            anchor = self._anchor
        gap = _gap(ridge.train_error / ridge.test_error, anchor)
        return self._assemble(sizes[1:], penalties[1:], error[1:], gap, below, above, anchor)

    def _assemble(
        self,
        n: Floats,
        lam: Floats,
        error: Floats,
        gap: Floats,
        below: Floats,
        above: Floats,
        anchor: Estimate,
    ) -> list[Estimate]:
        finite = np.where(np.isfinite(error), error, 0)
        # A pilot that looks easy by luck also promises a steeper fall.
        growth = 1 + _NOISE_GROWTH * np.minimum(np.log10(n / self._start), 3)
        noise = growth * finite / max(anchor.test_error, anchor.noise, 1e-100)
        columns = zip(lam, error, finite * (1 - gap), noise, below, above, strict=True)
        return [
            Estimate(penalty, test, train, scale * anchor.deviations, *doubts)
            for penalty, test, train, scale, *doubts in columns
        ]


def _gap(train_share: Floats, anchor: Estimate) -> Floats:
    """1 − train/test beyond the pilot: the model's, bent to meet the anchor's."""
    model = np.clip(1 - np.nan_to_num(train_share), 1e-12, 1)
    own = 1 - anchor.train_error / anchor.test_error if anchor.test_error > 0 else model[0]
    return np.clip(model[1:] * own / model[0], 0, 1)
