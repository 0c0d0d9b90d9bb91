"""Exact learning curves of the Gaussian covariate model."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Indices, slices
from curvecast.checks import as_penalties, as_sizes
from curvecast.errors import InputError
from curvecast.gaussian.mixture import Mixture, as_mixture_scenario
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import SCENARIO_DEFAULTS, Scenario, ScenarioOptions, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.numerics.search import minimise_on_log_scale
from curvecast.options import with_options
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.theory.columns import columns_of, test_errors
from curvecast.theory.mixtures.curve import mixture_curve
from curvecast.theory.regimes import Solver

_FAILURE_REMEDY = (
    "Try a larger lam, or a size that is off the interpolation peak and below 10,000 samples a "
    "feature."
)
_SEARCH_BATCH = 2048


@with_options(SCENARIO_DEFAULTS)
def solve(
    model: Spectrum | RandomFeatureModel | Mixture,
    sizes: ArrayLike,
    *,
    lam: ArrayLike | str,
    **options: Unpack[ScenarioOptions],
) -> Curve:
    """The learning curve of argmin Σ loss(y, w·v + b) + (lam/2)|w|² + l1·|w|₁, in high dimension.

    Args:
        model: The second moments of the features and the teacher's field. A `Mixture` has
            its own labels, and takes only `loss`, `intercept`, `metric` and `seed`.
        sizes: Numbers of training samples. They may be fractional.
        lam: A number, one number a size, or "best" for the lowest metric at each size. Zero is
            the limit of a vanishing penalty.
        loss: "square", "absolute", "huber", "logistic", "hinge", "squared_hinge" or a `CustomLoss`.
        teacher: "linear", "sign", "logit", a `ClassChannel` or a `LabelChannel`. "auto" is linear
            if the loss allows it, else sign.
        noise: The variance of Gaussian noise added to the field before it is labelled.
        threshold: What is taken off the field before it is labelled. It unbalances the classes.
        l1: The lasso's strength.
        penalty: A `CustomPenalty`, in place of `l1`.
        intercept: Whether to fit an unpenalised b. The features then count as centred.
        metric: A name, or a function of (label, score). "auto" is "mse" or "error".
        ensemble: How many learners, each with its own random features. It may be `math.inf`.
        combine: "average" their scores, or let them "vote".
        seed: For the Monte Carlo draws that `penalty`, or `l1` on correlated features, needs.
        beta: The inverse temperature. If finite, the weights are a draw with the density
            ∝ exp(−beta·objective), and `mean_error` is the test error of their mean.
        test: Another `Spectrum` in the same features, which new samples come from.
    """
    n = as_sizes(sizes)
    penalties = as_penalties(lam, len(n))
    if isinstance(model, Mixture):
        return mixture_curve(as_mixture_scenario(model, options), n, penalties)
    scenario = as_scenario(model, **options)
    scenario.require_covered(n, penalties)
    if scenario.network:
        scenario.network.warn_past_equivalence(n.max())
    solver = Solver(scenario)
    # A step that strays gives NaN, and is retried or reported. NumPy need not warn as well.
    with np.errstate(all="ignore"):
        if penalties is None:
            penalties = best_penalties(solver, n)
        columns = _columns(solver, n, penalties)
        if scenario.spectrum.halves:
            columns["standard_error"] = _with_sampling_error(solver, n, penalties, columns)
        curve = Curve(
            task=scenario.task.name,
            loss=scenario.learner.loss.name,
            metric=scenario.metric.name,
            baseline=scenario.baseline,
            method="theory",
            n=n,
            lam=penalties,
            **columns,
        )
    return warn_of_failures(curve, _FAILURE_REMEDY)


def _columns(solver: Solver, n: Floats, lam: Floats) -> dict[str, Any]:
    """By the names of `Curve`'s fields. Under Monte Carlo, each is a mean over the replicas."""
    if solver.scenario.needs_drawn_models:
        return _over_drawn_models(solver.scenario, n, lam)
    replicas = solver.replicas
    n = np.repeat(n, replicas)
    lam = np.repeat(lam, replicas)
    found: dict[str, Floats] = {}
    regimes = np.empty(len(n), dtype=object)
    for regime in solver.regimes(n, lam):
        at = regime.points
        regimes[at] = regime.name
        for name, values in columns_of(solver, regime, n[at], lam[at]).items():
            found.setdefault(name, np.empty(len(n)))[at] = values
    columns = _means(found, replicas)
    if not lam.all() and solver.scenario.learner.penalty is None:
        columns["regime"] = regimes.astype(str)
    return columns


def _over_drawn_models(scenario: Scenario, n: Floats, lam: Floats) -> dict[str, Any]:
    """Theorem 5 for a random teacher or random features: the mean over draws of them (B.7)."""
    solved = [_columns(Solver(drawn), n, lam) for drawn in scenario.drawn_models()]
    names = [name for name in solved[0] if name != "converged"]
    found = {name: np.column_stack([each[name] for each in solved]).ravel() for name in names}
    return _means(found, len(solved))


def _means(found: dict[str, Floats], replicas: int) -> dict[str, Any]:
    """Each point's replicas lie side by side. If one of them failed, the point did."""
    failed = np.isnan(found["V"] + found["test_error"]).reshape(-1, replicas).any(axis=1)
    means = np.array(list(found.values())).reshape(len(found), -1, replicas).mean(axis=2)
    columns: dict[str, Any] = dict(zip(found, np.where(failed, np.nan, means), strict=True))
    if replicas > 1:
        deviation = found["test_error"].reshape(-1, replicas).std(axis=1, ddof=1)
        columns["standard_error"] = deviation / np.sqrt(replicas)
    return columns | {"converged": ~failed}


def _with_sampling_error(solver: Solver, n: Floats, lam: Floats, whole: dict[str, Any]) -> Floats:
    """The halves' gap shows the noise of estimated moments. Half the samples double their bias."""
    scenario = solver.scenario
    halves = (Solver(replace(scenario, spectrum=half)) for half in scenario.spectrum.halves)
    first, second = (_columns(half, n, lam)["test_error"] for half in halves)
    noise = (first - second) / 2
    bias = (first + second) / 2 - whole["test_error"]
    return np.sqrt(noise**2 + bias**2 + whole.get("standard_error", 0) ** 2)


def best_penalties(solver: Solver, n: Floats) -> Floats:
    """For each size, the lam with the lowest metric."""
    if solver.scenario.needs_drawn_models or solver.is_sampled:
        raise InputError(
            'lam="best" is too slow where the penalty or the loss needs Monte Carlo. Give a few '
            "values of lam, each with its size."
        )

    def test_error(lam: Floats, points: Indices) -> Floats:
        batches = slices(len(lam), _SEARCH_BATCH)
        # Every lam is positive, so a batch lies in one regime.
        solved = (next(solver.regimes(n[points[at]], lam[at])) for at in batches)
        return np.hstack([test_errors(solver.scenario, regime) for regime in solved])

    # Beyond these the penalty is negligible on every level, or overwhelms them all.
    levels = solver.levels
    low = np.full(len(n), 1e-7 * max(levels.variances.min(), 1e-14))
    high = 1e7 * (n + levels.trace)
    scale = solver.scenario.typical_stiffness * levels.unit
    return minimise_on_log_scale(test_error, scale * low, scale * high)
