"""What `solve` gives for a `Mixture`."""

from typing import Any

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.errors import InputError
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.numerics.search import minimise_on_log_scale
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.theory.levels import Levels
from curvecast.theory.mixtures.fixed_point import SoftmaxPath
from curvecast.theory.mixtures.scoring import normal_error
from curvecast.theory.mixtures.square import square_columns, square_state

_FIELDS = ("test_error", "train_error", "train_loss", "free_energy")
_REPLICAS = 2
_FAILURE_REMEDY = "Try a larger lam, or fewer samples if hardly any are near a boundary."


def mixture_curve(scenario: MixtureScenario, n: Floats, lam: Floats | None) -> Curve:
    scenario.require_covered(lam)
    eigenvalues = scenario.mixture.eigenvalues
    levels = Levels.of(Spectrum(eigenvalues, 0 * eigenvalues, 1.0), 0.0)
    columns: dict[str, Any]
    with np.errstate(all="ignore"):
        if lam is None:
            lam = _best_penalties(scenario, levels, n)
        if scenario.learner.loss.quadratic:
            rows = [square_columns(scenario, levels, *point) for point in zip(n, lam, strict=True)]
            columns = {name: np.array([row[name] for row in rows]) for name in _FIELDS}
        else:
            columns = _softmax_columns(scenario, levels, n, lam)
    curve = Curve(
        task=scenario.task.name,
        loss=scenario.learner.loss.name,
        metric=scenario.metric.name,
        baseline=scenario.baseline,
        method="theory",
        n=n,
        lam=lam,
        converged=~np.isnan(columns["test_error"]),
        **columns,
    )
    return warn_of_failures(curve, _FAILURE_REMEDY)


def _softmax_columns(
    scenario: MixtureScenario, levels: Levels, n: Floats, lam: Floats
) -> dict[str, Any]:
    """Means over independent sets of draws, whose gap is the standard error."""
    table = np.full((len(_FIELDS), len(n), _REPLICAS), np.nan)
    for replica, rng in enumerate(np.random.default_rng(scenario.seed).spawn(_REPLICAS)):
        path = SoftmaxPath(scenario, levels, rng)
        for point in np.lexsort((-lam, n)):
            if found := path.columns(n[point], lam[point]):
                table[:, point, replica] = [found[name] for name in _FIELDS]
    standard_error = table[0].std(axis=1, ddof=1) / np.sqrt(_REPLICAS)
    return dict(zip(_FIELDS, table.mean(axis=2), strict=True), standard_error=standard_error)


def _best_penalties(scenario: MixtureScenario, levels: Levels, n: Floats) -> Floats:
    if not scenario.learner.loss.quadratic:
        raise InputError(
            'lam="best" is too slow for softmax on a Mixture. Give a few values of lam, each with '
            "its size."
        )

    def test_error(lam: Floats, points: Indices) -> Floats:
        states = (square_state(scenario, levels, *at) for at in zip(n[points], lam, strict=True))
        return np.array([normal_error(scenario, state.M, state.Q) for state in states])

    power = levels.unit + np.sum(scenario.mixture.means**2, axis=1).max()
    low = np.full(len(n), 1e-4 * levels.unit * max(levels.variances.min(), 1e-10))
    return minimise_on_log_scale(test_error, low, 1e4 * (n + levels.trace) * power)
