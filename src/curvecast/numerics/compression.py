"""A long spectrum replaced by a short one with the same smooth sums."""

import numpy as np

from curvecast.arrays import Floats

_ORDER, _BLOCK = 16, 8192
PANEL = 2.0  # e-folds; with 16 nodes the solver's sums keep about 13 digits
_ANGLES = np.pi * (np.arange(_ORDER) + 0.5) / _ORDER
_NODES = np.cos(_ANGLES)
_MOMENTS_TO_WEIGHTS = np.cos(np.outer(np.arange(_ORDER), _ANGLES)) * 2 / _ORDER
_MOMENTS_TO_WEIGHTS[0] /= 2


def compress(levels: Floats, *weights: Floats, panel: float = PANEL) -> tuple[Floats, ...]:
    """New levels and weights that preserve Σ weight·g(level) for any g smooth in log(level).

    The new levels are Chebyshev nodes, so a new weight can be negative.
    """
    top = levels.max()
    depth = np.log(top / levels) / panel
    index = depth.astype(np.int16)
    members = np.bincount(index)
    used = np.flatnonzero(members)
    if len(levels) <= _ORDER * len(used):
        return levels, *weights
    order, ends = np.argsort(index, kind="stable"), np.cumsum(members[used]).tolist()
    position, ordered = (2 * (depth - index) - 1)[order], np.array(weights)[:, order]
    moments = np.zeros((len(used), len(weights), _ORDER))
    for first in range(0, len(levels), _BLOCK):
        table, start = _chebyshev(position[first : first + _BLOCK]), first
        for moment, end in zip(moments, ends, strict=True):
            if (stop := min(end, first + _BLOCK)) > start:
                moment += ordered[:, start:stop] @ table[:, start - first : stop - first].T
                start = stop
    nodes = top * np.exp(-panel * (used[:, None] + (_NODES + 1) / 2))
    return nodes.ravel(), *(moments @ _MOMENTS_TO_WEIGHTS).swapaxes(0, 1).reshape(len(weights), -1)


def _chebyshev(x: Floats) -> Floats:
    """T₀(x), T₁(x), … as rows."""
    table, twice = np.empty((_ORDER, len(x))), 2 * x
    table[0], table[1] = 1, x
    for before, last, row in zip(table, table[1:], table[2:], strict=False):
        np.multiply(twice, last, out=row)
        row -= before
    return table
