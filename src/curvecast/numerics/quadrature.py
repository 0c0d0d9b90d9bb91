"""Fixed quadrature rules, laid out for many integrals at once: one row each."""

from functools import cache

import numpy as np

from curvecast.arrays import Floats

# A standard normal has less than 1e-16 of its mass beyond the outer cuts.
GAUSSIAN_CUTS = np.array([-8.3, -3.0, 0.0, 3.0, 8.3])

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_SLIDING_NODES, _GOLDEN_RATIO = 24, (1 + 5**0.5) / 2


def normal_density(x: Floats) -> Floats:
    return np.exp(-0.5 * x * x) * (2 * np.pi) ** -0.5


def panels(cuts: Floats, pieces: int = 1) -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes and weights between each row's cuts, which may repeat and be unsorted.

    Every panel is divided into `pieces`.
    """
    cuts = np.sort(cuts, axis=1)
    left, width = cuts[:, :-1], np.diff(cuts, axis=1)
    # Many cuts coincide. Move the empty panels to the end, and drop those that no row needs.
    filled = width > 0
    order = np.argsort(~filled, axis=1, kind="stable")[:, : filled.sum(axis=1).max(initial=1)]
    rows = np.arange(len(cuts))[:, None]
    left, width = left[rows, order, None], width[rows, order, None]
    unit_nodes = (np.arange(pieces)[:, None] + (_NODES + 1) / 2).ravel() / pieces
    unit_weights = np.tile(_WEIGHTS, pieces) / (2 * pieces)
    shape = (len(cuts), order.shape[1] * len(unit_nodes))
    return (left + width * unit_nodes).reshape(shape), (width * unit_weights).reshape(shape)


@cache
def normal_rule(pieces: int) -> tuple[Floats, Floats]:
    """Nodes and weights for a standard normal, with a cut at zero."""
    (nodes,), (weights,) = panels(GAUSSIAN_CUTS[None], pieces)
    return nodes, weights * normal_density(nodes)


def sliding_rule(count: int) -> tuple[Floats, Floats]:
    """Trapezoid rules for a standard normal, a row each, and all at different offsets.

    Each is exact for a smooth function. Together they resolve a jump anywhere.
    """
    offset = np.arange(count)[:, None] * _GOLDEN_RATIO % 1
    step = np.ptp(GAUSSIAN_CUTS) / _SLIDING_NODES
    x = GAUSSIAN_CUTS[0] + step * (np.arange(_SLIDING_NODES) + offset)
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
