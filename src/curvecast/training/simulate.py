"""Real training on Gaussian samples of a model of the data."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes
from curvecast.errors import InputError
from curvecast.model.coordinates import Coordinates
from curvecast.model.losses import Loss, with_true_limits
from curvecast.model.metrics import MetricArgument, baseline
from curvecast.model.penalties import Penalty
from curvecast.model.scenario import Scenario, as_scenario
from curvecast.model.spectrum import Spectrum
from curvecast.model.teachers import Teacher
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.training.fits import train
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
    threshold: float = 0.0,
    l1: float = 0.0,
    penalty: Penalty | None = None,
    intercept: bool = False,
    metric: MetricArgument = "auto",
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Curve:
    """What `solve` predicts, found by training `trials` times at each size.

    It takes `solve`'s arguments, with whole sizes. `progress` is called with (fits done, in all).
    The trials run through joblib, on `n_jobs` processes or as `joblib.parallel_config` says.
    """
    scenario = as_scenario(
        model,
        loss=loss,
        teacher=teacher,
        noise=noise,
        threshold=threshold,
        l1=l1,
        penalty=penalty,
        intercept=intercept,
        metric=metric,
    )
    n = as_whole_sizes(sizes)
    penalties = as_penalties(lam, len(n))
    scenario.require_limit(penalties)
    seed = as_count("seed", seed, minimum=0)
    space = scenario.coordinates if scenario.penalty else _eigenfeatures(model)
    if space.features * int(n.max()) > _MOST_VALUES:
        raise InputError(
            f"A training set of {n.max():,} × {space.features:,} is past the limit of "
            f"{_MOST_VALUES:,} values. Simulate smaller sizes or fewer features."
        )
    space, classes = space.expanded(), scenario.teacher.task == "classification"
    fields = ["test_error", "train_error", "train_loss", "q", "m", "free_energy"]
    fields += ["positive_error", "negative_error"] * classes + ["intercept"] * scenario.intercept
    arrays = run_trials(
        partial(_trial, scenario, space),
        (*fields, *["nonzeros"] * (scenario.penalty is not None)),
        n,
        penalties,
        variances=space.variances,
        trials=as_count("trials", trials),
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    rng = np.random.default_rng(seed)
    labels = _labels(scenario, rng.normal(0, np.sqrt(model.rho), 5 * _TEST_SAMPLES), rng)
    curve = Curve(
        task=scenario.teacher.task,
        loss=scenario.loss.name,
        metric=scenario.metric.name,
        baseline=baseline(
            scenario.metric,
            labels,
            labels,
            np.full(len(labels), 1 / len(labels)),
            two_classes=classes,
        ),
        method="training",
        **arrays,
    )
    return warn_of_failures(curve, FAILURE_REMEDY)


def _eigenfeatures(model: Spectrum) -> Coordinates:
    """The ridge penalty is the same in any basis, and this is the cheapest."""
    live = model.eigenvalues > 0
    counts = model.multiplicities[live]
    return Coordinates(model.eigenvalues[live], model.cross[live] / np.sqrt(counts), counts)


def _labels(scenario: Scenario, field: Floats, rng: np.random.Generator) -> Floats:
    return scenario.teacher.draw(
        rng.normal(field - scenario.threshold, np.sqrt(scenario.noise)), rng
    )


def _trial(
    scenario: Scenario, space: Coordinates, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    unseen, spread = np.sqrt(scenario.spectrum.unseen), np.sqrt(space.variances)
    white: Floats = rng.standard_normal((n, len(spread)))
    teacher = space.teacher * spread
    X, y = (
        space.to_features(white * spread),
        _labels(scenario, rng.normal(white @ teacher, unseen), rng),
    )
    fit = train(scenario.loss, X, y, lam, intercept=scenario.intercept, penalty=scenario.penalty)
    if fit is None:
        return None
    student, offset = space.to_axes(fit.weights) * spread, float(np.sum(fit.offset))
    # A new sample matters only in the plane of the two weight vectors, so only that is drawn.
    plane = np.linalg.qr(np.column_stack([teacher, student]), mode="r")
    field, centred = (rng.standard_normal((_TEST_SAMPLES, len(plane))) @ plane).T
    score: Floats
    fitted: Floats
    label, score, fitted = (
        _labels(scenario, rng.normal(field, unseen), rng),
        centred + offset,
        white @ student + offset,
    )
    if (
        lam == 0
        and not (scenario.loss.takes_real_labels or scenario.penalty)
        and min(y * fitted) > 0.999
    ):
        score, fitted = scenario.loss.at_max_margin(score), scenario.loss.at_max_margin(fitted)
    losses = scenario.loss.value(y, fitted)
    cost = scenario.penalty.values(fit.weights[None])[0] if scenario.penalty else 0
    with np.errstate(invalid="ignore", divide="ignore"):  # A class may be absent.
        wrong = (1 - np.sign(label * score)) / 2
        return {
            "test_error": float(with_true_limits(scenario.metric(label, score))),
            "train_error": float(scenario.metric(y, fitted)),
            "train_loss": float(losses.mean()),
            "q": float(student @ student),
            "m": float(student @ teacher),
            "free_energy": float(losses.sum() + lam / 2 * fit.weights @ fit.weights + cost),
            "positive_error": float(wrong @ (label > 0) / np.sum(label > 0)),
            "negative_error": float(wrong @ (label < 0) / np.sum(label < 0)),
            "intercept": offset,
            "nonzeros": float(np.count_nonzero(fit.weights)),
        }
