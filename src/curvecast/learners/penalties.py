"""Convex penalties on the weights, beside the ridge penalty that `lam` sets."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_flag, as_number
from curvecast.errors import InputError
from curvecast.learners.custom_loss import CustomLoss
from curvecast.learners.losses import ClippedLoss, Loss


class Penalty(ABC):
    """Its methods take weights of the shape (draws, features)."""

    @abstractmethod
    def values(self, weights: Floats) -> Floats: ...

    @abstractmethod
    def shrink(self, weights: Floats, step: float) -> Floats:
        """The prox: argmin over w of step·penalty(w) + |w − weights|²/2."""

    @abstractmethod
    def as_loss(self) -> Loss:
        """One weight's penalty, as the loss of a score at the label zero."""


@dataclass(frozen=True)
class Lasso(Penalty):
    strength: float

    def values(self, weights: Floats) -> Floats:
        return self.strength * np.abs(weights).sum(axis=-1)

    def shrink(self, weights: Floats, step: float) -> Floats:
        return weights - np.clip(weights, -step * self.strength, step * self.strength)

    def as_loss(self) -> Loss:
        return ClippedLoss("l1", softness=0, least_force=-self.strength, most_force=self.strength)


@dataclass(frozen=True)
class CustomPenalty(Penalty):
    """Your own convex penalty, separable or not.

    Args:
        prox: (w, step) -> the u that minimises step·penalty(u) + |u − w|²/2, for a vector w.
        value: w -> the penalty. Only `free_energy` and a finite `beta` need it.
        separable: True if it is a sum of one function of each weight, as a finite `beta` needs.
            Then `prox` and `value` work on each entry of an array, and `step` may be one too.
    """

    prox: Callable[[Floats, Any], Any]
    _: KW_ONLY
    value: Callable[[Floats], Any] | None = None
    separable: bool = False

    def values(self, weights: Floats) -> Floats:
        return np.array(
            [np.sum(self.value(row)) if self.value else np.nan for row in weights], float
        )

    def as_loss(self) -> Loss:
        value = self.value
        if not (as_flag("separable", self.separable) and value):
            raise InputError(
                "A finite beta is covered with a penalty only if that has separable=True and its "
                "value."
            )
        try:
            return CustomLoss(lambda _, w: value(w), prox=lambda _, w, step: self.prox(w, step))
        except (ValueError, TypeError) as error:
            raise InputError(
                "At a finite beta, the penalty's value must be finite and match its prox, and both "
                "must work on each entry of an array, with an array of steps."
            ) from error

    def shrink(self, weights: Floats, step: float) -> Floats:
        return np.array([self.prox(row, step) for row in weights.copy()], float)

    def check(self, features: int) -> None:
        """Refuse what cannot be the prox of a convex function."""
        rng = np.random.default_rng(0)
        sizes = np.geomspace(1e-3, 1e3, 24)[:, None]
        points, directions = rng.standard_normal((2, 24, features)) * sizes
        neighbours = points + 0.1 * directions
        shrunk = self.shrink(points, 1.0)
        shrunk_neighbours = self.shrink(neighbours, 1.0)
        if shrunk.shape != points.shape or not np.isfinite([shrunk, shrunk_neighbours]).all():
            raise InputError(
                f"The penalty's prox must return {features:,} finite numbers, one for each weight, "
                f"but it returned the shape {shrunk.shape[1:]}."
            )
        # A prox is firmly non-expansive.
        gap = neighbours - points
        shrunk_gap = shrunk_neighbours - shrunk
        if (np.vecdot(shrunk_gap, shrunk_gap - gap) > 1e-6 * np.vecdot(gap, gap)).any():
            raise InputError("The penalty is not convex: its prox moves some points apart.")
        # The penalty's slope at a prox is known, so half the step undoes half the move.
        miss = self.shrink((points + shrunk) / 2, 0.5) - shrunk
        if (np.vecdot(miss, miss) > 1e-6 * np.vecdot(points, points)).any():
            raise InputError("The penalty's prox does not follow its step. Multiply by the step.")


def as_penalty(l1: float, penalty: Penalty | None) -> Penalty | None:
    strength = as_number("l1", l1)
    if penalty is not None and not isinstance(penalty, Penalty):
        raise InputError(f"penalty must be a CustomPenalty, but it is {penalty!r}.")
    if penalty is not None and strength:
        raise InputError(
            "l1 and penalty cannot be combined, since the prox of a sum does not follow from those "
            "of its parts. Put the ℓ1 term into your own prox."
        )
    return Lasso(strength) if strength else penalty
