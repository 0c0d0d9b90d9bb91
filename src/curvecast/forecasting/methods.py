"""The choice of the method that gives the heights inside a pilot."""

from collections.abc import Iterator

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.errors import InputError, warn
from curvecast.forecasting.study import Study
from curvecast.forecasting.tuning import Tuned, Untuned
from curvecast.inside.estimate import Estimate, Heights
from curvecast.inside.pilot import Pilot
from curvecast.inside.rowwise.estimator import Rowwise
from curvecast.inside.rowwise.plan import memory_needed
from curvecast.inside.spectral.heights import NEGLIGIBLE_STRAIN, TOLERABLE_STRAIN, Spectral
from curvecast.learners.losses import LOSSES
from curvecast.learners.problem import Problem
from curvecast.resources import free_memory, require_memory

_SOFTMAX_CURVATURE = 0.05
_MARGIN_CURVATURE = 0.2
_MANY_COPIES = 0.15


def checked_method(problem: Problem) -> str:
    method = problem.method
    if uncovered := problem.beyond_equations:
        if method in ("spectral", "rowwise"):
            raise InputError(
                f"The {method} method does not cover {uncovered}. Leave method out, or use "
                '"resampled".'
            )
        return "resampled"
    if problem.is_ridge or method == "resampled":
        return method
    if method == "spectral":
        raise InputError(
            "The spectral method covers regression with the square loss, and the metrics mse and "
            'relative_mse, without weights or test rows. Leave method out, or use "rowwise".'
        )
    return "rowwise"


def choose_heights(study: Study, n: Floats, lam: Floats | None) -> Heights:
    """For these sizes and penalties."""
    method = checked_method(study.problem)
    pilot = study.pilot
    if pilot is None:
        return _of_estimator(study.problem)
    # The equations take one row to matter little to another, which a copy does not.
    has_many_copies = study.copies and study.copies.repeats > _MANY_COPIES * len(study)
    if method == "resampled" or (has_many_copies and study.problem.method == "auto"):
        return _of_linear_fits(pilot)
    if method == "rowwise":
        return Tuned(pilot, Rowwise(pilot))
    n = np.minimum(n, len(pilot))
    spectral = Spectral(pilot)
    strain = spectral.strain(n, lam)
    is_strained = not strain.max() < NEGLIGIBLE_STRAIN
    if method == "auto" and is_strained and memory_needed(pilot) < free_memory():
        return SizeBySize(spectral, Tuned(pilot, Rowwise(pilot)))
    if (strained := n[strain > TOLERABLE_STRAIN]).size:
        warn(
            "The rows have uneven leverage, so the spectral method is unreliable from "
            f'n = {strained.min():,.0f} to {strained.max():,.0f}. Use method="rowwise".'
        )
    return spectral


def _of_estimator(problem: Problem) -> Heights:
    from curvecast.inside.resampler import Resampler
    from curvecast.training.estimator_fitter import EstimatorFitter

    return Untuned(Resampler(EstimatorFitter(problem), np.nan, most_draws=48, most_rows=8000))


def _of_linear_fits(pilot: Pilot) -> Heights:
    from curvecast.inside.resampler import Resampler
    from curvecast.training.bulk_fitter import BulkFitter
    from curvecast.training.fitters import LinearFitter

    problem = pilot.problem
    loss = problem.learner.loss
    curvature = problem.mean_weight
    if not loss.takes_real_labels:
        curvature *= _SOFTMAX_CURVATURE if problem.is_softmax else _MARGIN_CURVATURE
    fitter = LinearFitter(problem, is_rough=True)
    if loss == LOSSES["logistic"] and not problem.learner.l1:
        work = f"Fitting {len(pilot):,} × {pilot.rank:,}"
        require_memory(16.0 * len(pilot) * pilot.rank, work, "Use a random sample of the rows.")
        principal = pilot.principal
        coordinates = principal.coordinates()
        if pilot.test_rows is not None:
            coordinates = np.vstack([coordinates, principal.along_axes(pilot.test_rows)])
        fitter = BulkFitter.of(problem, coordinates, principal.energies)
    # With many classes a fit is dear, and its error rests on many weights, so it is steadier.
    most_rows = 16_000 * min(np.sqrt(10 / problem.task.outputs), 1)
    return Tuned(pilot, Resampler(fitter, curvature, most_draws=96, most_rows=most_rows))


class SizeBySize:
    """Ridge's heights by the spectral method at the sizes where it is as good, else row-wise."""

    curvature = 1.0

    def __init__(self, spectral: Spectral, rowwise: Tuned) -> None:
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
