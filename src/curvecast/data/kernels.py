"""Kernels on real rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, slices
from curvecast.checks import as_choice, as_number
from curvecast.data.dense import as_features
from curvecast.errors import InputError

_MOST_ROWS = 20_000
_CACHED_VALUES = 20_000


def _relu_kernel(turns: int, dot: Floats, first: Floats, second: Floats) -> Floats:
    lengths = np.sqrt(first * second)
    cosine = np.clip(dot / np.where(lengths > 0, lengths, 1), -1, 1)
    return lengths * (np.sqrt(1 - cosine**2) + turns * cosine * np.arccos(-cosine)) / (2 * np.pi)


# Each takes γ·x·x′, γ|x|² and γ|x′|². All but the first are those of one infinitely wide layer.
KERNELS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "rbf": lambda dot, first, second: np.exp(np.minimum(2 * dot - first - second, 0)),
    "arcsine": lambda dot, first, second: (
        np.arcsin(2 * dot / np.sqrt((1 + 2 * first) * (1 + 2 * second))) * 2 / np.pi
    ),
    "arccos": lambda *products: _relu_kernel(1, *products),
    "ntk": lambda *products: _relu_kernel(2, *products),
}


def kernel_matrix(X: ArrayLike, kernel: str = "rbf", *, gamma: float | None = None) -> Floats:
    """The Gram matrix of the rows of X.

    Args:
        kernel: "rbf", exp(−γ|x − x′|²); "arcsine" or "arccos", the kernels of erf and of ReLU
            features whose weights have the variance γ; or "ntk", the latter's tangent kernel.
        gamma: By default, 1 over the rows' mean squared length (for "rbf", about their mean).
    """
    rows = as_features(X).astype(float)
    return Kernel.of(kernel, rows, gamma).against(rows)


class Kernel(NamedTuple):
    """One that is scaled to some rows."""

    name: str
    gamma: float
    centre: Floats
    rows: Floats
    """Less the centre."""

    @classmethod
    def of(cls, name: str, rows: Floats, gamma: float | None = None) -> "Kernel":
        name = as_choice("kernel", name, KERNELS)
        if len(rows) > _MOST_ROWS:
            raise InputError(f"X has {len(rows):,} rows; a kernel takes up to {_MOST_ROWS:,}.")
        centre = rows.mean(axis=0) if name == "rbf" else np.zeros(rows.shape[1])
        rows = rows - centre
        if gamma is None:
            gamma = len(rows) / (float(np.vdot(rows, rows)) or 1)
        return cls(name, as_number("gamma", gamma), centre, rows)

    def on(self, rows: Floats) -> "Kernel":
        """A kernel of the same scale, whose matrices have a column for each of these rows."""
        return self._replace(rows=rows - self.centre)

    def diagonal(self, rows: Floats) -> Floats:
        """Its value for each row with itself."""
        squares = self.gamma * np.vecdot(rows - self.centre, rows - self.centre)
        return KERNELS[self.name](squares, squares, squares)

    def against(self, others: Floats) -> Floats:
        """(others, rows)."""
        others = others - self.centre
        gram = self.gamma * (others @ self.rows.T)
        lengths = self.gamma * np.vecdot(self.rows, self.rows)
        own = self.gamma * np.vecdot(others, others)
        step = max(_CACHED_VALUES // len(lengths), 1)
        for part in slices(len(gram), step):
            gram[part] = KERNELS[self.name](gram[part], own[part, None], lengths)
        return gram
