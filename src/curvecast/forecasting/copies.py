"""Rows that repeat one another, exactly or nearly, too often to be chance.

A held-out row whose copy is trained on flatters a model. Copies agree in the label too.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from curvecast.arrays import Floats, Indices
from curvecast.data.dataset import Dataset
from curvecast.forecasting.coincidence import most_chance_matches
from curvecast.numerics.principal import blocks

_LEAST_SHARE = 0.02
_LEAST_COPIES = 4
_NEIGHBOURS = 12
"""A row that repeats far more often than this, and than most others, is a common case."""
_GAP = 0.1
"""Near copies are this much closer to each other than to the next row."""
_SKETCH_COLUMNS = 6
_PROBED_ROWS = 300
_MOST_SKETCHED = 2e7


class Copies(NamedTuple):
    repeats: int
    """How many rows repeat an earlier one."""
    originals: Indices
    """The other rows."""


def find_copies(data: Dataset, X: Any, fingerprints: Floats | None) -> Copies | None:
    """`fingerprints` serve if X is too large for a search for near copies."""
    is_at_hand = sparse.issparse(X) or (type(X) is np.ndarray and X.size <= _MOST_SKETCHED)
    places = _places(_sketch(X)) if fingerprints is None or is_at_hand else _numbered(fingerprints)
    labels = data.task.plain_labels(data.targets).reshape(len(data), -1).sum(axis=1)
    if is_at_hand and not data.task.is_classification:
        # Real labels count as equal if they are close for their spread.
        order = np.lexsort((labels, places))
        labels[order] = np.r_[0, np.cumsum(np.diff(labels[order]) > 1e-3 * labels.std())]
    kinds = _numbered(places + 1j * labels)
    sizes = np.bincount(kinds)
    is_common = sizes > max(_NEIGHBOURS, 3 * np.median(sizes))
    is_original = is_common[kinds]
    first = np.unique(kinds, return_index=True)[1]
    is_original[first] = True
    if data.groups is not None:  # Copies within a group are held out together.
        is_original |= data.groups == data.groups[first][kinds]
    count = int(np.sum(~is_original))
    if count < max(_LEAST_SHARE * len(data), _LEAST_COPIES):
        return None
    pairs = np.sum((sizes * (sizes - 1))[~is_common])
    if pairs < most_chance_matches(X) * len(data) ** 2:
        return None
    return Copies(count, np.flatnonzero(is_original))


def _numbered(values: Any) -> Indices:
    return np.unique(values, return_inverse=True)[1]


def _sketch(X: Any) -> Floats:
    """A few random mixtures of the columns, which roughly keep the rows' distances."""
    mixer = np.random.default_rng(0).standard_normal((X.shape[1], _SKETCH_COLUMNS))
    if sparse.issparse(X):
        return np.asarray(X @ mixer)
    spread = X[:: max(len(X) // _PROBED_ROWS, 1)].std(axis=0, dtype=float)
    usual = np.median(spread[spread > 0]) if spread.any() else 1.0
    mixer /= np.maximum(spread, usual / 10)[:, None]
    return np.vstack([np.subtract(X[rows], X[0], dtype=float) @ mixer for rows in blocks(*X.shape)])


def _places(sketch: Floats) -> Indices:
    """A number for each row, which near copies share."""
    unit = sketch.std() or 1.0
    _, first, places = np.unique(
        np.round(sketch[:, 0] / unit, 9) + 1j * np.round(sketch[:, 1] / unit, 9),
        return_index=True,
        return_inverse=True,
    )
    distinct = sketch[first]
    if len(distinct) <= 2 * _NEIGHBOURS:
        return places
    tree = KDTree(distinct, balanced_tree=False)
    gaps = _gaps(tree, distinct[:: max(len(distinct) // _PROBED_ROWS, 1)])[0].min(axis=1)
    # By chance, even along a single line, a gap of a third is commoner than one of a tenth.
    narrow_gaps = np.sum(gaps < _GAP)
    if narrow_gaps <= max(1.5 * np.sum(gaps < 3 * _GAP) - 1.5 * narrow_gaps, 3):
        return places
    gaps, neighbours = _gaps(tree, distinct)
    is_before_gap = np.cumsum((gaps < _GAP)[:, ::-1], axis=1)[:, ::-1] > 0
    rows, ranks = np.nonzero(is_before_gap)
    links = (np.ones(len(rows)), (rows, neighbours[rows, ranks]))
    graph = sparse.coo_array(links, shape=(len(distinct),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][places])


def _gaps(tree: KDTree, points: Floats) -> tuple[Floats, Indices]:
    """(points, neighbours): each neighbour's distance over the next one's, and its number."""
    distances, neighbours = tree.query(points, _NEIGHBOURS + 1)
    return distances[:, 1:-1] / distances[:, 2:], neighbours[:, 1:-1]
