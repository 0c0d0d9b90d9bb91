"""Convex losses of (label, score). Two classes are coded ±1.

Labels, scores and V broadcast against each other, and all works entry by entry but `knots`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from curvecast.arrays import TINY, Floats
from curvecast.checks import as_choice
from curvecast.errors import InputError
from curvecast.learners import averages

Label = Floats | float

_HUGE = 1e150


def with_true_limits(values: Floats) -> Floats:
    """Zero and infinity, in place of the finite numbers that stand for them in the arithmetic."""
    size = np.abs(values)
    values = np.where(size > _HUGE / 1e20, np.copysign(np.inf, values), values)
    return np.where(size < 1e20 / _HUGE, 0.0, values)


class Response(NamedTuple):
    """What happens to a sample's score when the sample joins the training set."""

    score: Floats
    """h, the score while it is held out."""
    fitted: Floats
    """z, the score once it is trained on: the prox of V·loss at h, (2.6)."""
    force: Floats
    """f = (z − h)/V, minus the loss's slope at z. It is the f_g of (A.35)."""
    stiffness: Floats
    """−∂f/∂h."""


class Loss(ABC):
    """V, throughout, is how far a unit of force moves a sample's own score."""

    name: str
    takes_real_labels: bool = False
    quadratic: bool = False
    """Whether this is (label − score)²/2, for which the theory has closed forms."""
    on_residuals: bool = False
    """Whether it depends on label − score alone."""
    rounding: float = np.inf
    """The width over which its slope changes at the label. Zero is a corner."""
    knows_stiffness: bool = True
    """If not, a `Response` has NaN there. Such a loss is not taken to be symmetric either."""
    sharp: bool = False
    """Whether it has a corner at zero residual, and so can fit noiseless labels exactly."""
    separable: bool = True
    """If not, it couples samples, and takes only a whole training set with one V."""

    @abstractmethod
    def value(self, label: Label, score: Floats) -> Floats: ...

    @abstractmethod
    def respond(self, label: Label, score: Floats, V: Floats) -> Response: ...

    @abstractmethod
    def knots(self, label: Label, scores: Floats, V: Floats) -> Floats:
        """Where to cut an integral over held-out scores, in the variable that `along` takes.

        `scores` is (rows, cuts), and V is (rows, 1). The knots span the same range in each row, and
        add the places where the response bends and where the fitted score changes sign.
        """

    @abstractmethod
    def along(self, label: Label, position: Floats, V: Floats) -> tuple[Response, Floats | float]:
        """The response at values of the variable of integration, and d(score)/d(position)."""

    def at_max_margin(self, score: Floats) -> Floats:
        """The scores as lam → 0 on separable classes, from those whose margin is 1.

        A loss that never reaches zero drives them to infinity.
        """
        return score * _HUGE if self.value(1.0, np.ones(1))[0] > 0 else score

    def average(
        self, label: Floats, mean: Floats, variance: Floats, V: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The mean force, squared force and stiffness of rows whose scores are normal."""
        return averages.of_any(
            lambda *arrays: self.respond(*arrays).force, label, mean, variance, V
        )


@dataclass(frozen=True)
class ClippedLoss(Loss):
    """A loss whose force is the residual over `softness`, kept between two bounds.

    For a loss on classes the bounds are those of label +1, and are mirrored for −1. The hinge's
    force is (A.46).
    """

    name: str
    softness: float
    least_force: float
    most_force: float

    def __post_init__(self) -> None:
        on_residuals = self.least_force < 0
        unbounded = -self.least_force == self.most_force == np.inf
        object.__setattr__(self, "takes_real_labels", on_residuals)
        object.__setattr__(self, "on_residuals", on_residuals)
        object.__setattr__(self, "rounding", self.softness)
        object.__setattr__(self, "quadratic", unbounded and self.softness == 1)
        object.__setattr__(self, "sharp", on_residuals and self.softness == 0)

    def force_bounds(self, label: Label) -> tuple[Label, Label]:
        if self.takes_real_labels:
            return self.least_force, self.most_force
        ends = label * self.least_force, label * self.most_force
        return np.minimum(*ends), np.maximum(*ends)

    def value(self, label: Label, score: Floats) -> Floats:
        residual = label - score
        least, most = self.force_bounds(label)
        if self.softness == 0:
            return np.maximum(least * residual, most * residual)
        force = np.clip(residual / self.softness, least, most)
        return force * (residual - self.softness * force / 2)

    def respond(self, label: Label, score: Floats, V: Floats) -> Response:
        compliance = V + self.softness
        unclipped = (label - score) / compliance
        force = np.clip(unclipped, *self.force_bounds(label))
        free = force == unclipped
        # Taken from the label, the fitted score is exact even when V is huge or infinite.
        fitted = np.where(free, label - self.softness * force, score + np.where(free, 0, V) * force)
        return Response(score, fitted, force, free / compliance)

    def knots(self, label: Label, scores: Floats, V: Floats) -> Floats:
        least, most = self.force_bounds(label)
        ends = [end for end in (least, most) if np.isfinite(end).all()]
        bends: list[Floats] = [label - (V + self.softness) * end for end in ends]
        if np.any(label):
            bends.append(-V * np.clip(label / max(self.softness, 1e-100), least, most))
        return with_knots(scores, bends)

    def along(self, label: Label, position: Floats, V: Floats) -> tuple[Response, float]:
        return self.respond(label, position, V), 1.0

    def average(
        self, label: Floats, mean: Floats, variance: Floats, V: Floats
    ) -> tuple[Floats, Floats, Floats]:
        bounds = self.force_bounds(1.0)
        if self.takes_real_labels:
            return averages.of_clipped(label - mean, variance, V + self.softness, bounds)
        force, *others = averages.of_clipped(1 - label * mean, variance, V + self.softness, bounds)
        return label * force, *others


@dataclass(frozen=True)
class LogisticLoss(Loss):
    """log(1 + exp(−label·score)). Integrals run over the fitted score, which needs no prox."""

    name: str = "logistic"

    def value(self, label: Label, score: Floats) -> Floats:
        return np.logaddexp(0, -label * score)

    def respond(self, label: Label, score: Floats, V: Floats) -> Response:
        fitted = label * _logistic_prox(label * score, V)
        return self.along(label, fitted, V)[0]._replace(score=score)

    def knots(self, label: Label, scores: Floats, V: Floats) -> Floats:
        # The stiffness falls off where V·exp(−|z|) passes 1.
        edge = np.log1p(V)
        bends = np.hstack([np.minimum([2, 4.5, 8, 13], edge), edge + np.array([0, 3, 9, 25, 45])])
        fitted = label * _logistic_prox(label * scores, V)
        return with_knots(fitted, [bends, -bends, np.zeros_like(V)])

    def along(self, label: Label, position: Floats, V: Floats) -> tuple[Response, Floats]:
        miss = expit(-label * position)
        curvature = miss * (1 - miss)
        stretch = 1 + V * curvature
        force = label * miss
        return Response(position - V * force, position, force, curvature / stretch), stretch

    def average(
        self, label: Floats, mean: Floats, variance: Floats, V: Floats
    ) -> tuple[Floats, Floats, Floats]:
        force, *others = averages.of_logistic(label * mean, variance, V)
        return label * force, *others


def _logistic_prox(margin: Floats, V: Floats) -> Floats:
    """The z with z − V/(1 + exp(z)) = margin, which is (A.45)."""
    # z → −z turns the margin u into −u − V, so the root can be taken as positive. There the
    # equation is concave, and close to z − V·exp(−z) = u, which Wright's omega solves.
    # Winitzki's approximation to that is near enough for Newton.
    mirrored = margin < -V / 2
    u = np.where(mirrored, -margin - V, margin)
    log_V = np.log(np.maximum(V, TINY))
    soft = np.logaddexp(0, log_V - u)
    omega = soft * (1 - np.log1p(soft) / (2 + soft))
    z = np.where(omega > 1, log_V - np.log(np.maximum(omega, 1)), u + omega)
    for _ in range(4):
        miss = expit(-z)
        z = z - (z - V * miss - u) / (1 + V * miss * (1 - miss))
    return np.where(mirrored, -z, z)


def with_knots(cuts: Floats, knots: list[Floats]) -> Floats:
    """`cuts`, (rows, cuts), and as further columns the knots, kept within each row's range."""
    low = cuts.min(axis=1, keepdims=True)
    high = cuts.max(axis=1, keepdims=True)
    return np.clip(np.hstack([cuts, *knots]), low, high)


LOSSES: dict[str, Loss] = {
    loss.name: loss
    for loss in (
        ClippedLoss("square", softness=1, least_force=-np.inf, most_force=np.inf),
        ClippedLoss("absolute", softness=0, least_force=-1, most_force=1),
        ClippedLoss("huber", softness=1, least_force=-1, most_force=1),
        LogisticLoss(),
        ClippedLoss("hinge", softness=0, least_force=0, most_force=1),
        ClippedLoss("squared_hinge", softness=0.5, least_force=0, most_force=np.inf),
    )
}


def require_known_limit(loss: Loss, lam: Floats | None) -> None:
    if lam is not None and not lam.all() and loss not in LOSSES.values():
        raise InputError(
            f"The limit lam=0 is known for the built-in losses only, not the {loss.name} loss. "
            "Use a small positive lam."
        )


def as_loss(loss: str | Loss) -> Loss:
    if callable(loss):
        raise InputError("A function alone is no loss. Wrap it: CustomLoss(value, derivative=...).")
    return loss if isinstance(loss, Loss) else LOSSES[as_choice("loss", loss, LOSSES)]
