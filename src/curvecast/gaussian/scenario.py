"""A model of the data, with a teacher and a learner: what `solve` and `simulate` share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_flag, as_number
from curvecast.data.task import REGRESSION, TWO_CLASSES, Task
from curvecast.errors import InputError
from curvecast.gaussian.coordinates import Coordinates
from curvecast.gaussian.ensemble import Ensemble, as_ensemble
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import Labels, Teacher, as_teacher
from curvecast.learner.losses import Loss, as_loss, require_known_limit
from curvecast.learner.metrics import Metric, MetricArgument, as_metric
from curvecast.learner.penalties import CustomPenalty, Penalty, as_penalty


@dataclass(frozen=True)
class Scenario:
    spectrum: Spectrum
    loss: Loss
    teacher: Teacher
    noise: float
    threshold: float
    """What is taken off the field before it is labelled."""
    intercept: bool
    penalty: Penalty | None
    metric: Metric
    network: RandomFeatureModel | None = None
    """What `spectrum` is that of."""
    ensemble: Ensemble | None = None

    @cached_property
    def offset_gain(self) -> float:
        """A constant b in the score costs lam·b²/2 over this. Zero means that there is none."""
        return np.inf if self.intercept else self.network.mean_power if self.network else 0.0

    @property
    def field_variance(self) -> float:
        """Of the teacher's field with its noise."""
        return self.spectrum.rho + self.noise

    @property
    def symmetric(self) -> bool:
        """Whether a change of sign leaves all as it was, so that an intercept is zero."""
        return self.teacher.symmetric and self.loss.knows_stiffness and self.threshold == 0

    @cached_property
    def labels(self) -> Labels:
        return self.teacher.labels(self.field_variance, self.threshold)

    @cached_property
    def linear_part(self) -> tuple[float, float, float]:
        """The label's slope on the field, the mean square left over, and ridge's intercept."""
        slope, leftover, mean = self.teacher.linear_part(self.field_variance, self.threshold)
        return (slope, leftover, mean) if self.offset_gain else (slope, leftover + mean**2, 0.0)

    @cached_property
    def stiffness(self) -> float:
        """The loss's force for a unit of residual before training, which scales penalties."""
        if self.teacher.task == "classification" or self.loss.quadratic:
            return 1.0
        _, label, weight = labels = self.labels
        score = np.full(len(label), labels.mean if self.offset_gain else 0.0)
        power = weight @ (label - score) ** 2
        force = self.loss.respond(label, score, np.full(1, 1e-6 * min(np.sqrt(power), 1))).force
        return float(np.sqrt(weight @ force**2 / power))

    @cached_property
    def coordinates(self) -> Coordinates:
        return Coordinates.of(self.spectrum)

    @property
    def baseline(self) -> float:
        _, label, weight = self.labels
        if self.symmetric:
            return float(self.error(label, 0 * label, weight))
        return self.metric.baseline(_task_of(self.teacher), label[:, None], weight)

    def error(self, label: Floats, score: Floats, weight: Floats | None = None) -> Floats:
        """The metric. Here a sample has one score, so the arrays have no axis for outputs."""
        return self.metric(label[..., None], score[..., None], weight)

    def require_limit(self, lam: Floats | None) -> None:
        if self.penalty is None:
            require_known_limit(self.loss, lam)


def _task_of(teacher: Teacher) -> Task:
    return TWO_CLASSES if teacher.task == "classification" else REGRESSION


def as_scenario(
    model: Spectrum | RandomFeatureModel,
    *,
    loss: str | Loss = "square",
    teacher: str | Teacher = "auto",
    noise: float = 0.0,
    threshold: float = 0.0,
    intercept: bool = False,
    l1: float = 0.0,
    penalty: Penalty | None = None,
    metric: MetricArgument = "auto",
    ensemble: float = 1,
    combine: str = "average",
) -> Scenario:
    network = None
    if isinstance(model, RandomFeatureModel):
        network, model = model, model.spectrum
    if not isinstance(model, Spectrum):
        raise InputError(
            f"model must be a Spectrum or a RandomFeatureModel, but its type is "
            f"{type(model).__name__}. On real data, call forecast(X, y)."
        )
    loss, noise = as_loss(loss), as_number("noise", noise)
    teacher, threshold = (
        as_teacher(teacher, loss),
        as_number("threshold", threshold, minimum=-np.inf),
    )
    variance = model.rho + noise
    if variance == 0 and not teacher.random:
        raise InputError(
            "rho and noise are both zero, so every label is the same. For labels without signal, "
            "set cross to zero and keep rho or noise positive."
        )
    if threshold or not teacher.symmetric:
        variance = teacher.labels(variance, threshold).variance
        if teacher.task == "classification" and variance < 4e-9:
            raise InputError(
                "Under one label in a billion is of the rarer class. Bring the threshold nearer "
                f"to the field, whose standard deviation is {np.sqrt(model.rho + noise):.3g}."
            )
    measure = as_metric(metric, _task_of(teacher), loss, variance)
    scenario = Scenario(
        model,
        loss,
        teacher,
        noise,
        threshold,
        as_flag("intercept", intercept),
        as_penalty(l1, penalty),
        measure,
        network,
        as_ensemble(ensemble, combine, network, teacher.task, measure),
    )
    if scenario.penalty and scenario.ensemble:
        raise InputError(
            "An ensemble is covered under the ridge penalty only, without l1 or penalty."
        )
    if scenario.penalty and 0 < scenario.offset_gain < np.inf:
        raise InputError(
            "l1 or penalty on features with a mean is covered with intercept=True only."
        )
    if isinstance(penalty, CustomPenalty):
        penalty.check(scenario.coordinates.expanded().features)
    return scenario
