"""Where Newton's method starts: a first guess, and an easy problem to come from if that fails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.gaussian.teachers import LinearPart
from curvecast.learners.losses import LogisticLoss
from curvecast.theory.levels import Levels
from curvecast.theory.square_loss import square_loss_state, squared_residual
from curvecast.theory.state import Hats
from curvecast.theory.unknowns import Points

_RIGID = 1e9
"""The stiffness that stands for a hard constraint's."""
_LOGISTIC_STIFFNESS = 0.05
_LOGISTIC_TARGET = 6.0
"""Where trained margins tend to lie, the logistic loss is a soft spring to a far target."""


@dataclass(frozen=True)
class Starts:
    scenario: Scenario
    levels: Levels
    hard: bool
    """Whether the loss is a constraint, so that λ changes nothing."""

    def guess(self, points: Points, *, on_corner: bool) -> Hats:
        """(A.38), for the ridge fit that is about as stiff.

        With `on_corner`, the offset holds the majority on a corner of the loss.
        """
        slope, leftover, _ = self.scenario.linear_part
        n = points.n
        stiffness = self.scenario.typical_stiffness
        target = 1.0
        if self.hard:  # Only the samples on the margin count, and they are fewer than the rank.
            n = n / (1 + n / self.levels.rank)
            stiffness = _RIGID
        elif isinstance(self.scenario.learner.loss, LogisticLoss):
            stiffness = _LOGISTIC_STIFFNESS
            target = _LOGISTIC_TARGET
        lam = (points.lam + self._ridge_equivalent) / (stiffness * self.levels.unit)
        ridge = square_loss_state(self.levels, slope, leftover, n, lam)
        squared_error = squared_residual(ridge, LinearPart(slope, leftover, 0.0))
        per_sample = stiffness / (1 + ridge.V)
        V_hat = n * per_sample
        hats = Hats(V_hat, V_hat * per_sample * squared_error * target**2, V_hat * slope * target)
        if on_corner and not self.hard:  # A few of the samples there resist any move.
            return hats._replace(V=V_hat / np.minimum(ridge.V + np.sqrt(ridge.q), 1))
        return hats

    def easy_distance(self, points: Points) -> Floats:
        """How far `eased` must go for the guess to be good."""
        if self.hard:  # With few samples, all of them lie on the margin.
            return 3 + np.log1p(points.n / self.levels.rank)
        least, most = self._added_penalties(points)
        return np.log1p(most / least)

    def eased(self, points: Points, distance: Floats) -> Points:
        """With fewer samples or a stronger penalty. `distance` is logarithmic."""
        if self.hard:
            return points._replace(n=points.n * np.exp(-distance))
        least, _ = self._added_penalties(points)
        return points._replace(lam=points.lam + least * np.expm1(distance))

    def _added_penalties(self, points: Points) -> tuple[Floats, Floats]:
        """One that hardly matters, and one under which the student barely moves."""
        levels = self.levels
        strong = 10 * (points.n + levels.trace) * levels.unit * self.scenario.typical_stiffness
        present = points.lam + self._ridge_equivalent
        least = np.where(present > 0, np.minimum(1e-2 * present, strong), 1e-9 * strong)
        return least, np.maximum(strong, 10 * present)

    @cached_property
    def _ridge_equivalent(self) -> float:
        """The λ that pulls on weights of a typical size as hard as the other penalty does."""
        scenario = self.scenario
        penalty = scenario.learner.penalty
        if penalty is None:
            return 0.0
        trace = self.levels.unit * self.levels.trace
        features = min(scenario.coordinates.features, 10**6)
        weights = np.sqrt(scenario.labels.variance / trace) * (-1.0) ** np.arange(features)
        step = 1e-3 * features / (trace * scenario.typical_stiffness)
        slope = (weights - penalty.shrink(weights[None], step)[0]) / step
        return float(np.linalg.norm(slope) / np.linalg.norm(weights))
