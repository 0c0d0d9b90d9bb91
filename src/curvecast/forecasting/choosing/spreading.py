"""Some of a shortlist of rows, so that they do not all teach the same thing."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices

_LONGEST_PART = 600


def in_parts(pick: Callable[[Any, int], Indices], rows: Any, count: int) -> Indices:
    """The positions that `pick` gives, for a few hundred rows at a time: its work is quadratic."""
    total = rows.shape[0]
    edges = np.linspace(0, total, -(-total // _LONGEST_PART) + 1).astype(int)
    counts = np.diff(edges * count // total)
    parts = zip(edges, edges[1:], counts, strict=False)
    return np.concatenate([start + pick(rows[start:end], own) for start, end, own in parts if own])


def thinned(rows: Any, count: int) -> Indices:
    """The first rows, each of which strikes its nearest neighbours off the list."""
    products = _products(rows, rows)
    distances = products.diagonal() - 2 * products
    is_free = np.ones(len(products), bool)
    picked = []
    for left in range(count, 0, -1):
        first, *others = np.flatnonzero(is_free)
        nearest = np.array(others, int)[np.argsort(distances[first, others])]
        is_free[[first, *nearest[: (len(others) + 1) // left - 1]]] = False
        picked.append(first)
    return np.array(picked)


def most_telling(labelled: Any, lam: float, rows: Any, count: int) -> Indices:
    """One by one, the row whose label most lowers ridge's posterior variance at them all."""
    covariance = _posterior_covariance(labelled, lam, rows)
    is_free = np.ones(len(covariance), bool)
    for _ in range(count):
        own = covariance.diagonal()
        gains = np.vecdot(covariance, covariance) / (1 + own)
        best = np.where(is_free, gains, -np.inf).argmax()
        is_free[best] = False
        covariance -= np.outer(covariance[best], covariance[best] / (1 + own[best]))
    return np.flatnonzero(~is_free)


def _posterior_covariance(labelled: Any, lam: float, rows: Any) -> Floats:
    """In units of the labels' noise, under a free intercept."""
    count, columns = labelled.shape
    if not sparse.issparse(labelled):
        centre = labelled.mean(axis=0, dtype=float)
        labelled, rows = labelled - centre, rows - centre
    # From the smaller side.
    scatter = (
        _products(labelled.T, labelled.T) if columns < count else _products(labelled, labelled)
    )
    lam = max(lam, 1e-6 * scatter.diagonal().mean(), 1e-100)
    inverse = np.linalg.inv(scatter + lam * np.eye(len(scatter)))
    if columns < count:
        return rows @ (rows @ inverse).T + 1 / count
    cross = _products(rows, labelled)
    return (_products(rows, rows) - cross @ inverse @ cross.T) / lam + 1 / count


def _products(first: Any, second: Any) -> Floats:
    products = first.astype(float) @ second.astype(float).T
    return products.toarray() if sparse.issparse(products) else products
