"""Real training on Gaussian samples of a model of the data."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes, require_each
from curvecast.errors import InputError
from curvecast.model.losses import Loss
from curvecast.model.metrics import MetricArgument
from curvecast.model.scenario import Scenario, as_scenario
from curvecast.model.spectrum import Spectrum
from curvecast.model.teachers import Teacher
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.training.fits import require_trainable, train
from curvecast.training.trials import FAILURE_REMEDY, run_trials

_TEST_SAMPLES = 100_000
_MOST_VALUES = 250_000_000


def simulate(
    model: Spectrum,
    sizes: ArrayLike,
    *,
    lam: ArrayLike | str,
    trials: int = 20,
    loss: str | Loss = "square",
    teacher: str | Teacher = "auto",
    noise: float = 0.0,
    metric: MetricArgument = "auto",
    seed: int = 0,
    progress: Progress | None = None,
) -> Curve:
    """What `solve` predicts, found by training `trials` times at each size.

    It takes `solve`'s arguments, with whole sizes. `progress` is called with (fits done, in all).
    """
    scenario = as_scenario(model, loss, teacher, noise, metric)
    n = as_whole_sizes(sizes)
    penalties = as_penalties(lam, len(n))
    require_trainable(scenario.loss, penalties)
    seed = as_count("seed", seed, minimum=0)
    if model.rank * n.max() > _MOST_VALUES:
        raise InputError(
            f"A training set of {n.max():,} × {model.rank:,.0f} is past the limit of "
            f"{_MOST_VALUES:,} values. Simulate smaller sizes or fewer features."
        )
    spread, teacher_weights = _whitened(model)
    arrays = run_trials(
        partial(_trial, scenario, spread, teacher_weights),
        ("test_error", "train_error", "train_loss", "q", "m"),
        n,
        penalties,
        variances=spread**2,
        trials=as_count("trials", trials),
        seed=seed,
        progress=progress,
    )
    rng = np.random.default_rng(seed)
    labels = _labels(scenario, rng.normal(0, np.sqrt(model.rho), 10 * _TEST_SAMPLES), rng)
    curve = Curve(
        task=scenario.teacher.task,
        loss=scenario.loss.name,
        metric=scenario.metric.name,
        baseline=float(scenario.metric(labels, np.zeros_like(labels))),
        method="training",
        **arrays,
    )
    return warn_of_failures(curve, FAILURE_REMEDY)


def _whitened(model: Spectrum) -> tuple[Floats, Floats]:
    """Each feature's standard deviation, and the teacher's weight on it once standardised."""
    counts = model.multiplicities
    require_each("multiplicities", counts, counts == np.round(counts), "whole numbers to simulate")
    live = model.eigenvalues > 0
    spread, repeats = np.sqrt(model.eigenvalues[live]), counts[live].astype(int)
    weights = model.cross[live] / (spread * np.sqrt(repeats))
    return np.repeat(spread, repeats), np.repeat(weights, repeats)


def _labels(scenario: Scenario, field: Floats, rng: np.random.Generator) -> Floats:
    return scenario.teacher.draw(rng.normal(field, np.sqrt(scenario.noise)), rng)


def _trial(
    scenario: Scenario,
    spread: Floats,
    teacher_weights: Floats,
    n: int,
    lam: float,
    rng: np.random.Generator,
) -> dict[str, float] | None:
    unseen = np.sqrt(scenario.spectrum.unseen)
    white = rng.standard_normal((n, len(spread)))
    y = _labels(scenario, rng.normal(white @ teacher_weights, unseen), rng)
    fit = train(scenario.loss, white * spread, y, lam, intercept=False)
    if fit is None:
        return None
    student = fit.weights * spread
    # A new sample matters only in the plane of the two weight vectors, so only that is drawn.
    plane = np.linalg.qr(np.column_stack([teacher_weights, student]), mode="r")
    field, score = (rng.standard_normal((_TEST_SAMPLES, len(plane))) @ plane).T
    fitted = white @ student
    return {
        "test_error": float(
            scenario.metric(_labels(scenario, rng.normal(field, unseen), rng), score)
        ),
        "train_error": float(scenario.metric(y, fitted)),
        "train_loss": float(scenario.loss.value(y, fitted).mean()),
        "q": float(student @ student),
        "m": float(student @ teacher_weights),
    }
