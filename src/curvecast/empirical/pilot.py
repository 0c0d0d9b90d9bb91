"""The labelled rows in hand, diagonalised once for every method."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curvecast.arrays import Floats
from curvecast.empirical.spectral import SpectralRidge
from curvecast.errors import InputError
from curvecast.model.problem import Problem
from curvecast.numerics.principal import Principal, principal_axes


@dataclass(frozen=True)
class Pilot:
    problem: Problem
    targets: Floats
    """A column for each output, centred if there is an intercept."""
    principal: Principal
    ridge: SpectralRidge

    @classmethod
    def of(cls, problem: Problem) -> Self:
        data, intercept = problem.data, problem.intercept
        targets = data.targets.reshape(len(data), -1)
        targets = targets - intercept * targets.mean(axis=0)
        principal = principal_axes(data.X, targets, centre=intercept)
        if not len(principal.energies):
            raise InputError("No column of X varies, so the features carry nothing to learn.")
        if not intercept and len(principal.energies) == len(data) - 1:
            principal = _uncentred(principal, targets)
        ridge = SpectralRidge.of(principal, targets, intercept=intercept)
        return cls(problem, targets, principal, ridge)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def rank(self) -> int:
        return len(self.principal.energies)


def _uncentred(principal: Principal, targets: Floats) -> Principal:
    """Give wide rows back the direction that the user's own centring took from them.

    Otherwise each is minus the sum of the rest, which gives its label away.
    """
    coordinates, count = principal.coordinates(), len(targets)
    if np.sum(coordinates.sum(axis=0) ** 2 / principal.energies) > 1e-4 * count:
        return principal
    energy = 1 / np.mean(1 / principal.energies)
    return Principal(
        np.r_[principal.energies, energy],
        np.vstack([principal.projections, targets.sum(axis=0) / np.sqrt(count)]),
        np.column_stack([coordinates, np.full(count, np.sqrt(energy / count))]),
    )
