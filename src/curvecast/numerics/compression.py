"""A long spectrum replaced by a short one with the same smooth sums."""

import numpy as np

from curvecast.arrays import Floats

_ORDER = 16
_PANEL = 2.0  # e-folds; with 16 nodes the solver's sums keep about 13 digits
_ANGLES = np.pi * (np.arange(_ORDER) + 0.5) / _ORDER
_NODES = np.cos(_ANGLES)
_MOMENTS_TO_WEIGHTS = np.cos(np.outer(np.arange(_ORDER), _ANGLES)) * 2 / _ORDER
_MOMENTS_TO_WEIGHTS[0] /= 2


def compress(levels: Floats, *weights: Floats) -> tuple[Floats, ...]:
    """New levels and weights that preserve Σ weight·g(level) for any g smooth in log(level).

    The new levels are Chebyshev nodes, so a new weight can be negative.
    """
    top = levels.max()
    depth = np.log(top / levels) / _PANEL
    panel = depth.astype(np.int16)
    members = np.bincount(panel)
    used = np.flatnonzero(members)
    if len(levels) <= _ORDER * len(used):
        return levels, *weights
    order, starts = np.argsort(panel, kind="stable"), (np.cumsum(members) - members)[used]
    twice_position = (4 * (depth - panel) - 2)[order]
    # The Chebyshev recurrence is linear, so it can carry the weights along.
    term = np.stack([weight[order] for weight in weights])
    previous = term * twice_position / 2
    moments = np.empty((len(weights), len(used), _ORDER))
    for degree in range(_ORDER):
        moments[:, :, degree] = np.add.reduceat(term, starts, axis=1)
        previous, term = term, twice_position * term - previous
    nodes = top * np.exp(-_PANEL * (used[:, None] + (_NODES + 1) / 2))
    return nodes.ravel(), *(moments @ _MOMENTS_TO_WEIGHTS).reshape(len(weights), -1)
