"""Teachers: how a label comes from the teacher's field ν, once the label noise is added to it."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.learner.losses import LOSSES, Loss
from curvecast.numerics.quadrature import (
    gauss_rule,
    normal_density,
    normal_rule,
    panels,
    sliding_rule,
)


class Labels(NamedTuple):
    """The joint law of the field and its label, as weighted nodes."""

    field: Floats
    label: Floats
    weight: Floats

    @property
    def mean(self) -> float:
        return float(self.weight @ self.label)

    @property
    def variance(self) -> float:
        return float(self.weight @ (self.label - self.mean) ** 2)


class Teacher(ABC):
    name: str
    task: str
    random: bool = False
    """Whether labels vary even when the field does not."""
    symmetric: bool = True
    """Whether the opposite field has the opposite labels."""

    @abstractmethod
    def draw(self, field: Floats, rng: np.random.Generator) -> Floats: ...

    def label(self, field: Floats, noise: Floats) -> Floats:
        """A real label, given a standard normal for whatever is random in it."""
        raise NotImplementedError

    def labels(self, variance: float, threshold: float, pieces: int = 4) -> Labels:
        """For a centred normal field, which loses `threshold` before it is labelled."""
        x, weight = normal_rule(pieces)
        noise, share = sliding_rule(len(x)) if self.random else (0 * x[:, None], np.ones(1))
        field = (np.sqrt(variance) * x[:, None] + 0 * noise).ravel()
        return Labels(
            field, self.label(field - threshold, noise.ravel()), (weight[:, None] * share).ravel()
        )

    def linear_part(self, variance: float, threshold: float) -> tuple[float, float, float]:
        """The label as slope·field + mean + a remainder: the slope, its variance, and the mean."""
        field, label, weight = labels = self.labels(variance, threshold)
        slope = float(weight @ (field * label)) / (variance or 1)
        return slope, float(weight @ (label - labels.mean - slope * field) ** 2), labels.mean

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class LinearTeacher(Teacher):
    name = "linear"
    task = "regression"

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return field

    def label(self, field: Floats, noise: Floats) -> Floats:
        return field

    def linear_part(self, variance: float, threshold: float) -> tuple[float, float, float]:
        return 1.0, 0.0, -threshold


class BinaryTeacher(Teacher):
    """Labels ±1."""

    task = "classification"
    blur: float = 0.0
    """The variance of the field over which the label's probability passes from 0 to 1."""
    reach: tuple[float, ...] = (3.0, 8.3)
    """Where to cut integrals across that passage, in standard deviations."""
    jumps: tuple[float, ...] = (0.0,)
    """The fields at which there is such a passage."""

    @abstractmethod
    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        """P(label = +1) for a Gaussian field, and its derivatives in the mean.

        A symmetric teacher gives three of them. Others need only give one.
        """

    def chance(self, label: float, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The probability of this label, and its derivative in the mean."""
        if self.symmetric:  # This keeps the digits of a tiny probability.
            likely, slope = self.likelihood(label * mean, variance)[:2]
            return likely, label * slope
        likely, slope = self.likelihood(mean, variance)[:2]
        return (likely if label > 0 else np.maximum(1 - likely, 0)), label * slope

    def labels(self, variance: float, threshold: float, pieces: int = 4) -> Labels:
        """A node for each class, at the mean of its fields."""
        mean, spread = np.full(1, -threshold), np.full(1, variance + 1e-280)
        weight, slope = np.hstack([self.chance(label, mean, spread) for label in (1.0, -1.0)])
        return Labels(variance * slope / np.maximum(weight, 1e-300), np.array([1.0, -1.0]), weight)

    def linear_part(self, variance: float, threshold: float) -> tuple[float, float, float]:
        likely, slope = self.chance(1.0, np.full(1, -threshold), np.full(1, variance + 1e-280))
        mean, gain = 2 * float(likely[0]) - 1, 2 * float(slope[0])
        return gain, 1 - mean**2 - gain**2 * variance, mean


class SignTeacher(BinaryTeacher):
    name = "sign"

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return np.where(field > 0, 1.0, -1.0)

    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        return _sign_likelihood(mean, variance)


class LogitTeacher(BinaryTeacher):
    """P(label = +1) = 1/(1 + exp(−field))."""

    name = "logit"
    random = True
    blur = np.pi**2 / 3
    reach = (3.0, 8.3, 20.0)

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return np.where(rng.random(field.shape) < expit(field), 1.0, -1.0)

    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        total = np.zeros((4, *mean.shape))
        for extra, share in zip(*self._mixture, strict=True):
            for derivative, term in zip(
                total, _sign_likelihood(mean, variance + extra), strict=True
            ):
                derivative += share * term
        return tuple(total)

    @cached_property
    def _mixture(self) -> tuple[Floats, Floats]:
        """Logistic noise is Gaussian with the random variance 4K², where K has Kolmogorov's law."""
        (log_k,), (weight,) = panels(np.log([[0.1, 8.0]]), pieces=24)
        k_squared, j = np.exp(2 * log_k), np.arange(1, 100)[:, None]
        # Kolmogorov's density in log K, by the series that has no cancellation at small K.
        exponent = ((2 * j - 1) * np.pi) ** 2 / (8 * k_squared)
        small = np.sqrt(2 * np.pi / k_squared) * ((2 * exponent - 1) * np.exp(-exponent)).sum(0)
        large = 8 * k_squared * (-((-1.0) ** j) * j**2 * np.exp(-2 * j**2 * k_squared)).sum(0)
        nodes, shares = gauss_rule(log_k, weight * np.where(log_k < 0, small, large), 16)
        return 4 * np.exp(2 * nodes), shares


def _sign_likelihood(mean: Floats, variance: Floats) -> tuple[Floats, ...]:
    sharpness = variance**-0.5
    x = mean * sharpness
    slope = normal_density(x) * sharpness
    return ndtr(x), slope, -sharpness * x * slope, (x * x - 1) * slope / variance


TEACHERS: dict[str, Teacher] = {
    teacher.name: teacher for teacher in (LinearTeacher(), SignTeacher(), LogitTeacher())
}


def as_teacher(teacher: str | Teacher, loss: Loss) -> Teacher:
    if callable(teacher):
        raise InputError("A function alone is no teacher. Wrap it in ClassChannel or LabelChannel.")
    if not isinstance(teacher, Teacher):
        name = as_choice("teacher", teacher, ["auto", *TEACHERS])
        usual = "linear" if loss.takes_real_labels else "sign"
        teacher = TEACHERS[usual if name == "auto" else name]
    if teacher.task == "regression" and not loss.takes_real_labels:
        fitting = ", ".join(name for name, each in LOSSES.items() if each.takes_real_labels)
        raise InputError(
            f"The {loss.name} loss needs labels ±1, but the {teacher.name} teacher gives real "
            f'numbers. Use teacher="sign" or "logit", or one of these losses: {fitting}.'
        )
    return teacher
