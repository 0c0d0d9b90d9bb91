"""The types, and the few array idioms, that recur throughout the package."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

TINY = 1e-300
"""Stands for zero where that would be divided by, or its logarithm taken."""

Progress: TypeAlias = Callable[[int, int], None]
"""Called with (steps done, steps in all) as long work goes on."""


def slices(count: int, size: int) -> Iterator[slice]:
    """Consecutive batches of `size` items, which cover `count` of them."""
    return (slice(start, start + size) for start in range(0, count, size))


def numbered(values: Any) -> Indices:
    """Each value's place among the distinct ones, in sorted order."""
    return np.unique(values, return_inverse=True)[1]


def is_among(values: Any, codes: Floats) -> Any:
    """A file in single precision has rounded a code such as −99.9."""
    return np.isin(values, [*codes, *codes[codes != codes.round()].astype(np.float32)])
