"""What each part of a pilot adds to its error. The squares sum to the variance between pilots."""

from collections.abc import Callable

import numpy as np

from curvecast.arrays import Floats, Mask

_MOST_PARTS = 20_000
_JACKKNIFE_PARTS = 24


def by_row(costs: Floats) -> Floats:
    """For the mean of the costs. Very many rows are dealt into fewer parts."""
    deviations = (costs - costs.mean()) / len(costs)
    if len(costs) <= _MOST_PARTS:
        return deviations
    part = np.random.default_rng(0).permutation(len(costs)) % _MOST_PARTS
    return np.bincount(part, deviations).astype(float)


def by_jackknife(labels: Floats, error_on: Callable[[Mask], float]) -> Floats:
    """For any error. Dealt out in order of label, every part has its share of each class."""
    parts = min(_JACKKNIFE_PARTS, len(labels))
    part = np.argsort(np.argsort(labels, kind="stable")) % parts
    without = np.array([error_on(part != k) for k in range(parts)])
    return np.nan_to_num(np.nanmean(without) - without) * np.sqrt(1 - 1 / parts)
