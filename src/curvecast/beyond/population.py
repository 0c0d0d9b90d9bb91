"""The population's spectrum, from that of a sample."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from curvecast.arrays import Floats
from curvecast.numerics.principal import Principal

_MOST_MODES_A_ROW = 300
_FULL_RANK_SHARE = 0.97
"""From a rank of this share of the distinct rows, the spectrum may go on past the sample's."""
_FITTED_ROWS_SHARE = 0.85
"""The law is fitted down to the eigenvalue whose index is this share of the rows."""
_FREEDOM_TOLERANCE = 0.003
"""The relative misfit that is allowed in the sample's degrees of freedom."""
_PRIOR_SPREAD = 2.5
_OVERLAP_SMOOTHING = 0.15
"""The relative width over which a sample axis is spread among the population's."""


class Population(NamedTuple):
    eigenvalues: Floats
    counts: Floats
    overlaps: Floats | None
    """(sample axes, levels): the share of each axis in each level. None where they coincide."""

    def along_axes(self, values: Floats) -> Floats:
        """A function of the levels, averaged along each of the sample's axes."""
        return values if self.overlaps is None else self.overlaps @ values


def estimate_population(principal: Principal, columns: float, *, centred: bool) -> Population:
    rows = len(principal.source) - centred
    rank = len(principal.energies)
    sample = principal.energies / rows
    if rank <= max(rows / 3, 5):
        return Population(sample, np.ones(rank), None)
    leading = principal.coordinates()[:, :3]
    distinct = len(np.unique(np.round(leading / np.abs(leading).max(), 9), axis=0)) - centred
    modes = rank
    if rank >= _FULL_RANK_SHARE * distinct - 1:
        # Rows that are all independent say nothing of where the spectrum ends.
        modes = int(max(min(columns, _MOST_MODES_A_ROW * rows), rank))
    eigenvalues, counts = _power_law(sample, rows, modes)
    # Ledoit and Péché's overlaps, smoothed by a step off the real axis.
    kappa = _population_shift(sample, rows, -sample * (1 + 1j * _OVERLAP_SMOOTHING))[1]
    overlaps = counts * eigenvalues / np.abs(eigenvalues + kappa[:, None]) ** 2
    return Population(eigenvalues, counts, overlaps / overlaps.sum(axis=1, keepdims=True))


def _population_shift(sample: Floats, rows: int, t: NDArray[Any]) -> tuple[Floats, NDArray[Any]]:
    """The sample's degrees of freedom at t, and the κ at which the population has as many."""
    freedom = (sample / (sample + t[:, None])).sum(axis=1)
    return freedom, t / (1 - freedom / rows)


def _power_law(sample: Floats, rows: int, modes: int) -> tuple[Floats, Floats]:
    """The A·(k + k₀)^−α·exp(−γk/d) with the sample's degrees of freedom, in bins of k."""
    rank = len(sample)
    # The first few eigenvalues follow no law, and the last are mostly the sample's doing.
    largest = sample[max(rank // 30, 2)]
    last = min(_FITTED_ROWS_SHARE * rows, _FULL_RANK_SHARE * rank)
    smallest = sample[int(last)]
    freedom, kappa = _population_shift(sample, rows, np.geomspace(smallest, largest, 24))
    edges = np.r_[np.geomspace(1, modes + 1, 90), np.linspace(1, modes + 1, 40)]
    edges = np.unique(np.round(edges))
    k = np.sqrt(edges[:-1] * (edges[1:] - 1))
    counts = np.diff(edges)
    middle = rank // 2

    def levels(shape: Floats) -> Floats:
        height, alpha, log_k0, gamma = shape
        k0 = np.exp(log_k0)
        fall = alpha * np.log((k + k0) / (middle + k0)) + gamma * (k - middle) / modes
        return sample[middle] * np.exp(height - fall)

    def misfit(shape: Floats) -> Floats:
        fitted = 1 / (1 + kappa[:, None] / levels(shape)) @ counts
        # Weak priors settle what a small sample leaves open.
        priors = (shape[2:] - 1) / _PRIOR_SPREAD
        return np.r_[np.log(fitted / freedom) / _FREEDOM_TOLERANCE, priors]

    fit = least_squares(misfit, [0, 1, 1, 1], bounds=([-40, 0, -3, 0], [40, 12, 9, 40]))
    return levels(fit.x), counts
