"""The spectral forecast at a size inside the pilot."""

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.inside.estimate import Estimate
from curvecast.inside.pilot import Pilot
from curvecast.inside.spectral.strain import spectral_strain

NEGLIGIBLE_STRAIN = 0.01
TOLERABLE_STRAIN = 0.06


class Spectral:
    name = "spectral"
    curvature = 1.0

    def __init__(self, pilot: Pilot) -> None:
        self._pilot = pilot
        self.largest_size = float(len(pilot))
        self._unit = pilot.problem.metric.of_unit_residual / pilot.problem.task.outputs

    def estimate(self, n: float, lam: float | None) -> Estimate:
        return self.estimates(np.array([n]), None if lam is None else np.array([lam]))[0]

    def estimates(self, n: Floats, lam: Floats | None) -> list[Estimate]:
        ridge = self._pilot.ridge
        lam = ridge.best_penalties(n) if lam is None else lam
        test, train = (self._unit * errors for errors in ridge.errors(n, lam))
        noises = map(self._relative_deviations, ridge.matching_penalty(n, lam))
        return [
            Estimate(penalty, error, fitted, np.nan_to_num(error, posinf=0) * noise)
            for penalty, error, fitted, noise in zip(lam, test, train, noises, strict=True)
        ]

    def strain(self, n: Floats, lam: Floats | None) -> Floats:
        """Roughly what this method misses at each size, relative to the error."""
        pilot = self._pilot
        penalty = pilot.ridge.matching_penalty(
            n, pilot.ridge.best_penalties(n) if lam is None else lam
        )
        return spectral_strain(pilot, n, penalty)

    def _relative_deviations(self, penalty: float) -> Floats:
        principal = self._pilot.principal
        rows, coordinates = self._pilot.spaced
        shrink = np.sqrt(principal.energies) / (principal.energies + penalty)
        fitted = np.einsum("ik,kj->ij", coordinates, shrink[:, None] * principal.projections)
        costs = ((self._pilot.targets[rows] - fitted) ** 2).sum(axis=1) + TINY
        return (costs / costs.mean() - 1) / np.sqrt(len(costs) * len(self._pilot))
