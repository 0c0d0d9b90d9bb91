"""What lies around a forecast: the error at other penalties, and the features' spectrum."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats, Progress
from curvecast.errors import CurvecastWarning
from curvecast.forecasting.forecaster import Forecaster, read_rows
from curvecast.forecasting.methods import choose_heights
from curvecast.learner.problem import ROW_DEFAULTS, RowOptions, as_problem
from curvecast.results.curve import Curve

_SIZES = 5
_DECADES = np.arange(-2, 3)


class Overview(NamedTuple):
    n: Floats
    lam: Floats
    errors: Floats
    """A row for each size, and a column for each penalty."""
    variances: Floats
    """Along the principal axes, largest first."""


def overview(
    X: Any, y: Any, curve: Curve, unlabelled: Any, seed: int, progress: Progress
) -> Overview:
    """At a few of the curve's sizes, and at powers of ten around its penalties."""
    options = ROW_DEFAULTS | RowOptions(
        task=curve.task,
        loss=curve.loss,
        metric=curve.metric,
        method=curve.method,
        unlabelled=unlabelled,
        seed=seed,
    )
    with warnings.catch_warnings(action="ignore", category=CurvecastWarning):  # Said already.
        study = read_rows(as_problem(X, y, options))
        assert study.pilot
        variances = study.pilot.principal.energies / len(y)
        sizes = np.unique(curve.n) * 1.0
        sizes = sizes[np.unique(np.linspace(0, len(sizes) - 1, _SIZES).round().astype(int))]
        used = curve.lam[curve.lam > 0]
        lam = 10.0 ** (np.round(np.median(np.log10(used if len(used) else variances))) + _DECADES)
        n, penalties = np.meshgrid(sizes, lam[::-1], indexing="ij")
        forecaster = Forecaster(study, choose_heights(study, n.ravel(), penalties.ravel()))
        estimates = forecaster.estimates(n.ravel(), penalties.ravel(), progress)
    errors = np.array([each.test_error for each in estimates]).reshape(n.shape)
    return Overview(sizes, lam, errors[:, ::-1], variances)
