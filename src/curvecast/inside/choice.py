"""The choice of the method that gives the heights inside a pilot."""

import numpy as np

from curvecast.errors import InputError
from curvecast.inside.heights import Heights
from curvecast.inside.label_by_label import LabelByLabel
from curvecast.inside.pilot import Pilot
from curvecast.inside.resampled.heights import Resampled
from curvecast.inside.rowwise.heights import Rowwise
from curvecast.inside.spectral.heights import Spectral
from curvecast.learners.losses import LOSSES
from curvecast.problem import Problem

_MANY_ROWS = 10_000
_ROWS_A_FEATURE = 100
_MOST_ROWS = 100_000
_COMMON_MISTAKES = 0.1
"""A share of the rows. A count of rarer ones is too noisy."""
_MOST_VALUES = 20_000_000


def heights_of(problem: Problem) -> Heights:
    """This reads the rows, and decomposes them."""
    method = _checked_method(problem)
    if problem.has_estimator:
        return Resampled.of_estimator(problem)
    if problem.data.is_sparse:
        return Resampled.of_sparse_rows(problem)
    pilot = Pilot.of(problem)
    if method == "resampled" or (problem.method == "auto" and _are_fits_cheaper(pilot)):
        return Resampled.of_linear_model(pilot)
    if problem.task.has_several_labels:
        return LabelByLabel(pilot)
    return Rowwise(pilot) if method == "rowwise" else Spectral(pilot)


def _are_fits_cheaper(pilot: Pilot) -> bool:
    """On tall rows the equations pay for every row at every size, and a few fits are steady."""
    problem = pilot.problem
    if not (problem.task.has_two_classes and problem.learner.loss == LOSSES["logistic"]):
        return False
    is_tall = max(_MANY_ROWS, _ROWS_A_FEATURE * pilot.rank) <= len(pilot) <= _MOST_ROWS
    is_light = len(pilot) * pilot.rank <= _MOST_VALUES and problem.device is None
    if not (is_tall and is_light):
        return False
    rows, fitted = pilot.unpenalised_fit()
    margins = problem.data.targets[rows] * (fitted + pilot.target_means)
    return bool(np.mean(margins < 0) >= _COMMON_MISTAKES)


def _checked_method(problem: Problem) -> str:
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
