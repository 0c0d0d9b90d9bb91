"""Real training on samples of a model of the data."""

from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from curvecast.arrays import Floats, Progress
from curvecast.checks import as_count, as_penalties, as_whole_sizes
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.mixture import Mixture, MixtureScenario, as_mixture_scenario
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import SCENARIO_DEFAULTS, Scenario, ScenarioOptions, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.options import with_options
from curvecast.results.curve import Curve
from curvecast.training import mixtures
from curvecast.training.fits import Fit
from curvecast.training.learning import judged, learn
from curvecast.training.networks import network_trial, require_buildable
from curvecast.training.outcome import ScoredFit, draw_labels, summarised, with_noise
from curvecast.training.trials import Trial, run_trials, trained_curve

_TEST_SAMPLES = 100_000
_BASELINE_SAMPLES = 200_000
_MOST_VALUES = 250_000_000


@with_options(SCENARIO_DEFAULTS)
def simulate(
    model: Spectrum | RandomFeatureModel | Mixture,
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
    At a finite `beta`, each trial samples the Gibbs measure of its training set.
    """
    n = as_whole_sizes(sizes)
    penalties = as_penalties(lam, len(n))
    scenario: Scenario | MixtureScenario
    trial: Trial
    fields: tuple[str, ...]
    if isinstance(model, Mixture):
        scenario = as_mixture_scenario(model, options)
        scenario.require_covered(penalties)
        _require_small(int(n.max()), len(model.eigenvalues))
        trial = partial(mixtures.mixture_trial, scenario)
        variances = model.eigenvalues
        fields = mixtures.FIELDS
        baseline = scenario.baseline
    else:
        scenario = as_scenario(model, **options)
        scenario.require_covered(n.astype(float), penalties)
        trial, variances = _trial_for(scenario, int(n.max()))
        fields = _fields(scenario)
        baseline = _baseline(scenario.tested)
    arrays = run_trials(
        trial,
        fields,
        n,
        penalties,
        variances=variances,
        trials=as_count("trials", trials),
        seed=scenario.seed,
        n_jobs=n_jobs,
        progress=progress,
    )
    return trained_curve(scenario, baseline, arrays)


def _trial_for(scenario: Scenario, largest_n: int) -> tuple[Trial, Floats]:
    """With the features' variances."""
    if network := scenario.network:
        require_buildable(scenario, network, largest_n)
        return partial(network_trial, scenario, network), np.ones(1)
    if scenario.needs_drawn_models:
        return partial(_trial_with_drawn_teacher, scenario), scenario.spectrum.eigenvalues
    space = _space(scenario, largest_n)
    return partial(_trial, scenario, space), space.variances


def _fields(scenario: Scenario) -> tuple[str, ...]:
    """Those of `Curve` that apply."""
    fields = ["test_error", "train_error", "train_loss", "q", "m"]
    fields.append("free_energy" if scenario.beta == np.inf else "mean_error")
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
    """On one field from each of many equal shares, which is more exact than on free draws."""
    rng = np.random.default_rng(scenario.seed)
    shares = (np.arange(_BASELINE_SAMPLES) + 0.5) / _BASELINE_SAMPLES
    field = np.sqrt(scenario.field_variance) * ndtri(shares) - scenario.threshold
    return scenario.metric.baseline(scenario.task, scenario.teacher.draw(field, rng)[:, None])


def _space(scenario: Scenario, n: int) -> Coordinates:
    if scenario.learner.penalty or scenario.test:
        space = scenario.coordinates
    else:  # The ridge penalty is the same in any basis, and this is the cheapest.
        model = scenario.spectrum
        live = model.eigenvalues > 0
        counts = model.multiplicities[live]
        space = Coordinates(model.eigenvalues[live], model.cross[live] / np.sqrt(counts), counts)
    _require_small(n, space.features)
    return space.expanded()


def _require_small(n: int, features: int) -> None:
    if features * n > _MOST_VALUES:
        raise InputError(
            f"A training set of {n:,} × {features:,} is past the limit of "
            f"{_MOST_VALUES:,} values. Simulate smaller sizes or fewer features."
        )


def _trial_with_drawn_teacher(
    scenario: Scenario, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    drawn = scenario.with_drawn_model(rng, stratified=False)
    return _trial(drawn, _space(drawn, n), n, lam, rng)


def _trial(
    scenario: Scenario, space: Coordinates, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    """On Gaussian features. `teacher` and `student` are weights on their whitened axes."""
    spread = np.sqrt(space.variances)
    white: Floats = rng.standard_normal((n, len(spread)))
    teacher = space.best_weights * spread
    X = space.to_features(white * spread)
    y = draw_labels(scenario, with_noise(white @ teacher, scenario.spectrum.unseen, rng), rng)
    posterior = learn(scenario, X, y, lam, rng)
    if posterior is None:
        return None

    def judge(fit: Fit) -> dict[str, float]:
        student = space.to_axes(fit.weights) * spread
        offset = float(np.sum(fit.offset))
        tested = _new_samples(scenario, space, fit, rng)
        scored = ScoredFit(fit.weights, y, white @ student + offset, *tested)
        overlaps = {"q": float(student @ student), "m": float(student @ teacher)}  # (2.9)
        return summarised(scenario, scored, lam) | overlaps | {"intercept": offset}

    return judged(posterior, judge)


def _new_samples(
    scenario: Scenario, space: Coordinates, fit: Fit, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Their labels and scores."""
    offset = float(np.sum(fit.offset))
    if scenario.test:
        space = scenario.tested.coordinates.expanded()
        if scenario.test.mean_shift is not None:
            offset += float(fit.weights @ scenario.test.mean_shift)
    spread = np.sqrt(space.variances)
    # A new sample matters only in the plane of the two weight vectors, so only that is drawn.
    vectors = np.column_stack([space.best_weights * spread, space.to_axes(fit.weights) * spread])
    plane = np.linalg.qr(vectors, mode="r")
    field, centred = (rng.standard_normal((_TEST_SAMPLES, len(plane))) @ plane).T
    field = with_noise(field, scenario.tested.spectrum.unseen, rng)
    return draw_labels(scenario.tested, field, rng), centred + offset
