"""Each point of a curve, sent to the equations that cover it. The limits λ → 0 are decided here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.scenario import Scenario
from curvecast.learner.losses import LOSSES, ClippedLoss, Loss
from curvecast.learner.penalties import Lasso
from curvecast.theory.analyses.separability import separable_size
from curvecast.theory.ensembles import shared_variance
from curvecast.theory.equations import equations_for
from curvecast.theory.fixed_point import find_state
from curvecast.theory.general.channels import channel_for
from curvecast.theory.general.sampled import SampledStudent
from curvecast.theory.general.students import LassoStudent, RidgeStudent, Sparsity, Student
from curvecast.theory.general.system import System
from curvecast.theory.levels import Levels
from curvecast.theory.ridge import effective_penalty, ridge_state
from curvecast.theory.state import State

_HARD_MARGIN = ClippedLoss("hard margin", softness=0, least_force=0, most_force=np.inf)


class Group(NamedTuple):
    """Points in one regime."""

    points: Indices
    regime: str
    loss: Loss
    """The loss that has the same minimiser there. The state's V is for it."""
    state: State
    sparsity: Sparsity | None
    shared: Floats | None
    """In an ensemble, the covariance of two learners' scores."""


@dataclass(frozen=True)
class Solver:
    scenario: Scenario
    seed: int

    @cached_property
    def levels(self) -> Levels:
        return Levels.of(self.scenario.spectrum, self.scenario.noise)

    @cached_property
    def student(self) -> Student:
        penalty = self.scenario.penalty
        if penalty is None:
            return RidgeStudent(self.scenario, self.levels)
        if isinstance(penalty, Lasso) and self.scenario.coordinates.basis is None:
            return LassoStudent(self.scenario, self.levels, penalty)
        return SampledStudent(self.scenario, self.levels, penalty, self.seed)

    def groups(self, n: Floats, lam: Floats) -> Iterator[Group]:
        regimes = np.full(len(n), "penalised", dtype=object)
        if self.scenario.penalty is None and not lam.all():
            regimes[lam == 0] = self._limits(n[lam == 0])
        for regime in dict.fromkeys(regimes):
            (points,) = np.nonzero(regimes == regime)
            loss, state, sparsity = self._solve(regime, n[points], lam[points])
            shared = None
            if self.scenario.ensemble:
                shared = shared_variance(self.scenario, loss, state, n[points])
            yield Group(points, regime, loss, state, sparsity, shared)

    def square_state(self, n: Floats, lam: Floats) -> State:
        (slope, leftover, mean), gain = self.scenario.linear_part, self.scenario.offset_gain
        levels, offset = self.levels, np.full(len(n), mean)
        if mean and gain < np.inf:  # It is one more mode, with the eigenvalue `gain`.
            offset *= gain / (gain + levels.unit * effective_penalty(levels, n, lam / levels.unit))
        state = ridge_state(levels, slope, leftover + (mean - offset) ** 2, n, lam / levels.unit)
        return state._replace(offset=offset)

    def _limits(self, n: Floats) -> list[str]:
        scenario, rank = self.scenario, self.levels.rank
        if not scenario.loss.takes_real_labels:
            return np.where(n < separable_size(scenario), "max-margin", "unpenalised").tolist()
        slope, leftover, _ = scenario.linear_part
        if leftover + slope**2 * self.levels.unseen == 0:
            return np.where(n < rank, "least norm", "exact recovery").tolist()
        return np.select([n < rank, n == rank], ["least norm", "peak"], "unpenalised").tolist()

    def _solve(self, regime: str, n: Floats, lam: Floats) -> tuple[Loss, State, Sparsity | None]:
        scenario, levels, loss = self.scenario, self.levels, self.scenario.loss
        if regime in ("least norm", "peak", "exact recovery"):
            # The labels are fitted exactly, so the loss plays no part.
            loss = LOSSES["square"]
        if scenario.penalty is None and loss.quadratic:
            state = self.square_state(n, lam)
            pinned = regime == "exact recovery" and scenario.loss.sharp
            return loss, state._replace(V=0 * n) if pinned else state, None
        if regime == "max-margin":
            system = System(channel_for(scenario, _HARD_MARGIN), self.student, hard=True)
            return _HARD_MARGIN, system.solve(n, lam + levels.unit)[0], None
        if scenario.penalty is None and scenario.symmetric and regime == "penalised":
            equations = equations_for(levels, loss, scenario.teacher)
            return loss, find_state(equations, n, lam / levels.unit), None
        state, hats = System(channel_for(scenario, loss), self.student).solve(n, lam)
        if isinstance(loss, ClippedLoss) and loss.rounding == 0 and np.isnan(state.q).any():
            # A corner can pin the fit exactly, on the teacher or on a constant. Logarithmic
            # unknowns cannot reach that, unless the corner is rounded.
            rounded = replace(loss, softness=1e-6 * np.sqrt(scenario.labels.variance))
            lost = np.isnan(state.q)
            found = System(channel_for(scenario, rounded), self.student).solve(n[lost], lam[lost])
            for whole, part in zip((*state, *hats), (*found[0], *found[1]), strict=True):
                whole[lost] = part
        return loss, state, self.student.sparsity(hats, lam, np.arange(len(n)))
