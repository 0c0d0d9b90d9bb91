"""What lies around a forecast: other goals, other penalties, and the features' spectrum."""

import math
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Progress
from curvecast.forecasting.forecaster import Forecaster
from curvecast.forecasting.planning import Planner
from curvecast.results.curve import Curve
from curvecast.results.gauge import Gauge

_SIZES = 5
_FACTORS = 10.0 ** np.arange(-2, 3)
OWN_COLUMN = 2
"""Of a `PenaltyGrid`: the one with the curve's own penalties and errors."""
_FAINTEST_DIRECTION = 1e-12
"""Of the strongest. A fainter one is rounding, and would flatten a chart."""
_GOALS_AHEAD = 5
_ROUND_STEPS = np.array([1, 2, 5, 10])
_FAR_AHEAD = 20
"""Times the labels in hand."""


class PenaltyGrid(NamedTuple):
    n: Floats
    lam: Floats
    """With `errors`, a row for each size, and a column for each penalty."""
    errors: Floats


def penalty_grid(forecaster: Forecaster, curve: Curve, progress: Progress) -> PenaltyGrid | None:
    """At a few of the curve's sizes, around its own penalties. An estimator has none."""
    pilot = forecaster.study.pilot
    (known,) = np.nonzero(curve.converged)
    if pilot is None or not len(known):
        return None
    known = known[np.unique(curve.n[known], return_index=True)[1]]
    chosen = known[np.unique(np.linspace(0, len(known) - 1, _SIZES).round().astype(int))]
    sizes = curve.n[chosen] * 1.0
    own = curve.lam[chosen]
    lam = np.outer(np.where(own > 0, own, pilot.ridge.best_penalties(sizes)), _FACTORS)
    is_other = np.broadcast_to(_FACTORS != 1, lam.shape)
    n = np.broadcast_to(sizes[:, None], lam.shape)
    estimates = forecaster.estimates(n[is_other], lam[is_other], progress)
    errors = np.empty(lam.shape)
    errors[is_other] = [each.test_error for each in estimates]
    errors[:, OWN_COLUMN] = curve.test_error[chosen]
    lam[:, OWN_COLUMN] = own
    return PenaltyGrid(sizes, lam, errors)


def variances(forecaster: Forecaster) -> Floats | None:
    """Of a linear model's features, along their principal axes, largest first."""
    pilot = forecaster.study.pilot
    if pilot is None or not len(energies := pilot.principal.energies):
        return None
    return energies[energies >= _FAINTEST_DIRECTION * energies[0]] / len(pilot)


def round_goals(planners: list[Planner], gauge: Gauge) -> list[float]:
    """From one that is met today to about the best that more labels bring, the easiest first."""
    problem = planners[0].forecaster.problem
    rows = len(problem.data)
    today = min((each.level(rows) for each in planners), key=lambda level: level.error)
    later = min(each.level(_FAR_AHEAD * rows).error for each in planners)
    span = max(today.error - later, today.error - today.low)
    if not 0 < span < math.inf:
        return []
    decade = 10 ** math.floor(math.log10(span / (_GOALS_AHEAD - 1)))
    step = decade * _ROUND_STEPS[decade * _ROUND_STEPS >= span / (_GOALS_AHEAD - 1)][0]
    errors = step * (math.ceil(today.error / step) - np.arange(_GOALS_AHEAD + 1))
    errors = errors[(errors > 0) & (errors < problem.baseline)]
    return [float(f"{gauge.error_of_goal(error):.12g}") for error in errors]
