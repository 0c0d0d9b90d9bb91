"""Real labels."""

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.learners.losses import Response
from curvecast.numerics.quadrature import GAUSSIAN_CUTS, normal_rule, sliding_rule
from curvecast.theory.channels.base import Channel
from curvecast.theory.channels.nodes import SampleNodes, ScoreNodes, normal_response
from curvecast.theory.state import State

_TWO_NODES = np.array([-1.0, 1.0]), np.full(2, 0.5)


class RealLabels(Channel):
    """An integral over the score for each node of the teacher's own rule."""

    batch = 4
    knows_bends = False
    solving_pieces = 1
    scoring_pieces = 3

    def sample(self, state: State, pieces: int) -> SampleNodes:
        teacher = self.scenario.teacher
        rho = self.scenario.field_variance or TINY
        labels = self.scenario.labels_in(1 if teacher.random else 2 * pieces)
        # A row for each point and label. Given the field, the score is normal.
        point, node = np.indices((len(state.q), len(labels.label))).reshape(2, -1)
        field = labels.field[node]
        label = labels.label[node, None]
        slope = (state.m / rho)[point]
        mean = state.offset[point] + slope * field
        spread = np.sqrt(state.q * state.conditional_variance / rho)[point]
        response, x, weight = normal_response(
            self.loss, label, mean, spread, state.V[point], GAUSSIAN_CUTS, min(pieces, 8)
        )
        weight = weight * labels.weight[node, None]
        by_score = weight * x / spread[:, None]
        by_field = weight * field[:, None] / rho - slope[:, None] * by_score
        parts = np.broadcast_to(label, x.shape), *response, weight, by_score, by_field
        return SampleNodes(*(part.reshape(len(state.q), -1) for part in parts))


class Residuals(Channel):
    """The linear teacher, with a loss of the residual. Every label can be taken as zero."""

    tied = True

    def offset(self, state: State, standardised: Floats) -> Floats:
        return standardised * np.sqrt(state.residual_variance) - self.scenario.threshold

    def sample(self, state: State, pieces: int) -> SampleNodes:
        response, x, weight = self._response(state, pieces)
        by_score = weight * x / np.sqrt(state.residual_variance)[:, None]
        return SampleNodes(np.zeros_like(x), *response, weight, by_score, -by_score)

    def _response(self, state: State, pieces: float) -> tuple[Response, Floats, Floats]:
        mean = state.offset + self.scenario.threshold
        spread = np.sqrt(state.residual_variance)
        return normal_response(self.loss, 0.0, mean, spread, state.V, GAUSSIAN_CUTS, pieces)


class CentredResiduals(Residuals):
    """Symmetric residuals. Here a residual is score − label."""

    knows_slopes = True

    def averages_with_slopes(self, state: State, pieces: float) -> tuple[Floats, Floats]:
        (_, _, force, stiffness), x, weight = self._response(state, pieces)
        variance = state.residual_variance
        integrands = np.stack([stiffness, force**2], axis=1) * weight[:, None]
        # ∂f/∂V = −f·stiffness. The stiffness itself can jump, so V̂ is integrated by parts first.
        force_by_V = -force * stiffness * weight
        slopes = np.empty((len(variance), 2, 2))
        slopes[:, 0, 0] = -np.vecdot(force_by_V, x) / np.sqrt(variance)
        slopes[:, 1, 0] = 2 * np.vecdot(force_by_V, force)
        slopes[:, :, 1] = np.vecdot(integrands, (x * x - 1)[:, None]) / (2 * variance[:, None])
        self._add_thermal_slopes(slopes, stiffness, weight)
        return integrands.sum(axis=2), slopes

    def scores(self, state: State, *, trained: bool) -> ScoreNodes:
        metric = self.scenario.metric
        pieces = 256 if metric.rough else 1
        if trained and not self.loss.quadratic:
            # In exact recovery V and the residual are both zero. The fit is exact if V leads.
            state = state._replace(V=np.maximum(state.V, 1e-100))
            (held_out, residual, _, _), _, weight = self._response(state, pieces)
        else:  # There are no bends to cut at, and two nodes are exact for squares.
            only_squares = self.scenario.learner.loss.quadratic and metric.normal_costs
            x, weight = _TWO_NODES if only_squares else normal_rule(pieces)
            weight = np.tile(weight, (len(state.V), 1))
            if trained:  # (2.10). At the peak both are infinite, and again V must lead.
                held_out = x * np.sqrt(np.minimum(state.residual_variance, 1 / TINY))[:, None]
                residual = held_out / (1 + state.V[:, None])
            else:
                held_out = x * np.sqrt(state.residual_variance)[:, None]
                residual = held_out
        if metric.rough:
            return self._with_labels(state, held_out, residual, weight)
        return ScoreNodes(np.zeros_like(residual), residual, weight)

    def _with_labels(
        self, state: State, held_out: Floats, residual: Floats, weight: Floats
    ) -> ScoreNodes:
        """For a metric that sees more than the residual. Given `held_out`, the label is normal."""
        rho = self.scenario.field_variance
        covariance = state.m - rho
        slope = np.where(state.residual_variance > 0, covariance / state.residual_variance, 0)
        spread = np.sqrt(np.maximum(rho - slope * covariance, 0))
        x, share = sliding_rule(residual.shape[1])
        label = (slope[:, None] * held_out)[..., None] + spread[:, None, None] * x
        parts = label, label + residual[..., None], weight[..., None] * share
        return ScoreNodes(*(part.reshape(len(residual), -1) for part in parts))
