"""A long spectrum replaced by a short one with the same smooth sums."""

import numpy as np

from curvecast.arrays import Floats

PANEL = 2.0
"""In e-folds. With 16 nodes on each, the solver's sums keep about 13 digits."""
_ORDER = 16
_BLOCK = 8192
_ANGLES = np.pi * (np.arange(_ORDER) + 0.5) / _ORDER
_NODES = np.cos(_ANGLES)
_MOMENTS_TO_WEIGHTS = np.cos(np.outer(np.arange(_ORDER), _ANGLES)) * 2 / _ORDER
_MOMENTS_TO_WEIGHTS[0] /= 2


def compress(levels: Floats, *weights: Floats, panel: float = PANEL) -> tuple[Floats, ...]:
    """New levels and weights that preserve Σ weight·g(level) for any g smooth in log(level).

    All are vectors of one length. The new levels are Chebyshev nodes, so a weight can be negative.
    """
    top = levels.max()
    depth = np.log(top / levels) / panel
    index = depth.astype(np.int16)
    members = np.bincount(index)
    used = np.flatnonzero(members)
    if len(levels) <= _ORDER * len(used):
        return levels, *weights
    order = np.argsort(index, kind="stable")
    panel_ends = np.cumsum(members[used]).tolist()
    position = (2 * (depth - index) - 1)[order]
    ordered_weights = np.array(weights)[:, order]
    moments = np.zeros((len(used), len(weights), _ORDER))
    for first in range(0, len(levels), _BLOCK):
        table = _chebyshev(position[first : first + _BLOCK])
        start = first
        for moment, end in zip(moments, panel_ends, strict=True):
            stop = min(end, first + _BLOCK)
            if stop > start:
                moment += ordered_weights[:, start:stop] @ table[:, start - first : stop - first].T
                start = stop
    nodes = top * np.exp(-panel * (used[:, None] + (_NODES + 1) / 2))
    new_weights = (moments @ _MOMENTS_TO_WEIGHTS).swapaxes(0, 1).reshape(len(weights), -1)
    return nodes.ravel(), *new_weights


def _chebyshev(x: Floats) -> Floats:
    """T₀(x), T₁(x), … as rows."""
    table = np.empty((_ORDER, len(x)))
    table[0] = 1
    table[1] = x
    twice = 2 * x
    for before, last, row in zip(table, table[1:], table[2:], strict=False):
        np.multiply(twice, last, out=row)
        row -= before
    return table
