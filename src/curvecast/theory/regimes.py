"""Each point of a curve, sent to the equations that cover it. The limits λ → 0 are decided here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices, Mask
from curvecast.gaussian.scenario import Scenario
from curvecast.learner.losses import LOSSES, ClippedLoss, Loss
from curvecast.theory.analyses.separability import separable_size
from curvecast.theory.channels import channel_for
from curvecast.theory.ensembles import shared_variance
from curvecast.theory.levels import Levels
from curvecast.theory.recovery import can_recover, recovered_state, recovers
from curvecast.theory.square_loss import effective_penalty, square_loss_state
from curvecast.theory.state import State
from curvecast.theory.students import student_for
from curvecast.theory.students.base import Sparsity, Student
from curvecast.theory.system import System

_HARD_MARGIN = ClippedLoss("hard margin", softness=0, least_force=0, most_force=np.inf)


class SolvedRegime(NamedTuple):
    """The points of a curve that lie in one regime."""

    points: Indices
    name: str
    loss: Loss
    """The loss that has the same minimiser there. The state's V is for it."""
    state: State
    sparsity: Sparsity | None
    shared: Floats | None
    """In an ensemble, the covariance of two learners' scores."""


@dataclass(frozen=True)
class Solver:
    """`n` and `lam` have the shape (points,)."""

    scenario: Scenario

    @cached_property
    def levels(self) -> Levels:
        return Levels.of(self.scenario.spectrum, self.scenario.noise)

    @cached_property
    def student(self) -> Student:
        return student_for(self.scenario, self.levels)

    def regimes(self, n: Floats, lam: Floats) -> Iterator[SolvedRegime]:
        names = np.full(len(n), "penalised", dtype=object)
        if self.scenario.learner.penalty is None and not lam.all():
            names[lam == 0] = self._limits(n[lam == 0])
        for name in dict.fromkeys(names):
            points = np.flatnonzero(names == name)
            loss = self._equivalent_loss(name)
            state, sparsity = self._solve(name, loss, n[points], lam[points])
            shared = None
            if self.scenario.ensemble:
                shared = shared_variance(self.scenario, loss, state, n[points])
            yield SolvedRegime(points, name, loss, state, sparsity, shared)

    def square_loss_state(self, n: Floats, lam: Floats) -> State:
        """The closed form, with its offset."""
        levels = self.levels
        slope, leftover, mean = self.scenario.linear_part
        gain = self.scenario.offset_gain
        offset = np.full(len(n), mean)
        if mean and gain < np.inf:  # It is one more mode, with the eigenvalue `gain`.
            offset *= gain / (gain + levels.unit * effective_penalty(levels, n, lam / levels.unit))
        unfitted = leftover + (mean - offset) ** 2
        state = square_loss_state(levels, slope, unfitted, n, lam / levels.unit)
        return state._replace(offset=offset)

    def _limits(self, n: Floats) -> list[str]:
        scenario = self.scenario
        rank = self.levels.rank
        if not scenario.learner.loss.takes_real_labels:
            return np.where(n < separable_size(scenario), "max-margin", "unpenalised").tolist()
        slope, leftover, _ = scenario.linear_part
        if leftover + slope**2 * self.levels.unseen == 0:
            return np.where(n < rank, "least norm", "exact recovery").tolist()
        return np.select([n < rank, n == rank], ["least norm", "peak"], "unpenalised").tolist()

    def _equivalent_loss(self, regime: str) -> Loss:
        if regime in ("least norm", "peak", "exact recovery"):
            return LOSSES["square"]  # The labels are fitted exactly, so the loss plays no part.
        return _HARD_MARGIN if regime == "max-margin" else self.scenario.learner.loss

    def _solve(
        self, regime: str, loss: Loss, n: Floats, lam: Floats
    ) -> tuple[State, Sparsity | None]:
        scenario = self.scenario
        only_ridge = scenario.learner.penalty is None
        if only_ridge and loss.quadratic:
            state = self.square_loss_state(n, lam)
            if regime == "exact recovery" and scenario.learner.loss.sharp:
                state = state._replace(V=np.zeros(len(n)))
            return state, None
        if regime == "max-margin":
            system = System(channel_for(scenario, loss), self.student, hard=True)
            return system.solve(n, np.full(len(n), self.levels.unit))[0], None
        # A corner can pin the fit exactly, on the teacher or on a constant, where logarithmic
        # unknowns cannot follow. In the plainest case it is known when that happens.
        if only_ridge and scenario.symmetric and regime == "penalised":
            return self._solve_unless_recovered(loss, n, lam), None
        return self._solve_or_round_corner(loss, n, lam)

    def _solve_unless_recovered(self, loss: Loss, n: Floats, lam: Floats) -> State:
        channel = channel_for(self.scenario, loss)
        system = System(channel, self.student)
        if not can_recover(channel, self.levels):
            return system.solve(n, lam)[0]
        state = recovered_state(self.levels, len(n))
        rest = ~recovers(channel, self.levels, n, lam)
        if rest.any():
            _overwrite(state, rest, system.solve(n[rest], lam[rest])[0])
        return state

    def _solve_or_round_corner(
        self, loss: Loss, n: Floats, lam: Floats
    ) -> tuple[State, Sparsity | None]:
        state, hats = System(channel_for(self.scenario, loss), self.student).solve(n, lam)
        lost = np.isnan(state.q)
        if isinstance(loss, ClippedLoss) and loss.rounding == 0 and lost.any():
            rounded = replace(loss, softness=1e-6 * np.sqrt(self.scenario.labels.variance))
            system = System(channel_for(self.scenario, rounded), self.student)
            found_state, found_hats = system.solve(n[lost], lam[lost])
            _overwrite(state, lost, found_state)
            _overwrite(hats, lost, found_hats)
        return state, self.student.sparsity(hats, lam, np.arange(len(n)))


def _overwrite(arrays: Iterable[Floats], points: Mask, values: Iterable[Floats]) -> None:
    for array, value in zip(arrays, values, strict=True):
        array[points] = value
