"""A model of the data, with a teacher and a learner: what `solve` and `simulate` share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypedDict, Unpack

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.checks import as_count, as_flag, as_number
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.ensemble import Ensemble, as_ensemble
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.spectrum import Means, Spectrum
from curvecast.gaussian.teachers import LabelNodes, LinearPart, Teacher, as_teacher, task_of
from curvecast.learners.custom_loss import CustomLoss
from curvecast.learners.learner import Learner
from curvecast.learners.losses import Loss, as_loss, require_known_limit
from curvecast.learners.penalties import CustomPenalty, Penalty, as_penalty
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import MetricArgument, as_metric
from curvecast.options import with_options

_MOST_COUPLED_SAMPLES = 1_000_000


class ScenarioOptions(TypedDict, total=False):
    """`solve` documents them."""

    loss: str | Loss
    teacher: str | Teacher
    noise: float
    threshold: float
    l1: float
    penalty: Penalty | None
    intercept: bool
    metric: MetricArgument
    ensemble: float
    combine: str
    seed: int
    beta: float
    test: Spectrum | None


SCENARIO_DEFAULTS = ScenarioOptions(
    loss="square",
    teacher="auto",
    noise=0.0,
    threshold=0.0,
    l1=0.0,
    penalty=None,
    intercept=False,
    metric="auto",
    ensemble=1,
    combine="average",
    seed=0,
    beta=math.inf,
    test=None,
)


class TestDistribution(NamedTuple):
    scenario: "Scenario"
    """The same teacher and metric on it."""
    mean_shift: Floats | None
    """Its features' means less those of training, where an intercept centres both."""


