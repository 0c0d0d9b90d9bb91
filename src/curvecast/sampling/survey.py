"""All that the spectral forecast needs of a tall matrix, from one pass over its rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import TINY, Floats, Indices
from curvecast.checks import require_finite
from curvecast.numerics.device import Device
from curvecast.numerics.moments import Accumulator, Moments
from curvecast.numerics.principal import blocks
from curvecast.sampling import cluster

_SPACED = 2000
_LONGEST = 250


class Longest(NamedTuple):
    """The rows that lie farthest out, which hold the outliers."""

    lengths: Floats
    indices: Indices
    rows: NDArray[Any]

    def top(self) -> "Longest":
        order = np.argsort(-self.lengths, kind="stable")[:_LONGEST]
        return Longest(self.lengths[order], self.indices[order], self.rows[order])

    def joined(self, other: "Longest") -> "Longest":
        return Longest(*map(np.concatenate, zip(self, other, strict=True))).top()


@dataclass(frozen=True)
class Survey:
    moments: Moments
    fingerprints: Floats
    spaced: NDArray[Any]
    """The rows that `spacing` picks."""
    longest: Longest

    def __add__(self, later: "Survey") -> "Survey":
        return Survey(
            self.moments + later.moments,
            np.r_[self.fingerprints, later.fingerprints],
            np.vstack([self.spaced, later.spaced]),
            self.longest.joined(later.longest),
        )


def spacing(rows: int) -> int:
    """The step between the few thousand rows that stand for them all."""
    return max(rows // _SPACED, 1)


def fingerprints(X: NDArray[Any]) -> Floats:
    """einsum treats every row alike, so equal rows get equal sums to the last bit."""
    return np.einsum("ij,j->i", X, np.random.default_rng(0).standard_normal(X.shape[1]))


def survey(X: Any, targets: Floats, *, centre: bool, device: Device) -> Survey:
    """X is a NumPy array, on disk or not, or a Dask array."""
    step = spacing(len(X))
    if isinstance(X, np.ndarray):
        return _survey_rows(X, targets, 0, step, centre, device)
    chunks, ends = cluster.row_chunks(X)
    parts = [
        cluster.delayed(_survey_rows)(chunk, targets[start:end], start, step, centre, device)
        for chunk, start, end in zip(chunks, [0, *ends], ends, strict=False)
    ]
    return cluster.tree_sum(parts).compute()


def _survey_rows(
    X: NDArray[Any], targets: Floats, first: int, step: int, centre: bool, device: Device
) -> Survey:
    """X starts at row `first` of the whole."""
    accumulator = Accumulator(centre=centre, device=device)
    prints = []
    spaced = []
    longest = Longest(np.empty(0), np.empty(0, np.intp), np.array(X[:0]))
    for rows in blocks(*X.shape):
        block = np.ascontiguousarray(X[rows])
        start = first + rows.start
        with np.errstate(invalid="ignore"):
            accumulator.add(block, targets[rows])
        if not accumulator.finite:
            require_finite(f"X, in rows {start:,} to {start + len(block) - 1:,},", block, start)
        prints.append(fingerprints(block))
        spaced.append(block[-start % step :: step].copy())
        found = Longest(_lengths(block), start + np.arange(len(block)), block)
        longest = longest.joined(found.top())
    return Survey(accumulator.moments(), np.hstack(prints), np.vstack(spaced), longest)


def _lengths(block: NDArray[Any]) -> Floats:
    """With each column in units of its spread, though never of one far below the others'."""
    with np.errstate(all="ignore"):
        squares = np.subtract(block, block[:256].mean(axis=0, dtype=float), dtype=float)
        squares *= squares
        variances = squares.mean(axis=0)
        return np.einsum("ij,j->i", squares, 1 / (variances + variances.mean() / 10 + TINY))
