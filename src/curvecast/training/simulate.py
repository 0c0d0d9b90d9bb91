"""Real training on samples of a model of the data."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes
from curvecast.data.task import REGRESSION, TWO_CLASSES
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import Teacher
from curvecast.learner.losses import Loss
from curvecast.learner.metrics import MetricArgument
from curvecast.learner.penalties import Penalty
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.training.fits import train
from curvecast.training.networks import network_trial, require_buildable
from curvecast.training.outcome import Outcome, draw_labels, summarised
from curvecast.training.trials import FAILURE_REMEDY, Trial, run_trials

_TEST_SAMPLES = 100_000
_MOST_VALUES = 250_000_000


def simulate(
    model: Spectrum | RandomFeatureModel,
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
    ensemble: float = 1,
    combine: str = "average",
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
        ensemble=ensemble,
        combine=combine,
    )
    n = as_whole_sizes(sizes)
    penalties = as_penalties(lam, len(n))
    scenario.require_limit(penalties)
    seed = as_count("seed", seed, minimum=0)
    trial: Trial
    variances: Floats
    if network := scenario.network:
        require_buildable(scenario, network, int(n.max()))
        trial, variances = partial(network_trial, scenario, network), np.ones(1)
    else:
        space = _space(scenario, int(n.max()))
        trial, variances = partial(_trial, scenario, space), space.variances
    classes = scenario.teacher.task == "classification"
    fields = ["test_error", "train_error", "train_loss", "q", "m", "free_energy"]
    fields += ["positive_error", "negative_error"] * classes + ["intercept"] * scenario.intercept
    fields += ["nonzeros"] * (scenario.penalty is not None)
    if scenario.ensemble:
        fields += ["variance", "disagreement"] if classes else ["variance"]
    arrays = run_trials(
        trial,
        tuple(fields),
        n,
        penalties,
        variances=variances,
        trials=as_count("trials", trials),
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    rng = np.random.default_rng(seed)
    labels = draw_labels(
        scenario, rng.normal(0, np.sqrt(scenario.spectrum.rho), 5 * _TEST_SAMPLES), rng
    )
    curve = Curve(
        task=scenario.teacher.task,
        loss=scenario.loss.name,
        metric=scenario.metric.name,
        baseline=scenario.metric.baseline(TWO_CLASSES if classes else REGRESSION, labels[:, None]),
        method="training",
        **arrays,
    )
    return warn_of_failures(curve, FAILURE_REMEDY)


def _space(scenario: Scenario, n: int) -> Coordinates:
    if scenario.penalty:
        space = scenario.coordinates
    else:  # The ridge penalty is the same in any basis, and this is the cheapest.
        model, live = scenario.spectrum, scenario.spectrum.eigenvalues > 0
        counts = model.multiplicities[live]
        space = Coordinates(model.eigenvalues[live], model.cross[live] / np.sqrt(counts), counts)
    if space.features * n > _MOST_VALUES:
        raise InputError(
            f"A training set of {n:,} × {space.features:,} is past the limit of "
            f"{_MOST_VALUES:,} values. Simulate smaller sizes or fewer features."
        )
    return space.expanded()


def _trial(
    scenario: Scenario, space: Coordinates, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    unseen, spread = np.sqrt(scenario.spectrum.unseen), np.sqrt(space.variances)
    white: Floats = rng.standard_normal((n, len(spread)))
    teacher = space.teacher * spread
    X, y = (
        space.to_features(white * spread),
        draw_labels(scenario, rng.normal(white @ teacher, unseen), rng),
    )
    fit = train(scenario.loss, X, y, lam, intercept=scenario.intercept, penalty=scenario.penalty)
    if fit is None:
        return None
    student, offset = space.to_axes(fit.weights) * spread, float(np.sum(fit.offset))
    # A new sample matters only in the plane of the two weight vectors, so only that is drawn.
    plane = np.linalg.qr(np.column_stack([teacher, student]), mode="r")
    field, centred = (rng.standard_normal((_TEST_SAMPLES, len(plane))) @ plane).T
    label = draw_labels(scenario, rng.normal(field, unseen), rng)
    outcome = Outcome(fit.weights, y, white @ student + offset, label, centred + offset)
    overlaps = {"q": float(student @ student), "m": float(student @ teacher), "intercept": offset}
    return summarised(scenario, outcome, lam) | overlaps