@dataclass(frozen=True, kw_only=True)
class Scenario:
    spectrum: Spectrum
    network: RandomFeatureModel | None
    """What `spectrum` is that of."""
    teacher: Teacher
    noise: float
    threshold: float
    """What is taken off the field before it is labelled."""
    task: Task
    learner: Learner
    ensemble: Ensemble | None
    metric: Metric
    seed: int
    beta: float = math.inf
    test: TestDistribution | None = None
    replicas: int = 8
    """How many independent solutions a Monte Carlo result is the mean of."""
    off_centre: bool = False
    """Whether the scores have an offset for a reason beside the labels and the loss."""

    @cached_property
    def offset_gain(self) -> float:
        """A constant b in the score costs lam·b²/2 over this. Zero means that there is none."""
        if self.learner.intercept:
            return np.inf
        return self.network.mean_power if self.network else 0.0

    @property
    def field_variance(self) -> float:
        """Of the teacher's field with its noise."""
        return self.spectrum.rho + self.noise

    @property
    def symmetric(self) -> bool:
        """Whether a change of sign leaves all as it was, so that the offset is zero."""
        even_parts = self.teacher.symmetric and self.learner.loss.knows_stiffness
        return even_parts and self.threshold == 0 and not self.off_centre

    @property
    def feature_means(self) -> Floats | None:
        """Where they are known, and no intercept takes them up."""
        return self.network.feature_means if self.network and not self.learner.intercept else None

    @property
    def tested(self) -> "Scenario":
        """That which new samples come from."""
        return self.test.scenario if self.test else self

    @property
    def needs_drawn_models(self) -> bool:
        """Whether the model averages over features or teachers, which a penalty tells apart."""
        if self.learner.penalty is None:
            return False
        if self.network:
            return not self.network.given_weights and np.inf not in self.network.widths
        return self.spectrum.averaged_over is not None

    def drawn_models(self) -> Iterator["Scenario"]:
        """Those whose mean stands for a random teacher or random features (B.7)."""
        for rng in np.random.default_rng(self.seed).spawn(self.replicas):
            drawn = self.with_drawn_model(rng, stratified=True)
            yield replace(drawn, seed=int(rng.integers(2**31)))

    def with_drawn_model(self, rng: np.random.Generator, *, stratified: bool) -> "Scenario":
        if self.network is None:
            spectrum = self.spectrum.with_drawn_teacher(rng, stratified=stratified)
            return replace(self, spectrum=spectrum, replicas=1)
        network = replace(self.network, weights=self.network.draw_weights(rng))
        return replace(self, spectrum=network.spectrum, network=network, replicas=1)

    @cached_property
    def labels(self) -> LabelNodes:
        return self.teacher.labels(self.field_variance, self.threshold)

    def labels_in(self, pieces: int) -> LabelNodes:
        """`labels` at another fineness. Each is found once, since a user's teacher can be slow."""
        if pieces not in self._labels_by_pieces:
            found = self.teacher.labels(self.field_variance or TINY, self.threshold, pieces)
            self._labels_by_pieces[pieces] = found
        return self._labels_by_pieces[pieces]

    @cached_property
    def _labels_by_pieces(self) -> dict[int, LabelNodes]:
        return {}

    @cached_property
    def linear_part(self) -> LinearPart:
        """As ridge sees the label: with no offset to fit it, the mean is left over too."""
        part = self.teacher.linear_part(self.field_variance, self.threshold)
        if self.offset_gain:
            return part
        return LinearPart(part.slope, part.leftover + part.mean**2, 0.0)

    @cached_property
    def typical_stiffness(self) -> float:
        """The loss's force for a unit of residual before training, which scales penalties."""
        loss = self.learner.loss
        if self.task.is_classification or loss.quadratic or not loss.separable:
            return 1.0
        _, label, weight = self.labels
        score = np.full(len(label), self.labels.mean if self.offset_gain else 0.0)
        mean_square = weight @ (label - score) ** 2
        small_V = np.full(1, 1e-6 * min(np.sqrt(mean_square), 1))
        force = loss.respond(label, score, small_V).force
        return float(np.sqrt(weight @ force**2 / mean_square))

    @cached_property
    def coordinates(self) -> Coordinates:
        return Coordinates.of(self.spectrum)

    @property
    def baseline(self) -> float:
        if self.test:
            return self.test.scenario.baseline
        _, label, weight = self.labels
        if self.symmetric:
            return float(self.error(label, np.zeros_like(label), weight))
        return self.metric.baseline(self.task, label[:, None], weight)

    def error(self, label: Floats, score: Floats, weight: Floats | None = None) -> Floats:
        """The metric. Here a sample has one score, so the arrays have no axis for outputs."""
        return self.metric(label[..., None], score[..., None], weight)

    def require_covered(self, n: Floats, lam: Floats | None) -> None:
        """Refuse sizes and penalties that the other options rule out."""
        loss = self.learner.loss
        unbounded = lam is not None and not lam.all() and not self.learner.l1
        if self.beta < np.inf and unbounded:
            raise InputError(
                "A finite beta needs a positive lam or l1, to make the measure proper."
            )
        if self.learner.penalty is None:
            require_known_limit(loss, lam)
        if not (isinstance(loss, CustomLoss) and loss.coupling):
            return
        if (n != np.round(n)).any() or not 2 <= n.min() <= n.max() <= _MOST_COUPLED_SAMPLES:
            raise InputError(
                f"A loss with separable=False needs whole sizes, from 2 to "
                f"{_MOST_COUPLED_SAMPLES:,}."
            )
        rng = np.random.default_rng(self.seed)
        field = rng.normal(-self.threshold, np.sqrt(self.field_variance), int(n.min()))
        labels = self.teacher.draw(field, rng)
        loss.coupling.check(labels)
        if self.learner.intercept and loss.coupling.ignores_offset(labels):
            raise InputError(f"The {loss.name} loss ignores an intercept. Use intercept=False.")


@with_options(SCENARIO_DEFAULTS)
def as_scenario(
    model: Spectrum | RandomFeatureModel, **options: Unpack[ScenarioOptions]
) -> Scenario:
    network = model if isinstance(model, RandomFeatureModel) else None
    spectrum = network.spectrum if network else model
    if not isinstance(spectrum, Spectrum):
        raise InputError(
            f"model must be a Spectrum or a RandomFeatureModel, but its type is "
            f"{type(model).__name__}. On real data, call forecast(X, y). A Mixture goes to solve, "
            "simulate, sweep and bayes_error."
        )
    intercept = as_flag("intercept", options["intercept"])
    threshold = as_number("threshold", options["threshold"], minimum=-np.inf)
    means = spectrum.means if intercept else None
    if means:
        threshold -= means.field
        spectrum = spectrum.centred()
    loss = as_loss(options["loss"])
    noise = as_number("noise", options["noise"])
    teacher = as_teacher(options["teacher"], loss)
    task = task_of(teacher)
    label_variance = _label_variance(teacher, spectrum.rho + noise, threshold)
    metric = as_metric(options["metric"], task, loss, label_variance)
    scenario = Scenario(
        spectrum=spectrum,
        network=network,
        teacher=teacher,
        noise=noise,
        threshold=threshold,
        task=task,
        learner=Learner(loss, intercept, as_penalty(options["l1"], options["penalty"])),
        ensemble=as_ensemble(options["ensemble"], options["combine"], network, task, metric),
        metric=metric,
        seed=as_count("seed", options["seed"], minimum=0),
        beta=_as_beta(options["beta"]),
        off_centre=network is not None and not intercept and network.feature_means is not None,
    )
    _require_covered_penalty(scenario)
    _require_covered_combination(scenario)
    if options["test"] is None:
        return scenario
    return replace(scenario, test=_test_distribution(scenario, means, options))


