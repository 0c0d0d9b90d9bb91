"""Two classes. Given the standardised score x, the field is normal about alignment·x."""

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.gaussian.teachers import BinaryTeacher
from curvecast.learners.losses import Response
from curvecast.numerics.quadrature import (
    GAUSSIAN_CUTS,
    GAUSSIAN_REACH,
    gaussian_cuts_with,
    normal_density,
    panels,
)
from curvecast.theory.channels.base import Channel
from curvecast.theory.channels.nodes import SampleNodes, ScoreNodes, normal_response
from curvecast.theory.state import State


class Classes(Channel):
    """An integral over the score for each class, weighted by the class's probability."""

    @property
    def teacher(self) -> BinaryTeacher:
        assert isinstance(self.scenario.teacher, BinaryTeacher)
        return self.scenario.teacher

    @property
    def knows_slopes(self) -> bool:
        """At zero temperature, differences cost little and are safer at a corner."""
        return self.scenario.beta < np.inf and self.teacher.symmetric and self.knows_bends

    def offset(self, state: State, standardised: Floats) -> Floats:
        mean = self.scenario.labels.mean
        if self.at_corner:
            width = np.sqrt(state.q) + state.V / (1 + state.V) + self.loss.rounding
            return np.sign(mean) + standardised * width
        return (mean + standardised) * np.sqrt(1 + state.q)

    def sample(self, state: State, pieces: int) -> SampleNodes:
        sides = (self._of_class(label, state, pieces) for label in (1.0, -1.0))
        return SampleNodes(*map(np.hstack, zip(*sides, strict=True)))

    def _of_class(self, label: float, state: State, pieces: int) -> SampleNodes:
        response, x, weight = self._response(label, state, pieces)
        alignment = state.alignment[:, None]
        probability, slope = self.teacher.chance(
            label, alignment * x - self.scenario.threshold, state.conditional_variance[:, None]
        )
        by_score = weight * (x * probability - alignment * slope) / np.sqrt(state.q)[:, None]
        labels = np.full(x.shape, label)
        return SampleNodes(labels, *response, weight * probability, by_score, weight * slope)

    def averages_with_slopes(self, state: State, pieces: float) -> tuple[Floats, Floats]:
        positive, negative = (self._slopes_of_class(label, state, pieces) for label in (1.0, -1.0))
        return positive[0] + negative[0], positive[1] + negative[1]

    def _slopes_of_class(self, label: float, state: State, pieces: float) -> tuple[Floats, Floats]:
        (_, _, force, stiffness), x, weight = self._response(label, state, pieces)
        alignment = label * state.alignment[:, None]
        spread = np.sqrt(state.q)[:, None]
        field = alignment * x - label * self.scenario.threshold
        # The class's probability Z₀, and its first three derivatives in label·field.
        Z = np.array(self.teacher.likelihood(field, state.conditional_variance[:, None]))
        # Stein's lemma turns a derivative in the score into these.
        stein = x * Z[:3] - alignment * Z[1:]
        weighted_force = weight * force
        integrands = np.stack([weight * stiffness, weighted_force * force, weighted_force], axis=1)

        def integrated(factors: Floats) -> Floats:
            """m̂ meets the second factor. The other averages meet the first."""
            table = integrands @ factors[:2].transpose(1, 2, 0)
            return table[:, [0, 1, 2, 2], [0, 0, 1, 0]]

        averages = integrated(Z)
        by_log_spread = integrated(x * stein[:2]) - averages
        # The conditional variance falls as alignment² rises, and acts as half a second derivative.
        by_alignment = integrated(stein[1:])
        slopes = np.empty((len(spread), 4, 4))
        # ∂f/∂V = −f·stiffness. The stiffness itself can jump, so V̂ is integrated by parts first.
        force_by_V = -weighted_force * stiffness
        slopes[:, 0, 0] = -np.vecdot(force_by_V, stein[0]) / spread[:, 0]
        slopes[:, 1, 0] = 2 * np.vecdot(force_by_V, force * Z[0])
        slopes[:, 2, 0] = np.vecdot(force_by_V, Z[1])
        slopes[:, 3, 0] = np.vecdot(force_by_V, Z[0])
        slopes[:, :, 1] = (by_log_spread - alignment * by_alignment) / (2 * state.q[:, None])
        slopes[:, :, 2] = label * by_alignment / spread
        slopes[:, :, 3] = integrated(stein) / spread
        self._add_thermal_slopes(slopes, stiffness, weight * Z[0])
        averages[:, 2] *= label
        slopes[:, 2] *= label
        return averages, slopes

    def _response(
        self, label: float, state: State, pieces: float
    ) -> tuple[Response, Floats, Floats]:
        cuts = self._cuts(state)
        spread = np.sqrt(state.q)
        return normal_response(self.loss, label, state.offset, spread, state.V, cuts, pieces)

    def _cuts(self, state: State) -> Floats:
        alignment = state.alignment[:, None]
        variance = state.conditional_variance[:, None]
        return class_cuts(self.teacher, self.scenario.threshold, alignment, variance)


