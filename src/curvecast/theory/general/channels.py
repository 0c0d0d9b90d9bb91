"""One training sample, as quadrature nodes: its label, and its score before and after training."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.gaussian.teachers import BinaryTeacher, LinearTeacher
from curvecast.learner.losses import Label, Loss, Response
from curvecast.numerics.quadrature import GAUSSIAN_CUTS, normal_density, panels
from curvecast.theory.state import State

_NEAR_CUTS = np.array([-6.0, 0.0, 6.0])


class Sample(NamedTuple):
    """A row of nodes for each point."""

    label: Floats
    score: Floats
    fitted: Floats
    force: Floats
    stiffness: Floats
    weight: Floats
    by_score: Floats
    """Weights that turn a function's values into its mean derivative in the score (Stein)."""
    by_field: Floats
    """And in the field."""


@dataclass(frozen=True)
class Channel(ABC):
    scenario: Scenario
    loss: Loss
    """The scenario's, or what it tends to in a limit."""

    tied = False
    """Whether m̂ = V̂."""
    batch = 256

    @abstractmethod
    def sample(self, state: State, pieces: int) -> Sample: ...

    @abstractmethod
    def offset(self, state: State, position: Floats) -> Floats:
        """The intercept, from an unknown of order one."""

    @property
    def at_corner(self) -> bool:
        """Whether the best constant score is the majority's label, on a corner of the loss."""
        return self.scenario.teacher.task == "classification" and self.loss.rounding < 1e-3

    def averages(self, state: State, pieces: int) -> Floats:
        """(V̂, q̂, m̂)/n and the mean force, as rows."""
        nodes = self.sample(state, pieces)
        if self.loss.knows_stiffness:
            stiffness = np.vecdot(nodes.weight, nodes.stiffness)
        else:
            stiffness = -np.vecdot(nodes.by_score, nodes.force)
        weighted = nodes.weight * nodes.force
        pull = stiffness if self.tied else np.vecdot(nodes.by_field, nodes.force)
        return np.stack([stiffness, np.vecdot(weighted, nodes.force), pull, weighted.sum(axis=1)])

    def agreement(self, shared: State, private: Floats) -> Floats:
        """E[f·f′] for two scores, each the shared one plus its own noise of variance `private`."""
        nodes = self.sample(shared, 1 if self.loss.knows_stiffness else 4)
        # Under symmetry one class gives half of it.
        halved = self.scenario.symmetric and self.scenario.teacher.task == "classification"
        point, node = np.nonzero((nodes.weight > 1e-11) & ((nodes.label > 0) | (not halved)))
        response, _, weight = self._nodes(
            nodes.label[point, node, None],
            nodes.score[point, node],
            np.sqrt(private)[point],
            shared.V[point],
            _NEAR_CUTS,
            1 if self.loss.knows_stiffness else 4,
        )
        products = nodes.weight[point, node] * np.vecdot(weight, response.force) ** 2
        return np.bincount(point, products, len(private)) * (2.0 if halved else 1.0)

    def _nodes(
        self, label: Label, mean: Floats, spread: Floats, V: Floats, cuts: Floats, pieces: int
    ) -> tuple[Response, Floats, Floats]:
        """For a normal score: the response, the standardised score, and the weights."""
        mean, V = mean[:, None], np.clip(V, 1e-300, 1e150)[:, None]
        # Rounding would swallow a narrower spread.
        spread = np.clip(spread[:, None], 1e-9 * np.abs(mean) + 1e-140, 1e140)
        scores = mean + spread * cuts
        zero = np.clip(0, scores.min(axis=1, keepdims=True), scores.max(axis=1, keepdims=True))
        position, weight = panels(self.loss.knots(label, np.hstack([scores, zero]), V), pieces)
        response, stretch = self.loss.along(label, position, V)
        x = (response.score - mean) / spread
        weight = weight * stretch * normal_density(x)
        return response, x, weight / weight.sum(axis=1, keepdims=True)


