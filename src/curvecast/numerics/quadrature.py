"""Fixed quadrature rules, laid out for many integrals at once: one row each."""

from functools import cache
from math import ceil

import numpy as np

from curvecast.arrays import Floats, Indices

GAUSSIAN_REACH = 8.3
"""A standard normal has less than 1e-16 of its mass beyond this."""
GAUSSIAN_CUTS = np.array([-GAUSSIAN_REACH, -3.0, 0.0, 3.0, GAUSSIAN_REACH])

_ORDER = 16
_SLIDING_NODES = 24
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def normal_density(x: Floats) -> Floats:
    return np.exp(-0.5 * x * x) * (2 * np.pi) ** -0.5


def panels(cuts: Floats, pieces: float = 1) -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes and weights, (rows, nodes), between `cuts`, (rows, cuts).

    The cuts may repeat and be unsorted. Every panel is divided into `pieces`, or if that is below
    1, gets that share of the nodes. A row with fewer panels than another ends in weightless nodes.
    """
    cuts = np.sort(cuts, axis=1)
    width = cuts[:, 1:] - cuts[:, :-1]
    # Many cuts coincide. Move the empty panels to the end, and drop those that no row needs.
    filled = width > 0
    order = np.argsort(~filled, axis=1, kind="stable")[:, : filled.sum(axis=1).max(initial=1)]
    rows = np.arange(len(cuts))[:, None]
    left = cuts[rows, order, None]
    width = width[rows, order, None]
    unit_nodes, unit_weights = _unit_rule(ceil(pieces), round(_ORDER * min(pieces, 1)))
    shape = (len(cuts), order.shape[1] * len(unit_nodes))
    return (left + width * unit_nodes).reshape(shape), (width * unit_weights).reshape(shape)


def ragged_panels(cuts: Floats, order: int = _ORDER) -> tuple[Indices, Floats, Floats]:
    """As `panels`, without the empty ones: each panel's row, and its `order` nodes and weights."""
    cuts = np.sort(cuts, axis=1)
    widths = np.diff(cuts)
    row, panel = np.nonzero(widths > 0)
    width = widths[row, panel, None]
    unit_nodes, unit_weights = _unit_rule(1, order)
    return row, cuts[row, panel, None] + width * unit_nodes, width * unit_weights


@cache
def _unit_rule(pieces: int, order: int) -> tuple[Floats, Floats]:
    """On [0, 1], with `order` nodes a piece."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    spread_out = (np.arange(pieces)[:, None] + (nodes + 1) / 2).ravel() / pieces
    return spread_out, np.tile(weights, pieces) / (2 * pieces)


def gaussian_cuts_with(bends: Floats) -> Floats:
    """A standard normal's cuts, with those of `bends`, (rows, bends), that lie within its reach."""
    usual = np.broadcast_to(GAUSSIAN_CUTS, (len(bends), len(GAUSSIAN_CUTS)))
    return np.hstack([usual, np.clip(bends, -GAUSSIAN_REACH, GAUSSIAN_REACH)])


@cache
def normal_rule(pieces: int) -> tuple[Floats, Floats]:
    """Nodes and weights for a standard normal, with a cut at zero."""
    (nodes,), (weights,) = panels(GAUSSIAN_CUTS[None], pieces)
    return nodes, weights * normal_density(nodes)


def staggered(count: int) -> Floats:
    """Offsets in [0, 1), of which any run is spread evenly."""
    return np.arange(count) * _GOLDEN_RATIO % 1


def sliding_rule(count: int) -> tuple[Floats, Floats]:
    """Trapezoid rules for a standard normal, (count, nodes), all at different offsets.

    Each is exact for a smooth function. Together they resolve a jump anywhere.
    """
    offset = staggered(count)[:, None]
    step = 2 * GAUSSIAN_REACH / _SLIDING_NODES
    x = -GAUSSIAN_REACH + step * (np.arange(_SLIDING_NODES) + offset)
    return x, step * normal_density(x)


def gauss_rule(points: Floats, masses: Floats, order: int) -> tuple[Floats, Floats]:
    """The Gauss rule of a discrete probability law, by the Lanczos recurrence."""
    basis = np.zeros((order, len(points)))
    basis[0] = np.sqrt(masses / masses.sum())
    for k in range(1, order):
        vector = points * basis[k - 1]
        for _ in range(2):  # A second pass restores the orthogonality that rounding loses.
            vector -= basis.T @ (basis @ vector)
        basis[k] = vector / np.linalg.norm(vector)
    nodes, vectors = np.linalg.eigh((basis * points) @ basis.T)
    return nodes, vectors[0] ** 2
