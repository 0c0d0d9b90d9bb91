"""A model of the data, with a teacher and a learner: what `solve` and `simulate` share."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, Unpack

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.checks import as_count, as_flag, as_number
from curvecast.data.task import Task
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.ensemble import Ensemble, as_ensemble
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import LabelNodes, LinearPart, Teacher, as_teacher, task_of
from curvecast.learner.learner import Learner
from curvecast.learner.losses import Loss, as_loss, require_known_limit
from curvecast.learner.metrics import Metric, MetricArgument, as_metric
from curvecast.learner.penalties import CustomPenalty, Penalty, as_penalty
from curvecast.options import with_options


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
)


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
        return self.teacher.symmetric and self.learner.loss.knows_stiffness and self.threshold == 0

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
        if self.task.is_classification or loss.quadratic:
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
        _, label, weight = self.labels
        if self.symmetric:
            return float(self.error(label, np.zeros_like(label), weight))
        return self.metric.baseline(self.task, label[:, None], weight)

    def error(self, label: Floats, score: Floats, weight: Floats | None = None) -> Floats:
        """The metric. Here a sample has one score, so the arrays have no axis for outputs."""
        return self.metric(label[..., None], score[..., None], weight)

    def require_limit(self, lam: Floats | None) -> None:
        if self.learner.penalty is None:
            require_known_limit(self.learner.loss, lam)


@with_options(SCENARIO_DEFAULTS)
def as_scenario(
    model: Spectrum | RandomFeatureModel, **options: Unpack[ScenarioOptions]
) -> Scenario:
    network = model if isinstance(model, RandomFeatureModel) else None
    spectrum = network.spectrum if network else model
    if not isinstance(spectrum, Spectrum):
        raise InputError(
            f"model must be a Spectrum or a RandomFeatureModel, but its type is "
            f"{type(model).__name__}. On real data, call forecast(X, y)."
        )
    intercept = as_flag("intercept", options["intercept"])
    threshold = as_number("threshold", options["threshold"], minimum=-np.inf)
    if intercept and spectrum.means:
        threshold -= spectrum.means.field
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
    )
    _require_covered_penalty(scenario)
    return scenario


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
        penalty.check(scenario.coordinates.expanded().features)
