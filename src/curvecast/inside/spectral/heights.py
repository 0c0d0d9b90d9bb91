"""The spectral forecast at a size inside the pilot."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress

import numpy as np

from curvecast.arrays import TINY, Floats, Mask
from curvecast.errors import warn
from curvecast.inside.estimate import Estimate
from curvecast.inside.heights import Heights
from curvecast.inside.pilot import Pilot
from curvecast.inside.rowwise.heights import Rowwise
from curvecast.inside.rowwise.shortcuts import memory_needed
from curvecast.inside.spectral.strain import spectral_strain
from curvecast.metrics.metric import Metric
from curvecast.resources import free_memory

_NEGLIGIBLE_STRAIN = 0.01
_TOLERABLE_STRAIN = 0.06


class Spectral(Heights):
    """Unless it was asked for by name, it yields the sizes that strain it to `Rowwise`."""

    name = "spectral"
    pilot: Pilot

    def __init__(self, pilot: Pilot) -> None:
        super().__init__(pilot.problem, pilot)
        self.largest_size = float(len(pilot))
        self._may_yield = self.problem.method == "auto" and memory_needed(pilot) < free_memory()
        self._strains: dict[tuple[float, float | None], float] = {}

    def solve(self, n: float, lam: float, metric: Metric, *, quick: bool = False) -> Estimate:
        return next(self._solved(np.array([n]), np.array([lam]), metric))

    def estimate(self, n: float, lam: float | None) -> Estimate:
        return next(self.estimates(np.array([n]), None if lam is None else np.array([lam])))

    def estimates(self, n: Floats, lam: Floats | None) -> Iterator[Estimate]:
        def at(chosen: Mask) -> tuple[Floats, Floats | None]:
            return n[chosen], None if lam is None else lam[chosen]

        is_yielded = self._is_yielded(n, lam)
        own = self._solved(*at(~is_yielded), self.problem.metric)
        others = self._rowwise.estimates(*at(is_yielded)) if is_yielded.any() else own
        return (next(others if each else own) for each in is_yielded)

    def method_at(self, n: Floats, lam: Floats | None) -> str:
        """It warns of the sizes that it serves although they strain it."""
        n = np.minimum(n, self.largest_size)
        if self._may_yield:
            return Rowwise.name if self._is_yielded(n, lam).any() else self.name
        if (strained := n[self._strain(n, lam) > _TOLERABLE_STRAIN]).size:
            warn(
                "The rows have uneven leverage, so the spectral method is unreliable from "
                f'n = {strained.min():,.0f} to {strained.max():,.0f}. Use method="rowwise".'
            )
        return self.name

    def _solved(self, n: Floats, lam: Floats | None, metric: Metric) -> Iterator[Estimate]:
        ridge = self.pilot.ridge
        lam = ridge.best_penalties(n) if lam is None else lam
        unit = metric.of_unit_residual / self.problem.task.outputs
        test, train = (unit * errors for errors in ridge.errors(n, lam))
        noises = map(self._relative_deviations, ridge.matching_penalty(n, lam))
        for penalty, error, fitted, noise in zip(lam, test, train, noises, strict=True):
            yield Estimate(penalty, error, fitted, np.nan_to_num(error, posinf=0) * noise)

    @cached_property
    def _rowwise(self) -> Rowwise:
        return Rowwise(self.pilot)

    def _is_yielded(self, n: Floats, lam: Floats | None) -> Mask:
        if not self._may_yield:
            return np.zeros(len(n), bool)
        return ~(self._strain(n, lam) < _NEGLIGIBLE_STRAIN)

    def _strain(self, n: Floats, lam: Floats | None) -> Floats:
        """Roughly what this method misses at each size, relative to the error."""
        keys = list(zip(n, [None] * len(n) if lam is None else lam, strict=True))
        is_new = np.array([key not in self._strains for key in keys])
        if is_new.any():
            ridge = self.pilot.ridge
            sizes = n[is_new]
            penalties = ridge.best_penalties(sizes) if lam is None else lam[is_new]
            strains = spectral_strain(self.pilot, sizes, ridge.matching_penalty(sizes, penalties))
            self._strains.update(zip(compress(keys, is_new), strains, strict=True))
        return np.array([self._strains[key] for key in keys])

    def _relative_deviations(self, penalty: float) -> Floats:
        principal = self.pilot.principal
        rows, coordinates = self.pilot.spaced
        shrink = np.sqrt(principal.energies) / (principal.energies + penalty)
        fitted = np.einsum("ik,kj->ij", coordinates, shrink[:, None] * principal.projections)
        costs = ((self.pilot.targets[rows] - fitted) ** 2).sum(axis=1) + TINY
        return (costs / costs.mean() - 1) / np.sqrt(len(costs) * len(self.pilot))
