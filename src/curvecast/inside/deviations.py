"""What each part of a pilot adds to its error. The squares sum to the variance between pilots."""

from collections.abc import Callable

import numpy as np

from curvecast.arrays import Floats, Indices, Mask

_MOST_PARTS = 20_000
_JACKKNIFE_PARTS = 24


def by_row(costs: Floats) -> Floats:
    """For the mean of the costs. Very many rows are dealt into fewer parts."""
    deviations = (costs - costs.mean()) / len(costs)
    if len(costs) <= _MOST_PARTS:
        return deviations
    part = np.random.default_rng(0).permutation(len(costs)) % _MOST_PARTS
    return np.bincount(part, deviations).astype(float)


def by_group(costs: Floats, groups: Indices) -> Floats:
    """For the mean of the costs, where the rows of a group come and go together."""
    sums = np.bincount(groups, costs - costs.mean()) / len(costs)
    return sums * np.sqrt(len(sums) / (len(sums) - 1))


def by_jackknife(
    classes: Indices, error_on: Callable[[Mask], float], groups: Indices | None = None
) -> Floats:
    """For any error. Every part gets its share of each of the `classes`."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    dealt = shuffled[np.argsort(classes[shuffled], kind="stable")]
    units = np.argsort(dealt) if groups is None else groups
    parts = min(_JACKKNIFE_PARTS, int(units.max()) + 1)
    without = np.array([error_on(units % parts != k) for k in range(parts)])
    known = without[~np.isnan(without)]
    centre = known.mean() if len(known) else np.nan
    return np.nan_to_num(centre - without) * np.sqrt(1 - 1 / parts)
