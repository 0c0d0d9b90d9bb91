"""Teachers: how a label comes from the teacher's field ν, once the label noise is added to it."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from curvecast.arrays import TINY, Floats
from curvecast.checks import as_choice
from curvecast.data.task import REGRESSION, TWO_CLASSES, Task
from curvecast.errors import InputError
from curvecast.learners.losses import LOSSES, Loss
from curvecast.numerics.quadrature import (
    gauss_rule,
    normal_density,
    normal_rule,
    panels,
    sliding_rule,
)

LEAST_VARIANCE = 1e-280
"""Stands for a field's variance of zero. Unlike `TINY`, it leaves room to be divided by."""


class LabelNodes(NamedTuple):
    """The joint law of the field and its label, as weighted nodes. Each is (nodes,)."""

    field: Floats
    label: Floats
    weight: Floats

    @property
    def mean(self) -> float:
        return float(self.weight @ self.label)

    @property
    def variance(self) -> float:
        return float(self.weight @ (self.label - self.mean) ** 2)


class LinearPart(NamedTuple):
    """The label as slope·field + mean + a remainder, which is uncorrelated with the field."""

    slope: float
    leftover: float
    """The remainder's mean square."""
    mean: float


class Teacher(ABC):
    """The paper's f₀."""

    name: str
    task: str
    """The name of what `task_of` gives."""
    random: bool = False
    """Whether labels vary even when the field does not."""
    symmetric: bool = True
    """Whether the opposite field has the opposite labels."""

    @abstractmethod
    def draw(self, field: Floats, rng: np.random.Generator) -> Floats: ...

    def label(self, field: Floats, noise: Floats) -> Floats:
        """A real label, given a standard normal for whatever is random in it."""
        raise NotImplementedError

    def labels(self, variance: float, threshold: float, pieces: int = 4) -> LabelNodes:
        """For a centred normal field, which loses `threshold` before it is labelled."""
        x, weight = normal_rule(pieces)
        if self.random:
            noise, share = sliding_rule(len(x))
        else:
            noise = np.zeros((len(x), 1))
            share = np.ones(1)
        field = np.repeat(np.sqrt(variance) * x, noise.shape[1])
        label = self.label(field - threshold, noise.ravel())
        return LabelNodes(field, label, (weight[:, None] * share).ravel())

    def linear_part(self, variance: float, threshold: float) -> LinearPart:
        labels = self.labels(variance, threshold)
        slope = float(labels.weight @ (labels.field * labels.label)) / (variance or 1)
        remainder = labels.label - labels.mean - slope * labels.field
        return LinearPart(slope, float(labels.weight @ remainder**2), labels.mean)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class LinearTeacher(Teacher):
    name = "linear"
    task = "regression"

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return field

    def label(self, field: Floats, noise: Floats) -> Floats:
        return field

    def linear_part(self, variance: float, threshold: float) -> LinearPart:
        return LinearPart(1.0, 0.0, -threshold)


