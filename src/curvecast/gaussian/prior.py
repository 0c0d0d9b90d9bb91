"""The law of a random teacher's weights, which are independent of each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from curvecast.arrays import Floats
from curvecast.checks import as_floats
from curvecast.errors import InputError

PriorArgument: TypeAlias = Callable[[np.random.Generator, int], Any] | ArrayLike | Any
"""A function (rng, size) -> weights, a frozen SciPy distribution, or equally likely values."""

_QUANTILES = 2**16
_DRAWS_A_QUANTILE = 32


@dataclass(frozen=True, eq=False)
class Prior:
    values: Floats
    """Equally likely, and sorted."""

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def variance(self) -> float:
        return float(self.values.var())

    def quantiles(self, shares: Floats) -> Floats:
        return self.values[(shares * len(self.values)).astype(int).clip(max=len(self.values) - 1)]


def as_prior(prior: PriorArgument) -> Prior:
    values: Any = prior
    if hasattr(prior, "ppf"):
        values = _called(prior.ppf, (np.arange(_QUANTILES) + 0.5) / _QUANTILES, size=_QUANTILES)
    elif callable(prior):
        size = _QUANTILES * _DRAWS_A_QUANTILE
        draws = np.sort(_called(prior, np.random.default_rng(0), size, size=size))
        values = draws[_DRAWS_A_QUANTILE // 2 :: _DRAWS_A_QUANTILE]
    values = np.sort(as_floats("prior", values))
    if values[0] == values[-1]:
        raise InputError(f"prior gives every weight the value {values[0]:g}. It must vary.")
    return Prior(values)


def _called(function: Callable[..., Any], *arguments: Any, size: int) -> Floats:
    forms = "a function (rng, size) -> weights, a frozen SciPy distribution or a list of values"
    try:
        returned = function(*arguments)
    except TypeError as error:
        raise InputError(f"prior must be {forms}, but: {error}") from error
    if np.shape(returned) != (size,):
        raise InputError(f"prior must be {forms}. It gave the shape {np.shape(returned)}.")
    return as_floats("prior", returned)


class RandomTeacher(NamedTuple):
    """What turns a draw of θ into a model's moments. θ is the prior's weights over √p."""

    prior: Prior | None
    """None is the standard normal."""
    basis: Floats
    """Ω's eigenvectors, (features, axes)."""
    joint: Floats
    """Φ along them, (p, axes)."""
    psi: Floats

    def draw(self, rng: np.random.Generator, *, stratified: bool) -> Floats:
        """With `stratified`, one weight comes from each of p equal shares of the prior."""
        count = len(self.psi)
        shares = rng.random(count)
        if stratified:
            shares = (rng.permutation(count) + shares) / count
        weights = self.prior.quantiles(shares) if self.prior else ndtri(shares)
        return weights / np.sqrt(count)

    def mean_squares(self) -> tuple[Floats, float]:
        """Of `cross` and of the field, over θ."""
        mean = self.prior.mean if self.prior else 0.0
        variance = self.prior.variance if self.prior else 1.0
        cross = variance * np.sum(self.joint**2, axis=0) + (mean * self.joint.sum(axis=0)) ** 2
        field = variance * np.trace(self.psi) + mean**2 * self.psi.sum()
        return cross / len(self.psi), float(field) / len(self.psi)
