"""The labelled rows in hand, diagonalised once for every method."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.data.dataset import Dataset
from curvecast.data.preparation import with_features
from curvecast.data.rows import rows_of
from curvecast.data.task import TWO_CLASSES
from curvecast.errors import InputError
from curvecast.inside.ridge import SpectralRidge
from curvecast.metrics.table import METRICS
from curvecast.numerics.principal import Principal, principal_axes, principal_of_moments
from curvecast.problem import Problem
from curvecast.resources import require_memory
from curvecast.sampling.survey import Survey, spacing, survey

_CHEAP_PRODUCT = 2e9
_SAMPLED_ROWS = 1500


@dataclass(frozen=True)
class Pilot:
    problem: Problem
    targets: Floats
    """(rows, outputs), less `target_means`."""
    target_means: Floats
    """Zero without an intercept."""
    principal: Principal
    ridge: SpectralRidge
    survey: Survey | None
    """Of a tall X. A wide one is at hand in `principal`."""

    @classmethod
    def of(cls, problem: Problem) -> Self:
        data = problem.data
        intercept = problem.learner.intercept
        means = data.targets.mean(axis=0) if intercept else np.zeros(data.task.outputs)
        targets = data.targets - means
        side = min(data.X.shape)
        require_memory(40 * side**2, f"Diagonalising {side:,} × {side:,}", "Use fewer columns.")
        if data.X.shape[1] >= len(data):
            found = None
            principal = principal_axes(data.X, targets, centre=intercept, device=problem.device)
        else:
            found = survey(data.X, targets, centre=intercept, device=problem.device)
            principal = principal_of_moments(found.moments, data.X, problem.device)
        if not len(principal.energies):
            raise InputError("No column of X varies, so the features carry nothing to learn.")
        if not intercept and len(principal.energies) == len(data) - 1:
            principal = _uncentred(principal, targets)
        ridge = SpectralRidge.of(principal, targets, intercept=intercept)
        return cls(problem, targets, means, principal, ridge, found)

    @classmethod
    def of_sample(cls, problem: Problem) -> Self:
        data = problem.data
        rows = problem.sampled_rows(_SAMPLED_ROWS)
        sample = Dataset(task=data.task, targets=data.targets[rows])
        X = rows_of(data.given, rows)
        sample = with_features(sample, X, kernel=data.kernel[0] if data.kernel else None)
        return cls.of(replace(problem, data=sample))

    def of_label(self, place: int) -> Self:
        """For one of several labels, as two classes. The decomposition is shared."""

        def narrowed(data: Dataset) -> Dataset:
            test = None if data.test is None else narrowed(data.test)
            return replace(data, task=TWO_CLASSES, targets=data.targets[:, [place]], test=test)

        problem = replace(self.problem, data=narrowed(self.problem.data), metric=METRICS["error"])
        targets = self.targets[:, [place]]
        principal = replace(self.principal, projections=self.principal.projections[:, [place]])
        ridge = SpectralRidge.of(principal, targets, intercept=problem.learner.intercept)
        means = self.target_means[[place]]
        return type(self)(problem, targets, means, principal, ridge, self.survey)

    def best_ridge_penalties(self, n: Floats) -> Floats:
        """A sample's largest size stands in for those beyond it."""
        return self.ridge.best_penalties(np.minimum(n, len(self)))

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def rank(self) -> int:
        return len(self.principal.energies)

    @property
    def dimension(self) -> float:
        """Of the population's features. Rows that are all independent show only a part of it."""
        is_full = self.rank >= len(self) - 1 or self.problem.data.is_truncated
        return max(self.problem.data.dimension, self.rank) if is_full else self.rank

    @cached_property
    def test_rows(self) -> Floats | None:
        """In the form of the principal's source."""
        data = self.problem.data
        if data.test is None or self.principal.axes is not None:
            return None if data.test is None else data.test.X
        centre = data.X.mean(axis=0, dtype=float) if self.problem.learner.intercept else 0.0
        products = (data.test.X - centre) @ (data.X - centre).T
        return products @ self.principal.source / self.principal.energies

    @cached_property
    def spaced(self) -> tuple[Indices, Floats]:
        """A few thousand evenly spaced rows: their numbers, and their coordinates."""
        rows = np.arange(0, len(self), spacing(len(self)))
        principal = self.principal
        if self.survey and principal.axes is not None:
            return rows, principal.along_axes(self.survey.spaced)
        return rows, principal.coordinates(rows)

    def unpenalised_fit(self) -> tuple[Indices, Floats]:
        """The numbers of the `spaced` rows, and what least squares makes of their `targets`."""
        rows, coordinates = self.spaced
        weights = self.principal.projections / np.sqrt(self.principal.energies)[:, None]
        return rows, coordinates @ weights

    @cached_property
    def representatives(self) -> tuple[Indices, Floats, Floats]:
        """As `spaced`, with a weight each: all rows if that is cheap, or else the outliers too."""
        X = self.principal.source
        rows, coordinates = self.spaced
        if len(rows) == len(self):
            return rows, coordinates, np.full(len(self), 1 / len(self))
        in_memory = type(X) is np.ndarray
        cheap = in_memory and X.size * X.shape[1] <= _CHEAP_PRODUCT
        if cheap or not self.survey or self.principal.axes is None:
            weight = np.full(len(self), 1 / len(self))
            return np.arange(len(self)), self.principal.coordinates(), weight
        _, outer, values = self.survey.longest
        inner = ~np.isin(rows, outer)
        each = (len(self) - len(outer)) / inner.sum()
        return (
            np.r_[outer, rows[inner]],
            np.vstack([self.principal.along_axes(values), coordinates[inner]]),
            np.r_[np.ones(len(outer)), np.full(inner.sum(), each)] / len(self),
        )


def _uncentred(principal: Principal, targets: Floats) -> Principal:
    """Give wide rows back the direction that the user's own centring took from them.

    Otherwise each is minus the sum of the rest, which gives its label away.
    """
    coordinates = principal.coordinates()
    count = len(targets)
    if np.sum(coordinates.sum(axis=0) ** 2 / principal.energies) > 1e-4 * count:
        return principal
    energy = 1 / np.mean(1 / principal.energies)
    return Principal(
        np.r_[principal.energies, energy],
        np.vstack([principal.projections, targets.sum(axis=0) / np.sqrt(count)]),
        np.column_stack([coordinates, np.full(count, np.sqrt(energy / count))]),
    )
