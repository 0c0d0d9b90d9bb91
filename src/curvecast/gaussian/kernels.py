"""Kernels on real rows, and the spectrum of a dot-product kernel on the sphere."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_choice, as_number
from curvecast.data.features import as_features
from curvecast.errors import InputError
from curvecast.numerics.quadrature import panels

_MOST_ROWS = 20_000
_MOST_DEGREES = 600
_ENOUGH_HARMONICS = 1e18


def _relu_kernel(turns: int, dot: Floats, first: Floats, second: Floats) -> Floats:
    lengths = np.sqrt(first * second)
    cosine = np.clip(dot / np.where(lengths > 0, lengths, 1), -1, 1)
    return lengths * (np.sqrt(1 - cosine**2) + turns * cosine * np.arccos(-cosine)) / (2 * np.pi)


# Each takes γ·x·x′, γ|x|² and γ|x′|². All but the first are those of one infinitely wide layer.
_KERNELS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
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
    name = as_choice("kernel", kernel, _KERNELS)
    rows = as_features(X).astype(float)
    if len(rows) > _MOST_ROWS:
        raise InputError(f"X has {len(rows):,} rows; a kernel takes up to {_MOST_ROWS:,}.")
    if name == "rbf":
        rows -= rows.mean(axis=0)
    gram = rows @ rows.T
    gram *= len(rows) / (np.trace(gram) or 1) if gamma is None else as_number("gamma", gamma)
    lengths = np.diag(gram).copy()
    for row, length in zip(gram, lengths, strict=True):
        row[:] = _KERNELS[name](row, length, lengths)
    return gram


def sphere_levels(kernel: str | Callable[[Floats], Any], dimension: int) -> tuple[Floats, Floats]:
    """The eigenvalue and the multiplicity of each degree, and then one level for all the rest."""
    # In the angle, the kernels of ReLU networks are smooth, and so is the sphere's measure.
    reach = min(40 / np.sqrt(dimension), np.pi / 2)
    (angle,), (weight,) = panels(np.pi / 2 + np.array([[-reach, reach]]), 250)
    weight = weight * np.sin(angle) ** (dimension - 2)
    cosine = np.cos(angle)
    values = _on_sphere(kernel, np.r_[cosine, 1.0])
    weighted = weight / weight.sum() * values[:-1]
    trace = values[-1]

    # Funk and Hecke: an eigenvalue is the kernel's overlap with a Gegenbauer polynomial.
    eigenvalues = []
    counts = []
    previous = np.zeros_like(cosine)
    polynomial = np.ones_like(cosine)
    count = 1.0
    binomial = 1.0
    for degree in range(_MOST_DEGREES):
        eigenvalue = float(weighted @ polynomial)
        round_off = 1e-14 * (degree + 10) * float(np.abs(weighted) @ np.abs(polynomial))
        if eigenvalue < -10 * round_off:
            raise InputError(
                f"kernel is not positive semidefinite on this sphere: degree {degree} has the "
                f"eigenvalue {eigenvalue:.3g}."
            )
        eigenvalues.append(eigenvalue if eigenvalue > round_off else 0.0)
        counts.append(count)
        back = degree / max(degree + dimension - 2, 1)
        following = (1 + back) * cosine * polynomial - back * previous
        previous = polynomial
        polynomial = following
        if degree:
            binomial *= (degree + dimension - 2) / degree
        count = (2 * degree + dimension) * binomial / (degree + 1)
        if count > _ENOUGH_HARMONICS:
            break
    rest = trace - np.dot(eigenvalues, counts)
    if rest <= 1e-12 * trace:
        rest = 0.0
    return np.r_[eigenvalues, rest / _ENOUGH_HARMONICS], np.r_[counts, _ENOUGH_HARMONICS]


def _on_sphere(kernel: str | Callable[[Floats], Any], cosine: Floats) -> Floats:
    if callable(kernel):
        values = np.asarray(kernel(cosine), dtype=float)
    else:
        values = _KERNELS[as_choice("kernel", kernel, _KERNELS)](cosine, np.ones(1), np.ones(1))
    if values.shape != cosine.shape or not np.isfinite(values).all():
        raise InputError("kernel must return a finite number for each cosine in an array.")
    return values
