"""Many softmax fits at once, by L-BFGS in single precision.

The rows come along their principal axes, each scaled to unit variance, where the Hessian is close
to diagonal. Weights have the shape (fits, classes, axes), and scores (fits, classes, rows).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Mask

_TOLERANCE = 3e-3
"""A fit is done when a step promises less than this share of its objective."""
_MANY_WEIGHTS = 2000
"""With fewer, one direction that is left unsettled matters more, and steps cost little."""
_USUAL_STEPS = 12
"""A fit that takes more is ill-conditioned. One step's promise then understates what is left."""
_LEAST_TOLERANCE = 3e-6
_STALLED_TOLERANCE = 1e-2
_MOST_STEPS = 600
_MOST_HALVINGS = 25
_LEAST_MEMORY = 3
_MOST_MEMORY = 12
_SETTLING_STEPS = 4
"""After these, the curvature changes slowly, and is taken only so often."""
_STIFFNESS = 1.3
"""The doubtful rows, which hold the curvature, are longer than the average."""
_LEAST_SPREAD = 0.2
"""The least share of an axis's variance that is taken to lie within the classes."""


@dataclass(frozen=True)
class Batch:
    rows: Floats
    """(fits, rows, axes); or (rows, axes) if the fits share them, and differ only by `weight`."""
    labels: Floats
    """(fits or 1, classes, rows): 1 for a row's class, and 0 for the others."""
    weight: Floats
    """(fits, rows)."""

    def scores(self, weights: Floats) -> Floats:
        if self.rows.ndim == 3:
            return weights @ self.rows.swapaxes(1, 2)
        flat = weights.reshape(-1, weights.shape[2]) @ self.rows.T
        return flat.reshape(*weights.shape[:2], -1)

    def pull(self, residuals: Floats) -> Floats:
        """The transpose of `scores`."""
        if self.rows.ndim == 3:
            return residuals @ self.rows
        flat = residuals.reshape(-1, residuals.shape[2]) @ self.rows
        return flat.reshape(*residuals.shape[:2], -1)


class _Point(NamedTuple):
    weights: Floats
    scores: Floats
    chances: Floats
    objective: Floats


class _Step(NamedTuple):
    """One that L-BFGS remembers."""

    move: Floats
    gradient_change: Floats
    inverse_bend: Floats
    """Zero for a fit that did not move."""


class _RoughHessian(NamedTuple):
    """For each class, a diagonal and one direction: the mean of the rows that it is unsure of."""

    inverse_diagonal: Floats
    relief: Floats
    """The inverse is the diagonal's, less this vector's outer product with itself."""

    @classmethod
    def at(cls, batch: Batch, chances: Floats, penalties: Floats) -> "_RoughHessian":
        doubts = chances * (1 - chances) * batch.weight[:, None]
        totals = doubts.sum(axis=2, keepdims=True) + 1e-6
        means = batch.pull(doubts) / np.sqrt(totals)
        between = np.square(means).sum(axis=1, keepdims=True) / totals.sum(axis=1, keepdims=True)
        within = np.maximum(1 - between, _LEAST_SPREAD)
        inverse = 1 / (penalties + _STIFFNESS * totals * within)
        relief = inverse * means
        return cls(inverse, relief / np.sqrt(1 + np.vecdot(relief, means))[..., None])

    def solve(self, pull: Floats) -> Floats:
        return self.inverse_diagonal * pull - self.relief * np.vecdot(self.relief, pull)[..., None]


