"""How alike the rows are that share a value."""

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices, numbered

_FARTHEST = 3
"""In standard deviations. An outlier would otherwise hold all of a column's variance."""


def standard(values: Floats) -> Floats:
    """The columns that vary, centred and of unit variance. What is missing is zero."""
    known = np.isfinite(values)
    counts = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, values - np.where(known, values, 0).sum(axis=0) / counts, 0)
    spread = np.sqrt(np.mean(centred**2, axis=0))
    return np.divide(centred, spread, out=np.zeros_like(centred), where=np.ptp(centred, axis=0) > 0)


def likeness(codes: Indices, values: Floats, *, erratic: bool = False) -> float:
    """The share of the columns' variance that lies between the codes, on average. Chance gives 0.

    With `erratic`, only what jumps from each code to the next counts. The rows of a patient's
    number differ so from the next one's, and those of an age do not.
    """
    values = np.clip(standard(values), -_FARTHEST, _FARTHEST)
    values = values[:, values.any(axis=0)]
    codes = numbered(codes)
    sizes = np.bincount(codes)
    if not values.size or not 1 < len(sizes) < len(codes):
        return 0.0
    members = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    means = members @ values / sizes[:, None]
    within = np.sum((values - means[codes]) ** 2, axis=0) / (len(codes) - len(sizes))
    total = values.var(axis=0, ddof=1)
    if not erratic:
        return float(np.mean(1 - within / total))
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    jumps = weights @ np.diff(means, axis=0) ** 2 - len(weights) * within
    return float(np.mean(jumps / (2 * weights.sum()) / total))


def likeness_by_chance(codes: Indices) -> float:
    """The standard deviation of `likeness` for one column that has nothing to do with the codes."""
    distinct = len(np.unique(codes))
    return float(np.sqrt(2 * distinct / (len(codes) * max(len(codes) - distinct, 1))))
