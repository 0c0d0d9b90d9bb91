"""Exact learning curves of the Gaussian covariate model."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Indices
from curvecast.checks import as_count, as_penalties, as_sizes
from curvecast.errors import InputError
from curvecast.model.losses import Loss
from curvecast.model.metrics import MetricArgument
from curvecast.model.scenario import Scenario, as_scenario
from curvecast.model.spectrum import Spectrum
from curvecast.model.teachers import Teacher
from curvecast.numerics.search import minimise_on_log_scale
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.theory.equations import Equations, equations_for
from curvecast.theory.fixed_point import find_state
from curvecast.theory.levels import Levels
from curvecast.theory.scores import held_out_law, null_student_error, training_law
from curvecast.theory.state import State

_FAILURE_REMEDY = (
    "Try a larger lam, or a size that is off the interpolation peak and below 10,000 samples a "
    "feature."
)


def solve(
    model: Spectrum,
    sizes: ArrayLike,
    *,
    lam: ArrayLike | str,
    loss: str | Loss = "square",
    teacher: str | Teacher = "auto",
    noise: float = 0.0,
    metric: MetricArgument = "auto",
    seed: int = 0,
) -> Curve:
    """The learning curve of argmin Σ loss(y, w·v) + (lam/2)|w|², exact in high dimension.

    Args:
        model: The second moments of the features and the teacher's field.
        sizes: Numbers of training samples. They may be fractional.
        lam: A number, one number a size, or "best" for the lowest metric at each size.
        loss: "square", "absolute", "huber", "logistic", "hinge" or "squared_hinge".
        teacher: "linear", "sign" or "logit". "auto" is linear if the loss allows it, else sign.
        noise: The variance of Gaussian noise added to the field before it is labelled.
        metric: A name, or a function of (label, score). "auto" is "mse" or "error".
        seed: As in `simulate`. These curves involve no random draws.
    """
    scenario = as_scenario(model, loss, teacher, noise, metric)
    n = as_sizes(sizes)
    penalties = as_penalties(lam, len(n))
    as_count("seed", seed, minimum=0)
    if penalties is not None and not penalties.all() and not scenario.loss.quadratic:
        raise InputError(
            f"lam=0 is solved for the square loss only: on data that it can fit exactly, the "
            f"{scenario.loss.name} loss has no unique minimum. Use a small positive lam."
        )
    levels = Levels.of(model, scenario.noise)
    equations = equations_for(levels, scenario.loss, scenario.teacher)
    # A step that strays gives NaN, and is retried or reported. NumPy need not warn as well.
    with np.errstate(all="ignore"):
        if penalties is None:
            penalties = _best_penalties(scenario, equations, n) * levels.unit
        parts = [
            _outcomes(scenario, find_state(equations, n[part], penalties[part] / levels.unit))
            for part in _batches(scenario, len(n))
        ]
        baseline = null_student_error(scenario)
    outcomes = np.hstack(parts)
    converged = np.isnan(outcomes[:4]).sum(axis=0) == 0
    V, q, m, test_error, train_error, train_loss = np.where(converged, outcomes, np.nan)
    curve = Curve(
        task=scenario.teacher.task,
        loss=scenario.loss.name,
        metric=scenario.metric.name,
        baseline=baseline,
        method="theory",
        n=n,
        lam=penalties,
        test_error=test_error,
        train_error=train_error,
        train_loss=train_loss,
        V=V,
        q=q,
        m=m,
        converged=converged,
    )
    return warn_of_failures(curve, _FAILURE_REMEDY)


def _batches(scenario: Scenario, count: int) -> Iterator[slice]:
    """Few enough points at once that their quadrature nodes stay small."""
    step = 8 if scenario.metric.rough else 256
    return (slice(start, start + step) for start in range(0, count, step))


def _outcomes(scenario: Scenario, state: State) -> Floats:
    test_error = scenario.metric(*held_out_law(scenario, state))
    training = training_law(scenario, state)
    train_loss = np.vecdot(training.weight, scenario.loss.value(training.label, training.score))
    return np.stack([state.V, state.q, state.m, test_error, scenario.metric(*training), train_loss])


def _best_penalties(scenario: Scenario, equations: Equations, n: Floats) -> Floats:
    def test_error(lam: Floats, points: Indices) -> Floats:
        states = (
            find_state(equations, n[points[part]], lam[part])
            for part in _batches(scenario, len(lam))
        )
        return np.hstack([scenario.metric(*held_out_law(scenario, state)) for state in states])

    # Beyond these the penalty is negligible on every level, or overwhelms them all.
    levels, scale = equations.levels, equations.force_per_residual
    low = np.full(len(n), 1e-7 * max(levels.variances.min(), 1e-14))
    high = 1e7 * (n + levels.variances @ levels.counts)
    return minimise_on_log_scale(test_error, scale * low, scale * high)
