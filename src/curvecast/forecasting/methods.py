"""The choice of the method that gives the heights inside a pilot."""

from collections.abc import Iterator

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.checks import as_choice
from curvecast.empirical.pilot import Pilot
from curvecast.empirical.rowwise.plan import memory_needed
from curvecast.empirical.rowwise.tuning import TunedRowwise
from curvecast.empirical.spectral.heights import NEGLIGIBLE_STRAIN, TOLERABLE_STRAIN, Spectral
from curvecast.errors import InputError, warn
from curvecast.learner.problem import Problem
from curvecast.resources import free_memory
from curvecast.results.estimate import Estimate, Heights


def checked_method(problem: Problem) -> str:
    method = as_choice("method", problem.method, ["auto", "spectral", "rowwise"])
    if problem.is_ridge:
        return method
    if method == "spectral":
        raise InputError(
            "The spectral method covers regression with the square loss, and the metrics "
            'mse and relative_mse. Leave method out, or use "rowwise".'
        )
    return "rowwise"


def choose_heights(pilot: Pilot, n: Floats, lam: Floats | None) -> Heights:
    """For these sizes and penalties."""
    method = checked_method(pilot.problem)
    if method == "rowwise":
        return TunedRowwise(pilot)
    n = np.minimum(n, len(pilot))
    spectral = Spectral(pilot)
    strain = spectral.strain(n, lam)
    is_strained = not strain.max() < NEGLIGIBLE_STRAIN
    if method == "auto" and is_strained and memory_needed(pilot) < free_memory():
        return SizeBySize(spectral, TunedRowwise(pilot))
    if (strained := n[strain > TOLERABLE_STRAIN]).size:
        warn(
            "The rows have uneven leverage, so the spectral method is unreliable from "
            f'n = {strained.min():,.0f} to {strained.max():,.0f}. Use method="rowwise".'
        )
    return spectral


class SizeBySize:
    """Ridge's heights by the spectral method at the sizes where it is as good, else row-wise."""

    curvature = 1.0

    def __init__(self, spectral: Spectral, rowwise: TunedRowwise) -> None:
        self._spectral = spectral
        self._rowwise = rowwise
        self.name = rowwise.name
        self.largest_size = rowwise.largest_size

    def estimate(self, n: float, lam: float | None) -> Estimate:
        return next(self.estimates(np.array([n]), None if lam is None else np.array([lam])))

    def estimates(self, n: Floats, lam: Floats | None) -> Iterator[Estimate]:
        is_easy = self._spectral.strain(n, lam) < NEGLIGIBLE_STRAIN

        def by(method: Heights, chosen: Mask) -> Iterator[Estimate]:
            yield from method.estimates(n[chosen], None if lam is None else lam[chosen])

        easy = by(self._spectral, is_easy)
        hard = by(self._rowwise, ~is_easy)
        return (next(easy if each else hard) for each in is_easy)
