"""What every channel does: V̂ = −n·E[∂f/∂h], q̂ = n·E[f²] and m̂ = n·E[∂f/∂ν], as in (A.35)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.losses import Loss
from curvecast.theory.channels.nodes import SampleNodes, ScoreNodes, normal_response
from curvecast.theory.state import Hats, State

_NEAR_CUTS = np.array([-6.0, 0.0, 6.0])


class Averages(NamedTuple):
    """Over one sample, each (points,)."""

    stiffness: Floats
    squared_force: Floats
    force_by_field: Floats
    force: Floats

    def hats(self, n: Floats) -> Hats:
        return Hats(n * self.stiffness, n * self.squared_force, n * self.force_by_field)


@dataclass(frozen=True)
class Channel(ABC):
    """`pieces`, throughout, is how many parts each panel of the quadrature is divided into."""

    scenario: Scenario
    loss: Loss
    """The learner's, or what it tends to in a limit."""

    tied = False
    """Whether m̂ = V̂."""
    batch = 256
    """How many points to take at once."""

    @abstractmethod
    def sample(self, state: State, pieces: int) -> SampleNodes: ...

    def offset(self, state: State, standardised: Floats) -> Floats:
        """b, from a number of order one."""
        labels = self.scenario.labels
        return labels.mean + standardised * np.sqrt(labels.variance)

    @property
    def knows_slopes(self) -> bool:
        return False

    @property
    def knows_bends(self) -> bool:
        """Whether the panels are cut wherever the integrands bend, and so are all but exact."""
        return self.loss.knows_stiffness

    @property
    def solving_pieces(self) -> int:
        return 1 if self.loss.knows_stiffness else 6

    @property
    def scoring_pieces(self) -> int:
        return 3 if self.loss.knows_stiffness else 16

    @property
    def at_corner(self) -> bool:
        """Whether the best constant score is the majority's label, on a corner of the loss."""
        return self.scenario.task.is_classification and self.loss.rounding < 1e-3

    def averages(self, state: State, pieces: int) -> Averages:
        nodes = self.sample(state, pieces)
        if self.loss.knows_stiffness:
            stiffness = np.vecdot(nodes.weight, nodes.stiffness)
        else:
            stiffness = -np.vecdot(nodes.by_score, nodes.force)
        weighted_force = nodes.weight * nodes.force
        return Averages(
            stiffness=stiffness,
            squared_force=np.vecdot(weighted_force, nodes.force),
            force_by_field=stiffness if self.tied else np.vecdot(nodes.by_field, nodes.force),
            force=weighted_force.sum(axis=1),
        )

    def averages_at(self, state: State, n: Floats, index: Indices, pieces: int) -> Averages:
        """`averages`, for a channel that needs the points' sizes, or their numbers for draws."""
        return self.averages(state, pieces)

    def averages_with_slopes(self, state: State, pieces: float) -> tuple[Floats, Floats]:
        """With `knows_slopes`: the `Averages`, (points, 4), and their slopes in (V, q, m, b).

        Those are (points, 4, 4). If `tied`, it is (V̂, q̂)/n, by (V, residual variance).
        """
        raise NotImplementedError

    def _add_thermal_slopes(self, slopes: Floats, stiffness: Floats, weight: Floats) -> None:
        """At a finite β, ∂f/∂V gains f″/2β, which acts on an average as more variance in h does."""
        beta = self.scenario.beta
        if beta < np.inf:
            slopes[:, :, 0] += slopes[:, :, 1] / beta
            slopes[:, 1, 0] -= np.vecdot(weight, stiffness**2) / beta

    def scores(self, state: State, *, trained: bool) -> ScoreNodes:
        """Of a training sample, or of a new one."""
        pieces = 32 if self.scenario.metric.rough else self.scoring_pieces
        nodes = self.sample(state.floored(), pieces)
        if trained:
            return ScoreNodes(nodes.label, nodes.fitted, nodes.weight)
        # At a peak the nodes are far out, but finite.
        score = np.where(np.isinf(state.q)[:, None], nodes.score * np.inf, nodes.score)
        return ScoreNodes(nodes.label, score, nodes.weight)

    def force_product(self, shared: State, private: Floats) -> Floats:
        """E[f·f′] for two scores, each the shared one plus its own noise of variance `private`."""
        pieces = 1 if self.loss.knows_stiffness else 4
        nodes = self.sample(shared, pieces)
        point, node = np.nonzero(nodes.weight > 1e-11)
        response, _, weight = normal_response(
            self.loss,
            nodes.label[point, node, None],
            nodes.score[point, node],
            np.sqrt(private)[point],
            shared.V[point],
            _NEAR_CUTS,
            pieces,
        )
        products = nodes.weight[point, node] * np.vecdot(weight, response.force) ** 2
        return np.bincount(point, products, len(private)).astype(float)