class BinaryTeacher(Teacher):
    """Labels ±1."""

    task = "classification"
    passage_variance: float = 0.0
    """The variance of the field over which the label's probability passes from 0 to 1."""
    passage_cuts: tuple[float, ...] = (3.0, 8.3)
    """Where to cut integrals across that passage, in standard deviations."""
    jumps: tuple[float, ...] = (0.0,)
    """The fields at which there is such a passage."""

    @abstractmethod
    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        """P(label = +1) for a Gaussian field, the Z₀ of (A.35), and its derivatives in the mean.

        A symmetric teacher gives three of them. Others need only give one.
        """

    def chance(self, label: float, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The probability of this label, and its derivative in the mean."""
        if self.symmetric:  # This keeps the digits of a tiny probability.
            probability, slope = self.likelihood(label * mean, variance)[:2]
        else:
            probability, slope = self.likelihood(mean, variance)[:2]
            if label < 0:
                probability = np.maximum(1 - probability, 0)
        return probability, label * slope

    def labels(self, variance: float, threshold: float, pieces: int = 4) -> LabelNodes:
        """A node for each class, at the mean of its fields."""
        field = np.full(1, -threshold), np.full(1, variance + LEAST_VARIANCE)
        weight, slope = np.hstack([self.chance(label, *field) for label in (1.0, -1.0)])
        class_means = variance * slope / np.maximum(weight, TINY)
        return LabelNodes(class_means, np.array([1.0, -1.0]), weight)

    def linear_part(self, variance: float, threshold: float) -> LinearPart:
        field = np.full(1, -threshold), np.full(1, variance + LEAST_VARIANCE)
        probability, rise = self.chance(1.0, *field)
        mean = 2 * probability.item() - 1
        slope = 2 * rise.item()
        return LinearPart(slope, 1 - mean**2 - slope**2 * variance, mean)


class SignTeacher(BinaryTeacher):
    name = "sign"

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return np.where(field > 0, 1.0, -1.0)

    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        """(A.42)."""
        sharpness = variance**-0.5
        x = mean * sharpness
        slope = normal_density(x) * sharpness
        return ndtr(x), slope, -sharpness * x * slope, (x * x - 1) * slope / variance


class LogitTeacher(BinaryTeacher):
    """P(label = +1) = 1/(1 + exp(−field))."""

    name = "logit"
    random = True
    passage_variance = np.pi**2 / 3
    passage_cuts = (3.0, 8.3, 20.0)

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return np.where(rng.random(field.shape) < expit(field), 1.0, -1.0)

    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        """The sign teacher's, summed over a last axis of the noise's variances."""
        extras, shares = self._mixture
        precision = 1 / (variance[..., None] + extras)
        sharpness = np.sqrt(precision)
        x = mean[..., None] * sharpness
        density = normal_density(x)
        first, second, third = (
            np.vecdot(density, shares * sharpness * precision**power) for power in range(3)
        )
        return ndtr(x) @ shares, first, -mean * second, mean * mean * third - second

    @cached_property
    def _mixture(self) -> tuple[Floats, Floats]:
        """Logistic noise is Gaussian with the random variance 4K², where K has Kolmogorov's law."""
        (log_k,), (weight,) = panels(np.log([[0.1, 8.0]]), pieces=24)
        k_squared = np.exp(2 * log_k)
        j = np.arange(1, 100)[:, None]
        # Kolmogorov's density in log K, by the series that has no cancellation at small K.
        exponent = ((2 * j - 1) * np.pi) ** 2 / (8 * k_squared)
        small = np.sqrt(2 * np.pi / k_squared) * ((2 * exponent - 1) * np.exp(-exponent)).sum(0)
        large = 8 * k_squared * (-((-1.0) ** j) * j**2 * np.exp(-2 * j**2 * k_squared)).sum(0)
        nodes, shares = gauss_rule(log_k, weight * np.where(log_k < 0, small, large), 16)
        return 4 * np.exp(2 * nodes), shares


TEACHERS: dict[str, Teacher] = {
    teacher.name: teacher for teacher in (LinearTeacher(), SignTeacher(), LogitTeacher())
}


def task_of(teacher: Teacher) -> Task:
    return TWO_CLASSES if isinstance(teacher, BinaryTeacher) else REGRESSION


def as_teacher(teacher: str | Teacher, loss: Loss) -> Teacher:
    if callable(teacher):
        raise InputError("A function alone is no teacher. Wrap it in ClassChannel or LabelChannel.")
    if not isinstance(teacher, Teacher):
        name = as_choice("teacher", teacher, ["auto", *TEACHERS])
        usual = "linear" if loss.takes_real_labels else "sign"
        teacher = TEACHERS[usual if name == "auto" else name]
    if not (task_of(teacher).is_classification or loss.takes_real_labels):
        fitting = ", ".join(name for name, each in LOSSES.items() if each.takes_real_labels)
        raise InputError(
            f"The {loss.name} loss needs labels ±1, but the {teacher.name} teacher gives real "
            f'numbers. Use teacher="sign" or "logit", or one of these losses: {fitting}.'
        )
    return teacher
