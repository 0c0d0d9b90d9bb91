"""Teachers: how a label comes from the teacher's field ν, once the label noise is added to it."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from curvecast.arrays import Floats
from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.model.losses import LOSSES, Loss
from curvecast.numerics.quadrature import gauss_rule, normal_density, panels


class Teacher(ABC):
    name: str
    task: str
    random: bool = False
    """Whether labels vary even when the field does not."""

    @abstractmethod
    def draw(self, field: Floats, rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def linear_part(self, variance: float) -> tuple[float, float]:
        """The slope of the label on a field with this variance, and the variance left over."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class LinearTeacher(Teacher):
    name = "linear"
    task = "regression"

    def draw(self, field: Floats, rng: np.random.Generator) -> Floats:
        return field

    def linear_part(self, variance: float) -> tuple[float, float]:
        return 1.0, 0.0


class BinaryTeacher(Teacher):
    """Labels ±1, equally likely."""

    task = "classification"
    blur: float = 0.0
    """The variance of the field over which the label's probability passes from 0 to 1."""
    reach: tuple[float, ...] = (3.0, 8.3)
    """Where to cut integrals across that passage, in standard deviations."""

    @abstractmethod
    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, ...]:
        """P(label = +1) for a Gaussian field, and its first three derivatives in the mean."""

    def linear_part(self, variance: float) -> tuple[float, float]:
        slope = 2 * float(self.likelihood(np.zeros(1), np.full(1, variance))[1][0])
        return slope, 1 - slope**2 * variance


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
