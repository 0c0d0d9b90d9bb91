"""The spectrum of a dot-product kernel on the sphere."""

from collections.abc import Callable
from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.data.kernels import KERNELS
from curvecast.errors import InputError
from curvecast.numerics.quadrature import panels

_MOST_DEGREES = 600
_ENOUGH_HARMONICS = 1e18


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
        values = KERNELS[as_choice("kernel", kernel, KERNELS)](cosine, np.ones(1), np.ones(1))
    if values.shape != cosine.shape or not np.isfinite(values).all():
        raise InputError("kernel must return a finite number for each cosine in an array.")
    return values
