"""Real training on samples of a model of the data."""

from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import SCENARIO_DEFAULTS, Scenario, ScenarioOptions, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.options import with_options
from curvecast.results.curve import Curve
from curvecast.training.fits import train
from curvecast.training.networks import network_trial, require_buildable
from curvecast.training.outcome import ScoredFit, draw_labels, summarised
from curvecast.training.trials import Trial, run_trials, trained_curve

_TEST_SAMPLES = 100_000
_MOST_VALUES = 250_000_000


@with_options(SCENARIO_DEFAULTS)
def simulate(
    model: Spectrum | RandomFeatureModel,
    sizes: ArrayLike,
    *,
    lam: ArrayLike | str,
    trials: int = 20,
    n_jobs: int | None = None,
    progress: Progress | bool | None = None,
    **options: Unpack[ScenarioOptions],
) -> Curve:
    """What `solve` predicts, found by training `trials` times at each size.

    It takes `solve`'s arguments, with whole sizes. `progress` is called with (fits done, in all).
    The trials run through joblib, on `n_jobs` processes or as `joblib.parallel_config` says.
    """
    scenario = as_scenario(model, **options)
    n = as_whole_sizes(sizes)
    penalties = as_penalties(lam, len(n))
    scenario.require_limit(penalties)
    trial: Trial
    variances: Floats
    if network := scenario.network:
        require_buildable(scenario, network, int(n.max()))
        trial = partial(network_trial, scenario, network)
        variances = np.ones(1)
    else:
        space = _space(scenario, int(n.max()))
        trial = partial(_trial, scenario, space)
        variances = space.variances
    arrays = run_trials(
        trial,
        _fields(scenario),
        n,
        penalties,
        variances=variances,
        trials=as_count("trials", trials),
        seed=scenario.seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    return trained_curve(scenario, _baseline(scenario), arrays)


def _fields(scenario: Scenario) -> tuple[str, ...]:
    """Those of `Curve` that apply."""
    fields = ["test_error", "train_error", "train_loss", "q", "m", "free_energy"]
    if scenario.task.is_classification:
        fields += ["positive_error", "negative_error"]
    if scenario.learner.intercept:
        fields.append("intercept")
    if scenario.learner.penalty:
        fields.append("nonzeros")
    if scenario.ensemble:
        fields.append("variance")
    if scenario.ensemble and scenario.task.is_classification:
        fields.append("disagreement")
    return tuple(fields)


def _baseline(scenario: Scenario) -> float:
    rng = np.random.default_rng(scenario.seed)
    field = rng.normal(0, np.sqrt(scenario.spectrum.rho), 5 * _TEST_SAMPLES)
    return scenario.metric.baseline(scenario.task, draw_labels(scenario, field, rng)[:, None])


def _space(scenario: Scenario, n: int) -> Coordinates:
    if scenario.learner.penalty:
        space = scenario.coordinates
    else:  # The ridge penalty is the same in any basis, and this is the cheapest.
        model = scenario.spectrum
        live = model.eigenvalues > 0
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
    """On Gaussian features. `teacher` and `student` are weights on their whitened axes."""
    learner = scenario.learner
    unseen_spread = np.sqrt(scenario.spectrum.unseen)
    spread = np.sqrt(space.variances)
    white: Floats = rng.standard_normal((n, len(spread)))
    teacher = space.best_weights * spread
    X = space.to_features(white * spread)
    y = draw_labels(scenario, rng.normal(white @ teacher, unseen_spread), rng)
    fit = train(learner.loss, X, y, lam, intercept=learner.intercept, penalty=learner.penalty)
    if fit is None:
        return None
    student = space.to_axes(fit.weights) * spread
    offset = float(np.sum(fit.offset))
    # A new sample matters only in the plane of the two weight vectors, so only that is drawn.
    plane = np.linalg.qr(np.column_stack([teacher, student]), mode="r")
    field, centred = (rng.standard_normal((_TEST_SAMPLES, len(plane))) @ plane).T
    test_labels = draw_labels(scenario, rng.normal(field, unseen_spread), rng)
    scored = ScoredFit(fit.weights, y, white @ student + offset, test_labels, centred + offset)
    overlaps = {"q": float(student @ student), "m": float(student @ teacher)}  # (2.9)
    return summarised(scenario, scored, lam) | overlaps | {"intercept": offset}
