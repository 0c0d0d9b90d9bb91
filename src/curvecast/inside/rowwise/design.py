"""The rows in the form that the row-wise equations take.

Their coordinates are on the principal axes, scaled to orthonormal columns, which keeps float32
accurate in any units. The intercept is the first column, and the axes follow, largest first.
Neighbouring columns of like energy form a band.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Indices, Mask
from curvecast.numerics import tall
from curvecast.numerics.device import Device, beside, namespace, to_device, to_numpy
from curvecast.numerics.principal import Principal, blocks
from curvecast.sampling.blocks import Blocks
from curvecast.sampling.cluster import delayed, row_chunks
from curvecast.sampling.cluster_blocks import computed

_BLOCK_ROWS = 12_000
_DEVICE_BLOCK_VALUES = 2**27
_MOST_CANCELLATION = 1e6
_BAND_ENERGY_RATIO = 2.0
_BAND_WIDTH_RATIO = 1.3
_FIRST_BAND_END = 16


class Block(NamedTuple):
    basis: Any
    """(rows, columns)."""
    leverages: Any
    """(rows, bands): the sum of a row's squared coordinates in each band."""
    targets: Any
    """(rows, outputs)."""
    weight: Any
    """What each row's loss is multiplied by."""


@dataclass(frozen=True)
class Design:
    """Arrays that go in or come out have an entry for each of `numbers`, along their first axis."""

    blocks: Blocks
    members: list[Indices]
    """For each block, the numbers of its rows. They are in a random order."""
    penalties: Floats
    """On each column, for lam = 1. The intercept has none."""
    band_edges: Indices
    """The first column of each band, and then the number of columns."""
    dtype: type
    spanning_rows: int
    """The number of rows on which the columns are orthonormal. A pool has fewer."""

    @classmethod
    def of(
        cls,
        principal: Principal,
        test_rows: NDArray[Any] | None,
        targets: Floats,
        weight: Floats,
        ranks: Indices,
        *,
        intercept: bool,
        dtype: type,
        device: Device,
    ) -> Self:
        """`ranks` give each row its place in the order in which rows join a pool.

        Any `test_rows` are like those of the principal's source, and are numbered after them.
        """
        penalties = np.r_[np.zeros(int(intercept)), 1 / principal.energies]
        edges = _band_edges(penalties)
        chunks, ends = _chunks(principal.source, test_rows, device)
        spans = zip([0, *ends], ends, strict=False)
        members = [start + np.argsort(ranks[start:end]) for start, end in spans]
        rotation = _Rotation.of(principal, intercept, dtype)
        is_here = isinstance(principal.source, np.ndarray)
        prepare = partial(_block, rotation, edges, device)
        prepare = prepare if is_here else delayed(prepare)
        parts = [
            prepare(chunk, own - own.min(), targets[own].astype(dtype), weight[own].astype(dtype))
            for chunk, own in zip(chunks, members, strict=True)
        ]
        prepared = Blocks(parts) if is_here else computed(parts)
        return cls(prepared, members, penalties, edges, dtype, len(principal.source))

    def with_targets(self, targets: Floats) -> Self:
        return replace(self, blocks=self.blocks.map(_retargeted, self.place(targets)))

    def __len__(self) -> int:
        return sum(map(len, self.members))

    @property
    def columns(self) -> int:
        return len(self.penalties)

    def band_means(self, values: Floats) -> Floats:
        """Of a value for each column."""
        return np.add.reduceat(values, self.band_edges[:-1]) / np.diff(self.band_edges)

    @cached_property
    def numbers(self) -> Indices:
        """Of the rows, rising."""
        return np.sort(np.concatenate(self.members))

    def pool(self, chosen: Mask) -> Self:
        """`chosen` marks the rows of the lowest ranks, which lead their blocks: none is copied."""
        counts = [int(chosen[numbers].sum()) for numbers in self.members]
        leading = self.blocks.without(np.equal(counts, 0)).map(
            _leading, Blocks([*filter(None, counts)])
        )
        pairs = zip(self.members, counts, strict=True)
        members = [numbers[:count] for numbers, count in pairs if count]
        return replace(self, blocks=leading, members=members)

    def place(self, values: NDArray[Any]) -> Blocks:
        """Beside their rows."""
        parts: list[Any] = [values[at].astype(self.dtype, copy=False) for at in self._positions]
        return self.blocks.map(_placed, Blocks(parts))

    def fetch(self, placed: Blocks, dtype: type = float) -> Floats:
        """The inverse of `place`."""
        parts = placed.fetch(to_numpy)
        values: Floats = np.empty((len(self), *parts[0].shape[1:]), dtype)
        for at, part in zip(self._positions, parts, strict=True):
            values[at] = part
        return values

    def coordinates(self, chosen: Indices) -> Floats:
        """Of a few rows, given by their rising positions."""
        inside = [np.flatnonzero(np.isin(at, chosen)) for at in self._positions]
        found = np.concatenate([at[k] for at, k in zip(self._positions, inside, strict=True)])
        return np.vstack(self.blocks.fetch(_picked, Blocks(inside)))[np.argsort(found)]

    @cached_property
    def _positions(self) -> list[Indices]:
        position = np.empty(self.numbers[-1] + 1, np.intp)
        position[self.numbers] = np.arange(len(self))
        return [position[numbers] for numbers in self.members]