class Margins(Classes):
    """Symmetric classes. Every label can be taken as +1, at twice the weight."""

    knows_slopes = True

    def sample(self, state: State, pieces: int) -> SampleNodes:
        half = self._of_class(1.0, state, pieces)
        return half._replace(
            weight=2 * half.weight, by_score=2 * half.by_score, by_field=2 * half.by_field
        )

    def averages_with_slopes(self, state: State, pieces: float) -> tuple[Floats, Floats]:
        averages, slopes = self._slopes_of_class(1.0, state, pieces)
        return 2 * averages, 2 * slopes

    def scores(self, state: State, *, trained: bool) -> ScoreNodes:
        metric = self.scenario.metric
        pieces = 64 if metric.rough else 1
        if trained:
            response, x, weight = self._response(1.0, state, pieces)
            margin = response.fitted
        else:
            # Both classes get the very same scores, which makes a ranking between them accurate.
            x, weight = panels(np.abs(self._cuts(state)), pieces)
            weight = np.tile(weight * normal_density(x), 2)
            x = np.hstack([x, -x])
            # The score of an infinite or a null student still has a sign.
            margin = x * np.sqrt(np.clip(state.q, TINY, 1 / TINY))[:, None]
        field = state.alignment[:, None] * x
        weight = weight * self.teacher.likelihood(field, state.conditional_variance[:, None])[0]
        ones = np.ones_like(margin)
        if trained and metric.separable and not metric.rough:  # Only the margin matters.
            return ScoreNodes(ones, margin, 2 * weight)
        label = np.hstack([ones, -ones])
        return ScoreNodes(label, np.hstack([margin, -margin]), np.tile(weight, 2))

    def _cuts(self, state: State) -> Floats:
        """The Gaussian's, and the teacher's around zero. They end where the class has died out."""
        alignment = state.alignment[:, None]
        blur = state.conditional_variance[:, None] + self.teacher.passage_variance
        width = (1 + alignment**2 / blur) ** -0.5
        passage = np.minimum(width * self.teacher.passage_cuts, GAUSSIAN_REACH)
        lowest = np.where(alignment > 0, -passage[:, -1:], -GAUSSIAN_REACH)
        return np.hstack([np.maximum(GAUSSIAN_CUTS, lowest), passage, -passage])


def class_cuts(
    teacher: BinaryTeacher, threshold: float, alignment: Floats, conditional_variance: Floats
) -> Floats:
    """For x, around each change of class: (points, cuts), from arrays of the shape (points, 1)."""
    alignment = np.where(alignment == 0, 1e-100, alignment)
    deviations = np.r_[0, teacher.passage_cuts, np.negative(teacher.passage_cuts)]
    passage = np.sqrt(conditional_variance + teacher.passage_variance) * deviations
    bends = [(threshold + jump + passage) / alignment for jump in teacher.jumps]
    return gaussian_cuts_with(np.hstack(bends))