def fit_softmax(
    batch: Batch, penalties: Floats, start: Floats, offsets: Floats
) -> tuple[Floats, Mask]:
    """The weights, and which fits converged.

    `penalties` has one for each axis, and may differ by fit.
    `offsets`, (fits, classes, 1), are added to the scores.
    """

    def point_at(weights: Floats, scores: Floats) -> _Point:
        chances = scores - scores.max(axis=1, keepdims=True)
        own = np.einsum("fcr,fcr->fr", chances, batch.labels)
        # Clipped, since arithmetic on denormal numbers is a hundred times slower.
        np.exp(np.maximum(chances, -30, out=chances), out=chances)
        totals = chances.sum(axis=1)
        chances /= totals[:, None]
        loss = np.vecdot(np.log(totals) - own, batch.weight)
        return _Point(weights, scores, chances, loss + _dot(weights, penalties * weights) / 2)

    def gradient_at(point: _Point) -> Floats:
        residuals = point.chances - batch.labels
        if is_weighted:
            residuals *= batch.weight[:, None]
        gradient = batch.pull(residuals)
        gradient += penalties * point.weights
        return gradient

    is_weighted = bool(np.any(batch.weight != 1))
    point = point_at(start, batch.scores(start) + offsets)
    gradient = gradient_at(point)
    history: list[_Step] = []
    round_off = np.finfo(start.dtype).eps * batch.weight.sum(axis=1)
    usual_tolerance = _TOLERANCE * min(start[0].size / _MANY_WEIGHTS, 1)
    is_done = np.zeros(len(start), bool)
    is_stalled = np.zeros(len(start), bool)
    for steps in range(_MOST_STEPS):
        if steps < _SETTLING_STEPS or steps % _SETTLING_STEPS == 0:
            hessian = _RoughHessian.at(batch, point.chances, penalties)
        direction = _direction(gradient, hessian, history)
        promise = -_dot(gradient, direction)
        slowness = steps / _USUAL_STEPS
        wanted = max(usual_tolerance / (1 + slowness**3), _LEAST_TOLERANCE)
        tolerance = np.where(is_stalled, _STALLED_TOLERANCE, wanted)
        is_done |= promise < tolerance * point.objective + round_off
        if np.all(is_done | is_stalled):
            break
        # The scores are linear in the step, so that a line search needs no further product.
        score_direction = batch.scores(direction)
        length = np.where(is_done | is_stalled, 0, 1).astype(start.dtype)
        for halvings in range(_MOST_HALVINGS + 1):
            move = _scaled(direction, length)
            ahead = point_at(point.weights + move, point.scores + _scaled(score_direction, length))
            is_long = ~(ahead.objective <= point.objective - 1e-4 * length * promise) & (length > 0)
            if not is_long.any():
                break
            length[is_long] *= 0.4 if halvings < _MOST_HALVINGS - 1 else 0
        is_stalled |= length == 0
        gradient_ahead = gradient_at(ahead)
        history.append(_step(move, gradient_ahead - gradient))
        del history[: -min(_LEAST_MEMORY + int(slowness**2), _MOST_MEMORY)]
        point = ahead
        gradient = gradient_ahead
    return point.weights, is_done


def _scaled(direction: Floats, length: Floats) -> Floats:
    return direction if np.all(length == 1) else length[:, None, None] * direction


def _step(move: Floats, gradient_change: Floats) -> _Step:
    bend = _dot(move, gradient_change)
    return _Step(move, gradient_change, (bend > 1e-20) / np.maximum(bend, 1e-20))


def _direction(gradient: Floats, hessian: _RoughHessian, history: list[_Step]) -> Floats:
    """The two-loop recursion, from a rough Hessian."""
    direction = -gradient
    shares = []
    for step in reversed(history):
        shares.append(step.inverse_bend * _dot(step.move, direction))
        direction -= shares[-1][:, None, None] * step.gradient_change
    direction = hessian.solve(direction)
    if history:
        last = history[-1]
        excess = last.inverse_bend * _dot(last.gradient_change, hessian.solve(last.gradient_change))
        direction /= np.where(excess > 0, excess, 1)[:, None, None]
    for step, share in zip(history, reversed(shares), strict=True):
        correction = share - step.inverse_bend * _dot(step.gradient_change, direction)
        direction += correction[:, None, None] * step.move
    return direction


def _dot(first: Floats, second: Floats) -> Floats:
    return np.vecdot(first.reshape(len(first), -1), second.reshape(len(first), -1))
