"""Which rows are equal, or so much nearer to each other than to any other that they are copies."""

from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices, numbered
from curvecast.numerics.principal import blocks

NEIGHBOURS = 12
_GAP = 0.1
"""Near copies are this much closer to each other than to the next row."""
_IMAGE_GAP = 0.2
_THUMBNAIL_SIDE = 8
_SKETCH_COLUMNS = 6
_PROBED_ROWS = 300


def places_of(X: Any) -> Indices:
    """A number for each row, which near copies share."""
    sketch = _sketch(X)
    unit = sketch.std() or 1.0
    _, first, places = np.unique(
        np.round(sketch[:, 0] / unit, 9) + 1j * np.round(sketch[:, 1] / unit, 9),
        return_index=True,
        return_inverse=True,
    )
    distinct = sketch[first]
    if len(distinct) <= 2 * NEIGHBOURS:
        return places
    tree = _tree(distinct)
    gaps = _gaps(tree, distinct[:: max(len(distinct) // _PROBED_ROWS, 1)])[0].min(axis=1)
    # By chance, even along a single line, a gap of a third is commoner than one of a tenth.
    narrow_gaps = np.sum(gaps < _GAP)
    if narrow_gaps <= max(1.5 * np.sum(gaps < 3 * _GAP) - 1.5 * narrow_gaps, 3):
        return places
    gaps, neighbours = _gaps(tree, distinct)
    is_before_gap = np.cumsum((gaps < _GAP)[:, ::-1], axis=1)[:, ::-1] > 0
    return _components(neighbours, is_before_gap)[places]


def marks_of(items: Any, *, are_images: bool) -> Floats:
    """A few random numbers for each text or image, which its copies share."""
    if are_images:
        places = _places_of_images(items)
    else:
        places = numbered(np.array([" ".join(each.casefold().split()) for each in items], object))
    return np.random.default_rng(0).standard_normal((len(items), _SKETCH_COLUMNS))[places]


def _places_of_images(paths: Any) -> Indices:
    """A copy may have been scaled, or saved again."""
    from curvecast.data.tables.item_features import Pixels

    small = Pixels(_THUMBNAIL_SIDE).transform(paths)
    sketch = _sketch(small)
    neighbours = _tree(sketch).query(sketch, [*range(1, min(NEIGHBOURS, len(small)) + 1)])[1]
    distances = np.transpose([np.linalg.norm(small - small[each], axis=1) for each in neighbours.T])
    return _components(neighbours, distances <= _IMAGE_GAP * np.median(distances, axis=1)[:, None])


def _sketch(X: Any) -> Floats:
    """A few random mixtures of the columns, which roughly keep the rows' distances."""
    mixer = np.random.default_rng(0).standard_normal((X.shape[1], _SKETCH_COLUMNS))
    if sparse.issparse(X):
        return np.asarray(X @ mixer)
    probed = np.nan_to_num(X[:: max(len(X) // _PROBED_ROWS, 1)].astype(float), posinf=0, neginf=0)
    spread = probed.std(axis=0)
    usual = np.median(spread[spread > 0]) if spread.any() else 1.0
    mixer /= np.maximum(spread, usual / 10)[:, None]
    centred = (np.subtract(X[rows], probed[0], dtype=float) for rows in blocks(*X.shape))
    return np.vstack([_mixed(each, mixer) for each in centred])


def _mixed(rows: Floats, mixer: Floats) -> Floats:
    """A gap counts as zero. It shows in the product, so few blocks need a second one."""
    with np.errstate(invalid="ignore"):
        mixed = rows @ mixer
    return mixed if np.isfinite(mixed).all() else np.where(np.isfinite(rows), rows, 0) @ mixer


def _tree(points: Floats) -> Any:
    from scipy.spatial import KDTree

    return KDTree(points, balanced_tree=False)


def _gaps(tree: Any, points: Floats) -> tuple[Floats, Indices]:
    """(points, neighbours): each neighbour's distance over the next one's, and its number."""
    distances, neighbours = tree.query(points, NEIGHBOURS + 1)
    return distances[:, 1:-1] / distances[:, 2:], neighbours[:, 1:-1]


def _components(neighbours: Indices, is_linked: Any) -> Indices:
    from scipy.sparse.csgraph import connected_components

    rows, ranks = np.nonzero(is_linked)
    links = (np.ones(len(rows)), (rows, neighbours[rows, ranks]))
    graph = sparse.coo_array(links, shape=(len(neighbours),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