class Classes(Channel):
    """An integral over the score for each class, weighted by the class's probability."""

    def offset(self, state: State, position: Floats) -> Floats:
        mean = self.scenario.labels.mean
        if self.at_corner:
            return np.sign(mean) + position * (
                np.sqrt(state.q) + state.V / (1 + state.V) + self.loss.rounding
            )
        return (mean + position) * np.sqrt(1 + state.q)

    def sample(self, state: State, pieces: int) -> Sample:
        teacher, a, spread = self.scenario.teacher, state.alignment[:, None], np.sqrt(state.q)
        assert isinstance(teacher, BinaryTeacher)
        cuts, sides = class_cuts(teacher, self.scenario.threshold, a, state.doubt[:, None]), []
        for label in (1.0, -1.0):
            response, x, weight = self._nodes(label, state.offset, spread, state.V, cuts, pieces)
            likely, slope = teacher.chance(
                label, a * x - self.scenario.threshold, state.doubt[:, None]
            )
            by_score = weight * (x * likely - a * slope) / spread[:, None]
            sides.append([label + 0 * x, *response, weight * likely, by_score, weight * slope])
        return Sample(*map(np.hstack, zip(*sides, strict=True)))


def class_cuts(teacher: BinaryTeacher, threshold: float, a: Floats, doubt: Floats) -> Floats:
    """For a standard normal x, where the field is a·x plus noise: around each change of class."""
    a = np.where(a == 0, 1e-100, a)
    reach = np.sqrt(doubt + teacher.blur) * np.r_[0, teacher.reach, np.negative(teacher.reach)]
    passages = [(threshold + jump + reach) / a for jump in teacher.jumps]
    return np.clip(np.hstack([GAUSSIAN_CUTS + 0 * a, *passages]), *GAUSSIAN_CUTS[[0, -1]])


class Residuals(Channel):
    """The linear teacher, with a loss of the residual. Every label can be taken as zero."""

    tied = True

    def offset(self, state: State, position: Floats) -> Floats:
        return position * np.sqrt(state.distance) - self.scenario.threshold

    def sample(self, state: State, pieces: int) -> Sample:
        mean, spread = state.offset + self.scenario.threshold, np.sqrt(state.distance)
        response, x, weight = self._nodes(0.0, mean, spread, state.V, GAUSSIAN_CUTS, pieces)
        by_score = weight * x / spread[:, None]
        return Sample(0 * x, *response, weight, by_score, -by_score)


class RealLabels(Channel):
    """An integral over the score for each node of the teacher's own rule."""

    batch = 4

    def offset(self, state: State, position: Floats) -> Floats:
        labels = self.scenario.labels
        return labels.mean + position * np.sqrt(labels.variance)

    def sample(self, state: State, pieces: int) -> Sample:
        variance, points = self.scenario.field_variance or 1e-300, len(state.q)
        teacher = self.scenario.teacher
        field, label, share = teacher.labels(
            variance, self.scenario.threshold, 1 if teacher.random else 2 * pieces
        )
        slope, spread = state.m / variance, np.sqrt(state.q * state.doubt / variance)
        mean = state.offset[:, None] + np.outer(slope, field)
        spreads, V = (np.repeat(each, len(field)) for each in (spread, state.V))
        field, label, share = (np.tile(each, points)[:, None] for each in (field, label, share))
        response, x, weight = self._nodes(
            label, mean.ravel(), spreads, V, GAUSSIAN_CUTS, min(pieces, 8)
        )
        weight = weight * share
        by_score = weight * x / spreads[:, None]
        by_field = weight * field / variance - np.repeat(slope, len(mean[0]))[:, None] * by_score
        parts = label + 0 * x, *response, weight, by_score, by_field
        return Sample(*(part.reshape(points, -1) for part in parts))


def channel_for(scenario: Scenario, loss: Loss, *, labelled: bool = False) -> Channel:
    """With `labelled`, the nodes carry their true labels."""
    if isinstance(scenario.teacher, BinaryTeacher):
        return Classes(scenario, loss)
    if isinstance(scenario.teacher, LinearTeacher) and loss.on_residuals and not labelled:
        return Residuals(scenario, loss)
    return RealLabels(scenario, loss)
