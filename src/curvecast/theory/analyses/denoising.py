"""One weight seen through Gaussian noise: how much of its mean square the posterior mean finds."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtr, softmax

from curvecast.arrays import TINY, Floats
from curvecast.gaussian.prior import Prior
from curvecast.numerics.quadrature import ragged_panels

_MOST_ATOMS = 64
_LEAST_ATOM = 2e-3
_BIN_EDGES = ndtr(np.linspace(-3.6, 3.6, 37))
_OVERLAP = 3.5
"""Normals with this many times their bins' variance sum to a density without ripples."""
_CUTS = np.array([-8.0, -4.0, -1.5, 1.5, 4.0, 8.0])
_LOG_RATIOS = np.r_[np.arange(-14, -2, 0.5), np.arange(-2, 8, 0.1), np.arange(8, 30.1, 0.5)]


class _Components(NamedTuple):
    """A mixture of normals. One without variance is an atom."""

    share: Floats
    mean: Floats
    variance: Floats


class Denoiser:
    """For a prior that is scaled to a mean square of 1."""

    def __init__(self, prior: Prior) -> None:
        components = _components(prior.values / np.sqrt(np.mean(prior.values**2)))
        self.continuous_share = float(components.share[components.variance > 0].sum())
        table = [_found_and_left(components, ratio) for ratio in np.exp(_LOG_RATIOS)]
        self._logs = PchipInterpolator(_LOG_RATIOS, np.log(np.maximum(table, TINY)))
        self._known = prior.mean**2 / (prior.mean**2 + prior.variance)

    def __call__(self, ratio: Floats) -> tuple[Floats, Floats]:
        """The shares that are found and left, at these ratios of signal to noise."""
        log_ratio = np.log(ratio)
        inside = np.clip(log_ratio, _LOG_RATIOS[0], _LOG_RATIOS[-1])
        found, left = np.moveaxis(np.exp(self._logs(inside)), -1, 0)
        # Beyond the table, each is in proportion to the ratio or to its inverse.
        beyond = np.exp(log_ratio - inside)
        found = np.where(beyond < 1, self._known + (found - self._known) * beyond, found)
        return found, left / np.maximum(beyond, 1)


def _components(values: Floats) -> _Components:
    distinct, counts = np.unique(values, return_counts=True)
    is_atom = (counts > max(1, _LEAST_ATOM * len(values))) | (len(distinct) <= _MOST_ATOMS)
    rows = [
        (count, atom, 0.0) for atom, count in zip(distinct[is_atom], counts[is_atom], strict=True)
    ]
    rest = np.repeat(distinct[~is_atom], counts[~is_atom])
    if len(rest):
        ends = np.unique((_BIN_EDGES * len(rest)).astype(int))
        bins = [each for each in np.split(rest, ends) if len(each)]
        count, mean, variance = np.transpose([(len(b), b.mean(), b.var()) for b in bins])
        # Widened for overlap, and then drawn in again, so that the whole keeps its variance.
        widened = rest.var() + (_OVERLAP - 1) * (count @ variance) / len(rest)
        shrink = rest.var() / (widened + TINY)
        mean = rest.mean() + np.sqrt(shrink) * (mean - rest.mean())
        rows += zip(count, mean, _OVERLAP * shrink * variance, strict=True)
    count, mean, variance = np.transpose(rows)
    return _Components(count / len(values), mean, variance)


def _found_and_left(prior: _Components, ratio: float) -> tuple[float, float]:
    """E[(the posterior mean)²] and the mean posterior variance, with noise of variance 1/ratio."""
    seen_variance = prior.variance + 1 / ratio
    spread = np.sqrt(seen_variance)
    _, seen, weight = ragged_panels((prior.mean + np.outer(_CUTS, spread)).reshape(1, -1), 8)
    distance = seen.reshape(-1, 1) - prior.mean
    log_density = np.log(prior.share / spread) - distance**2 / (2 * seen_variance)
    weight = weight.ravel() * np.exp(log_density).sum(axis=1)
    belief = softmax(log_density, axis=1)
    trust = prior.variance / seen_variance
    means = prior.mean + trust * distance
    mean = np.vecdot(belief, means)
    variance = np.vecdot(belief, trust / ratio + (means - mean[:, None]) ** 2)
    return float(weight @ mean**2 / weight.sum()), float(weight @ variance / weight.sum())
