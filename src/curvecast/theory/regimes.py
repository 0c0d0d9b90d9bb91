"""Each point of a curve, sent to the equations that cover it. The limits λ → 0 are decided here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices, Mask
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.losses import LOSSES, ClippedLoss, Loss
from curvecast.theory.channels import channel_for
from curvecast.theory.channels.regression import CentredResiduals
from curvecast.theory.channels.tempered import TemperedLoss
from curvecast.theory.ensembles import shared_variance
from curvecast.theory.levels import Levels
from curvecast.theory.recovery import can_recover, recovered_hats, recovered_state, recovers
from curvecast.theory.separability import separable_size
from curvecast.theory.shift import Shift
from curvecast.theory.square_loss import effective_penalty, square_loss_state, squared_residual
from curvecast.theory.state import Hats, State
from curvecast.theory.students import student_for
from curvecast.theory.students.base import Sparsity, Student
from curvecast.theory.students.uncentred import UncentredStudent
from curvecast.theory.system import System

_HARD_MARGIN = ClippedLoss("hard margin", softness=0, least_force=0, most_force=np.inf)


class _Solution(NamedTuple):
    state: State
    hats: Hats
    working_hats: Hats
    """With `working_lam`, they give the same weights, and stay finite where the hats do not."""
    working_lam: Floats


class SolvedRegime(NamedTuple):
    """The points of a curve that lie in one regime."""

    points: Indices
    name: str
    loss: Loss
    """The loss that has the same minimiser there. The state's V is for it."""
    state: State
    hats: Hats
    sparsity: Sparsity | None
    shared: Floats | None
    """In an ensemble, the covariance of two learners' scores."""
    shifted: tuple[State, State] | None
    """On another test distribution, the states of one draw of the weights and of their mean."""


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

    @property
    def is_sampled(self) -> bool:
        return self.student.is_sampled or not self.scenario.learner.loss.separable

    @property
    def replicas(self) -> int:
        """How many independent solutions make a point."""
        return self.scenario.replicas if self.is_sampled else 1

    def regimes(self, n: Floats, lam: Floats) -> Iterator[SolvedRegime]:
        names = np.full(len(n), "penalised", dtype=object)
        if self.scenario.learner.penalty is None and not lam.all():
            names[lam == 0] = self._limits(n[lam == 0])
        for name in dict.fromkeys(names):
            points = np.flatnonzero(names == name)
            loss = self._equivalent_loss(name)
            solution = self._solve(name, loss, n[points], lam[points])
            state, hats, *_ = solution
            sparsity = self.student.sparsity(hats, lam[points], np.arange(len(points)))
            shared = None
            if self.scenario.ensemble:
                shared = shared_variance(self.scenario, loss, state, n[points])
            shifted = self._shifted(solution, lam[points]) if self.scenario.test else None
            yield SolvedRegime(points, name, loss, state, hats, sparsity, shared, shifted)

    def square_loss_state(self, n: Floats, lam: Floats) -> State:
        """The closed form, with its offset."""
        levels = self.levels
        slope, leftover, mean = self.scenario.linear_part
        gain = self.scenario.offset_gain
        offset = np.full(len(n), mean)
        if isinstance(self.student, UncentredStudent):
            return self._uncentred_square_loss_state(self.student, n, lam)
        if mean and gain < np.inf:  # It is one more mode, with the eigenvalue `gain`.
            offset *= gain / (gain + self._kappa(n, lam))
        unfitted = leftover + (mean - offset) ** 2
        state = square_loss_state(levels, slope, unfitted, n, lam / levels.unit)
        return state._replace(offset=offset)

    def _uncentred_square_loss_state(
        self, student: UncentredStudent, n: Floats, lam: Floats
    ) -> State:
        """What the mean weights leave unfitted scatters the weights, as label noise alone would."""
        levels = self.levels
        part = self.scenario.linear_part
        kappa = self._kappa(n, lam)
        unit_noise = square_loss_state(levels, 0.0, 1.0, n, lam / levels.unit)
        hats = Hats(np.ones(len(n)), np.zeros(len(n)), np.full(len(n), part.slope))
        state = unit_noise._replace(offset=student.square_loss_offset(hats, kappa, part.mean))
        unfitted = squared_residual(student.with_offset(state, hats, kappa)[0], part)
        hats = hats._replace(q=unfitted * (1 + unit_noise.q) / n)
        return student.with_offset(state, hats, kappa)[0]

    def _kappa(self, n: Floats, lam: Floats) -> Floats:
        return self.levels.unit * effective_penalty(self.levels, n, lam / self.levels.unit)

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

    def _solve(self, regime: str, loss: Loss, n: Floats, lam: Floats) -> _Solution:
        scenario = self.scenario
        only_ridge = scenario.learner.penalty is None
        if only_ridge and loss.quadratic:  # At any temperature, the mean is the ridge fit.
            solution = self._square_loss_solution(n, lam)
            if regime == "exact recovery" and scenario.learner.loss.sharp:
                residuals = CentredResiduals(scenario, scenario.learner.loss)
                hats = recovered_hats(residuals, self.levels, n)
                state = solution.state._replace(V=np.zeros(len(n)))
                return solution._replace(state=state, hats=hats)
            return solution
        if regime == "max-margin":
            system = System(channel_for(scenario, loss), self.student, hard=True)
            working_lam = np.full(len(n), self.levels.unit)
            state, hats = system.solve(n, working_lam)
            return _Solution(state, Hats(*(0 * hat for hat in hats)), hats, working_lam)
        if scenario.beta < np.inf:
            channel = channel_for(scenario, TemperedLoss(loss, scenario.beta))
            state, hats = System(channel, self.student).solve(n, lam)
            return _Solution(state, hats, hats, lam)
        # A corner can pin the fit exactly, on the teacher or on a constant, where logarithmic
        # unknowns cannot follow. In the plainest case it is known when that happens.
        if only_ridge and scenario.symmetric and regime == "penalised":
            return self._solve_unless_recovered(loss, n, lam)
        return self._solve_or_round_corner(loss, n, lam)

    def _square_loss_solution(self, n: Floats, lam: Floats) -> _Solution:
        state = self.square_loss_state(n, lam)
        part = self.scenario.linear_part
        over_V_hat = Hats(
            np.ones(len(n)), squared_residual(state, part) / n, np.full(len(n), part.slope)
        )
        V_hat = n / (1 + state.V)
        q_hat = np.where(V_hat == 0, 0, V_hat**2 * over_V_hat.q)
        kappa = np.where(lam > 0, lam / V_hat, 0)
        if not lam.all():
            kappa = self._kappa(n, lam)
        return _Solution(state, Hats(V_hat, q_hat, part.slope * V_hat), over_V_hat, kappa)

    def _solve_unless_recovered(self, loss: Loss, n: Floats, lam: Floats) -> _Solution:
        channel = channel_for(self.scenario, loss)
        system = System(channel, self.student)
        if not can_recover(channel, self.levels):
            state, hats = system.solve(n, lam)
            return _Solution(state, hats, hats, lam)
        state = recovered_state(self.levels, len(n))
        hats = recovered_hats(channel, self.levels, n)
        working_hats = Hats(np.ones(len(n)), np.zeros(len(n)), np.ones(len(n)))
        rest = ~recovers(channel, self.levels, n, lam)
        if rest.any():
            found_state, found_hats = system.solve(n[rest], lam[rest])
            _overwrite(state, rest, found_state)
            _overwrite(hats, rest, found_hats)
            _overwrite(working_hats, rest, found_hats)
        return _Solution(state, hats, working_hats, np.where(rest, lam, 0))

    def _solve_or_round_corner(self, loss: Loss, n: Floats, lam: Floats) -> _Solution:
        state, hats = System(channel_for(self.scenario, loss), self.student).solve(n, lam)
        lost = np.isnan(state.q)
        if isinstance(loss, ClippedLoss) and loss.rounding == 0 and lost.any():
            rounded = replace(loss, softness=1e-6 * np.sqrt(self.scenario.labels.variance))
            system = System(channel_for(self.scenario, rounded), self.student)
            found_state, found_hats = system.solve(n[lost], lam[lost])
            _overwrite(state, lost, found_state)
            _overwrite(hats, lost, found_hats)
        return _Solution(state, hats, hats, lam)

    @cached_property
    def _shift(self) -> Shift:
        return Shift(self.scenario)

    def _shifted(self, solution: _Solution, lam: Floats) -> tuple[State, State]:
        state, _, hats, working_lam = solution
        shift = self._shift
        of_mean = shift.state(state, self.student.spreads(shift.space, hats, working_lam))
        if self.scenario.beta == np.inf:
            return of_mean, of_mean
        means = self.student.spreads(shift.space, hats, working_lam)
        return shift.state(state, map(shift.of_draw, means, solution.hats.V, lam)), of_mean


def _overwrite(arrays: Iterable[Floats], points: Mask, values: Iterable[Floats]) -> None:
    for array, value in zip(arrays, values, strict=True):
        array[points] = value