def _as_beta(beta: float) -> float:
    if isinstance(beta, float | np.floating) and beta == math.inf:
        return math.inf
    if as_number("beta", beta, minimum=-np.inf) <= 0:
        raise InputError(f"beta must be positive, or math.inf for the minimiser, not {beta:g}.")
    return float(beta)


def _test_distribution(
    training: Scenario, means: Means | None, options: ScenarioOptions
) -> TestDistribution:
    """`means` are those that the training features were centred on."""
    test = options["test"]
    if not isinstance(test, Spectrum):
        raise InputError(f"test must be a Spectrum, but its type is {type(test).__name__}.")
    if training.network:
        raise InputError(
            "test needs a Spectrum as the model, in the same features. For given weights, build "
            "both with Spectrum.from_covariances."
        )
    changed: ScenarioOptions = {"test": None}
    mean_shift = None
    if training.learner.intercept and test.means:
        mean_shift = test.means.features
    else:  # It counts as centred where the training data are.
        changed["threshold"] = training.threshold
    scenario = as_scenario(test, **(options | changed))
    features = training.coordinates.features
    if scenario.coordinates.features != features:
        raise InputError(
            f"test must have the model's {features:,} features, but it has "
            f"{scenario.coordinates.features:,}."
        )
    if mean_shift is not None and means:
        mean_shift = mean_shift - means.features
    off_centre = mean_shift is not None or not training.symmetric
    return TestDistribution(replace(scenario, off_centre=off_centre), mean_shift)


def _label_variance(teacher: Teacher, field_variance: float, threshold: float) -> float:
    """For a metric that is relative to it. Labels that hardly vary are refused."""
    if field_variance == 0 and not teacher.random:
        raise InputError(
            "rho and noise are both zero, so every label is the same. For labels without signal, "
            "set cross to zero and keep rho or noise positive."
        )
    has_classes = task_of(teacher).is_classification
    if teacher.symmetric and threshold == 0:
        return 1.0 if has_classes else field_variance
    variance = teacher.labels(field_variance, threshold).variance
    if has_classes and variance < 4e-9:
        raise InputError(
            "Under one label in a billion is of the rarer class. Bring the threshold nearer "
            f"to the field, whose standard deviation is {np.sqrt(field_variance):.3g}."
        )
    return variance


def _require_covered_penalty(scenario: Scenario) -> None:
    penalty = scenario.learner.penalty
    if penalty and scenario.ensemble:
        raise InputError(
            "An ensemble is covered under the ridge penalty only, without l1 or penalty."
        )
    if penalty and 0 < scenario.offset_gain < np.inf:
        raise InputError(
            "l1 or penalty on features with a mean is covered with intercept=True only."
        )
    if isinstance(penalty, CustomPenalty):
        penalty.check(_feature_count(scenario))
    if penalty and scenario.beta < np.inf:
        penalty.as_loss()  # It refuses a penalty that is no sum over the weights.


def _feature_count(scenario: Scenario) -> int:
    if not scenario.needs_drawn_models:
        return scenario.coordinates.expanded().features
    network = scenario.network
    return int(network.widths[-1]) if network else len(scenario.spectrum.eigenvalues)


def _require_covered_combination(scenario: Scenario) -> None:
    coupled = not scenario.learner.loss.separable
    if coupled and scenario.ensemble:
        raise InputError("An ensemble is not covered for a loss with separable=False.")
    others = {"an ensemble": scenario.ensemble, "a loss with separable=False": coupled}
    for name, present in others.items():
        if present and scenario.beta < np.inf:
            raise InputError(f"A finite beta is not covered together with {name}.")