class _Rotation(NamedTuple):
    mean: Floats | float
    whitening: Floats
    """(features, columns); or a factor for each axis, if the rows are on their axes already."""
    constant: float | None
    """The intercept's column."""

    @classmethod
    def of(cls, principal: Principal, intercept: bool, dtype: type) -> "_Rotation":
        constant = len(principal.source) ** -0.5 if intercept else None
        if principal.axes is None:
            return cls(0.0, principal.energies**-0.5, constant)
        working = dtype if _fits_float32(principal.axes, principal.energies) else np.float64
        whitening: Floats = (principal.axes / np.sqrt(principal.energies)).astype(working)
        return cls(principal.mean, whitening, constant)

    def applied(self, rows: NDArray[Any], device: Device) -> Any:
        if self.whitening.ndim == 1:
            return to_device(rows * self.whitening, device)
        centred = np.empty(rows.shape, self.whitening.dtype)
        np.subtract(rows, self.mean, out=centred, dtype=float)
        return tall.spread(to_device(centred, device), self.whitening)


def _chunks(X: Any, more: NDArray[Any] | None, device: Device) -> tuple[list[Any], list[int]]:
    """X and any `more` rows in pieces, and the row at which each ends."""
    if not isinstance(X, np.ndarray):
        chunks, ends = row_chunks(X)
        if more is not None:
            return [*chunks, delayed(more)], [*ends, ends[-1] + len(more)]
        return chunks, ends
    step = _DEVICE_BLOCK_VALUES // X.shape[1] if device else _BLOCK_ROWS
    wholes = [X] if more is None else [X, more]
    parts = [part for rows in wholes for part in np.array_split(rows, -(-len(rows) // step))]
    return parts, np.cumsum([len(part) for part in parts]).tolist()


def _block(
    rotation: _Rotation,
    edges: Indices,
    device: Device,
    X: NDArray[Any],
    order: Indices,
    targets: Floats,
    weight: Floats,
) -> Block:
    targets = to_device(targets, device)
    new = namespace(targets).empty
    basis = new((len(X), edges[-1]), dtype=targets.dtype, device=targets.device)
    leverages = new((len(X), len(edges) - 1), dtype=targets.dtype, device=targets.device)
    in_band = np.repeat(np.eye(len(edges) - 1), np.diff(edges), axis=0)
    first_axis = 0
    if rotation.constant is not None:
        basis[:, 0] = rotation.constant
        first_axis = 1
    for rows in blocks(*X.shape):
        basis[rows, first_axis:] = rotation.applied(X[order[rows]], device)
        leverages[rows] = tall.spread(basis[rows] ** 2, in_band)
    return Block(basis, leverages, targets, to_device(weight, device))


def _band_edges(penalties: Floats) -> Indices:
    edges = [0]
    while (start := edges[-1]) < len(penalties):
        by_energy = np.searchsorted(penalties, _BAND_ENERGY_RATIO * penalties[start], side="right")
        by_width = max(int(_BAND_WIDTH_RATIO * start), _FIRST_BAND_END)
        edges.append(int(np.clip(min(by_energy, by_width), start + 1, len(penalties))))
    return np.array(edges)


def _fits_float32(axes: Floats, energies: Floats) -> bool:
    """No axis is a small difference of large columns, and nothing is near the range's ends."""
    squares = axes**2
    cancellation = (squares @ energies) @ squares / energies
    return bool(cancellation.max() < _MOST_CANCELLATION and np.abs(np.log10(energies)).max() < 40)


def _retargeted(block: Block, targets: Any) -> Block:
    return block._replace(targets=targets)


def _leading(block: Block, count: int) -> Block:
    return Block(*(part[:count] for part in block))


def _placed(block: Block, values: NDArray[Any]) -> Any:
    return beside(block.basis, values)


def _picked(block: Block, rows: Indices) -> Any:
    return block.basis[rows.tolist()]
