"""What `solve` gives for a `Mixture`."""

from dataclasses import replace
from typing import Any

import numpy as np

from curvecast.arrays import Floats, Indices, Mask
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.learners.losses import LOSSES
from curvecast.numerics.search import minimise_on_log_scale
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.theory.levels import Levels
from curvecast.theory.mixtures.against_rest import AgainstRest
from curvecast.theory.mixtures.fixed_point import SoftmaxPath
from curvecast.theory.mixtures.scoring import normal_error
from curvecast.theory.mixtures.square import square_columns, square_state

_FIELDS = ("test_error", "train_error", "train_loss", "free_energy")
_REPLICAS = 2
_FAILURE_REMEDY = "Try a larger lam, or fewer samples if hardly any are near a boundary."
_VANISHING = 1e-9
"""As a share of the least variance, a penalty that stands for the limit of none."""
_SEPARATED = 1e-9
_PAST_BEST = 1.05


def mixture_curve(scenario: MixtureScenario, n: Floats, lam: Floats | None) -> Curve:
    scenario.require_covered(lam)
    eigenvalues = scenario.mixture.eigenvalues
    levels = Levels.of(Spectrum(eigenvalues, 0 * eigenvalues, 1.0), 0.0)
    columns: dict[str, Any]
    with np.errstate(all="ignore"):
        if lam is None:
            lam = _best_penalties(scenario, levels, n)
        working_lam = np.where(lam > 0, lam, _VANISHING * levels.unit * levels.variances.min())
        if scenario.is_softmax:
            columns = _softmax_columns(scenario, levels, n, working_lam, lam == 0)
        else:
            columns = dict(zip(_FIELDS, _table(scenario, levels, n, working_lam), strict=True))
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


def _table(scenario: MixtureScenario, levels: Levels, n: Floats, lam: Floats) -> Floats:
    """(fields, points), for any loss but softmax."""
    if scenario.learner.loss.quadratic:
        points = zip(n, lam, strict=True)
        return np.transpose([_row(square_columns(scenario, levels, *at)) for at in points])
    equations = AgainstRest(scenario)
    solved = zip(equations.solve(n, lam), n, lam, strict=True)
    return np.transpose([_row(equations.columns(*at)) for at in solved])


def _row(columns: dict[str, float] | None) -> list[float]:
    return [columns[name] if columns else np.nan for name in _FIELDS]


def _softmax_columns(
    scenario: MixtureScenario, levels: Levels, n: Floats, lam: Floats, vanishes: Mask
) -> dict[str, Any]:
    """Means over independent sets of draws, whose gap is the standard error."""
    table = np.full((len(_FIELDS), len(n), _REPLICAS), np.nan)
    if vanishes.any():  # If two classes can be separated, the limit is the hinge's.
        hinge = replace(scenario, learner=replace(scenario.learner, loss=LOSSES["hinge"]))
        table[:, vanishes] = _table(hinge, levels, n[vanishes], lam[vanishes])[..., None]
    separated = table[_FIELDS.index("train_loss"), :, 0] < _SEPARATED
    for replica, rng in enumerate(np.random.default_rng(scenario.seed).spawn(_REPLICAS)):
        path = SoftmaxPath(scenario, levels, rng)
        for point in np.lexsort((-lam, n)):
            if not separated[point]:
                table[:, point, replica] = _row(path.columns(n[point], lam[point]))
    standard_error = table[0].std(axis=1, ddof=1) / np.sqrt(_REPLICAS)
    return dict(zip(_FIELDS, table.mean(axis=2), strict=True), standard_error=standard_error)


def _best_penalties(scenario: MixtureScenario, levels: Levels, n: Floats) -> Floats:
    def test_error(lam: Floats, points: Indices) -> Floats:
        if not scenario.learner.loss.quadratic:
            return _table(scenario, levels, n[points], lam)[0]
        states = (square_state(scenario, levels, *at) for at in zip(n[points], lam, strict=True))
        return np.array([normal_error(scenario, state.M, state.Q) for state in states])

    low = 1e-4 * levels.unit * max(levels.variances.min(), 1e-10)
    if scenario.is_softmax:
        return np.array([_best_for_softmax(scenario, levels, size, low) for size in n])
    power = levels.unit + np.sum(scenario.mixture.means**2, axis=1).max()
    return minimise_on_log_scale(test_error, np.full(len(n), low), 1e4 * (n + levels.trace) * power)


def _best_for_softmax(scenario: MixtureScenario, levels: Levels, n: float, low: float) -> float:
    """By halving a strong penalty, so that each point starts from the last, until errors rise."""
    path = SoftmaxPath(scenario, levels, np.random.default_rng(scenario.seed))
    best = lam = 10 * (n + levels.trace) * scenario.power
    least = np.inf
    while lam > low and (found := path.columns(n, lam)):
        if found["test_error"] > _PAST_BEST * least:
            break
        if found["test_error"] < least:
            best = lam
            least = found["test_error"]
        lam /= 2
    return best
