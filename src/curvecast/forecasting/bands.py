"""How far an estimate can be trusted: its 90% band, and whether it differs from another."""

import numpy as np

from curvecast.arrays import Floats
from curvecast.beyond.calibration import Calibration
from curvecast.inside.estimate import SHARED_ROWS, Estimate
from curvecast.problem import Problem
from curvecast.records.trend import BAND_DEVIATIONS, Trend

TREND_MULTIPLES = np.array([1, 1.2, 1.5, 2, 3, 5, 7, 10, 20, 50, 100])
_CLEAR_DEVIATIONS = 1.96
_LEAST_LEAD = 0.005
"""A relative lead below this is never clear."""
_FEW_ROWS = 1.5
"""The method's relative error inside the pilot is this over n."""
_LARGEST_STRETCH = 0.5
_ONE_SIDED_NOISE = 1.2
"""Precision and recall may be better by this much more of the noise: a pilot with a weak signal
gets a model that hardly predicts."""
_INSIDE_FALL_SHARE = 0.11
"""The deviation of a fall inside the pilot, as a share of it."""


def band(estimate: Estimate, n: float, problem: Problem) -> tuple[float, float]:
    data = problem.data
    metric = problem.metric
    if problem.task.is_classification and not (metric.steers_penalty or metric.needs_scores):
        below = np.hypot(estimate.log_sd_below, _ONE_SIDED_NOISE * estimate.relative_noise)
        estimate = estimate._replace(log_sd_below=below)
    low, high = _limits(estimate, min(n, len(data)), skewed=not metric.is_rate)
    if not metric.is_rate:
        return low, high
    # A pilot without a mistake still allows three in as many rows.
    counts = np.bincount(data.task.codes_of(data.scored_targets).ravel())
    rows = 2 * counts[counts > 0].min() if metric.is_balanced else counts.sum()
    return low, float(np.clip(high, min(3 / rows, 1), 1))


def trend_of(n: Floats, estimates: list[Estimate], largest: float, tuned: Calibration) -> Trend:
    """`n` rises, and `largest` is the last size that has a height."""
    error = np.array([each.test_error for each in estimates])
    nearest = estimates[int(np.abs(np.log(n / largest)).argmin())]
    noise = float(np.nan_to_num(nearest.relative_noise))
    noise = min(noise, 1.0)
    with np.errstate(all="ignore"):
        falls = np.nan_to_num(np.abs(np.diff(np.log(np.abs(error)))), posinf=0)
    # Inside the pilot a fall is measured, but on these rows. Beyond, the shape's doubt is added.
    doubts = tuned.gain_noise_share * noise * np.abs(np.diff(np.sqrt(largest / n)))
    doubts += _INSIDE_FALL_SHARE * falls * (n[1:] <= largest)
    measured = np.r_[0, np.cumsum(doubts)]
    measured -= np.interp(largest, n, measured)
    is_beyond = n > largest

    def with_shape(log_sd: list[float]) -> Floats:
        whole = np.hypot(measured, tuned.gain_shape_share * np.array(log_sd))
        return np.where(is_beyond, whole, measured)

    return Trend(
        n=n,
        lam=np.array([each.lam for each in estimates]),
        error=error,
        steeper=with_shape([each.log_sd_below for each in estimates]),
        flatter=with_shape([each.log_sd_above for each in estimates]),
        noise=noise,
    )


def differ(first: Estimate, second: Estimate, n: float) -> bool:
    """Beyond the noise. Both were scored on the same rows, so what they share cancels."""
    gap = abs(first.test_error - second.test_error)
    if not np.isfinite(gap):
        return bool(gap > 0)
    noise = SHARED_ROWS * np.linalg.norm(first.deviations - second.deviations)
    # Half of the models' variance is taken to be shared as well.
    model_errors = [
        each.test_error * np.hypot(each.log_sd_above, _FEW_ROWS / n) / np.sqrt(2)
        for each in (first, second)
    ]
    margin = _CLEAR_DEVIATIONS * np.linalg.norm([noise, *model_errors])
    return bool(gap > margin + _LEAST_LEAD * abs(first.test_error))


def _limits(estimate: Estimate, n: float, *, skewed: bool) -> tuple[float, float]:
    """`skewed` costs have a heavy tail, of which a pilot sees too little."""
    error = estimate.test_error
    noise = estimate.noise
    if not np.isfinite(error):
        return error, error
    if error <= noise:
        reach = BAND_DEVIATIONS * noise
        low = error - reach if error < 0 else 0.0
        return low, error + (2 * reach if skewed else reach)
    log_sd = float(np.hypot(noise / error, _FEW_ROWS / n))
    stretch = 1 + min(2 * log_sd, _LARGEST_STRETCH) if skewed else 1
    above = np.hypot(stretch * log_sd, estimate.log_sd_above)
    below = np.hypot(log_sd, estimate.log_sd_below)
    return error * np.exp(-BAND_DEVIATIONS * below), error * np.exp(BAND_DEVIATIONS * above)
