"""The self-consistent equations (2.8): the fixed point of a channel and a student, by Newton."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices, slices
from curvecast.gaussian.teachers import LEAST_VARIANCE
from curvecast.numerics.newton import continuation, newton
from curvecast.theory.channels.base import Averages, Channel
from curvecast.theory.differences import by_differences
from curvecast.theory.starts import Starts
from curvecast.theory.state import Hats, State
from curvecast.theory.students.base import Student
from curvecast.theory.unknowns import Points, Unknowns

_SENSITIVE = 50.0
"""Points that magnify the quadrature's error more than this are solved again, carefully."""
_ROUGH_PIECES = 0.5
_TANGENT_STEP = 1e-6


class _Precision(NamedTuple):
    tolerance: float
    most_sensitivity: float
    """Past this, the error of the averages would show in a result."""
    difference: float | None
    """The step of a Jacobian by differences. None means the analytic Jacobian."""
    refinement: int = 2
    """How much finer the careful nodes are."""
    least_variance: float = 1e-26
    """What is added to the state's variances, as a share of the field's."""


_ANALYTIC = _Precision(3e-7, 1e9, difference=None, refinement=3, least_variance=0)
_KNOWN_BENDS = _Precision(1e-7, 1e9, difference=1e-5)
_TEMPERED = _Precision(1e-4, 1e6, difference=1e-4)
_TEMPERED_SLOPES = _TEMPERED._replace(difference=None)
_UNKNOWN_BENDS = _Precision(1e-5, 1e4, difference=1e-3)
_MONTE_CARLO = _Precision(2e-3, 300, difference=1e-2)


class System:
    """With `hard`, the loss is a constraint, so that λ changes nothing."""

    def __init__(self, channel: Channel, student: Student, *, hard: bool = False) -> None:
        scenario = channel.scenario
        has_offset = scenario.offset_gain > 0 and not scenario.symmetric
        self._channel = channel
        self._student = student
        self._unknowns = Unknowns(
            student.levels.unit, scenario.field_variance, channel.tied, has_offset
        )
        self._starts = Starts(scenario, student.levels, hard)
        self._precision = _precision_for(channel, student)

    def solve(self, n: Floats, lam: Floats) -> tuple[State, Hats]:
        """At every (n, lam) from a cold start. NaN where it did not converge."""
        points = Points(np.arange(len(n)), n, lam, lam)
        tolerance = self._precision.tolerance

        def rough(unknowns: Floats, rows: Indices) -> tuple[Floats, Floats]:
            return self._by_slopes(unknowns, points.at(rows), _ROUGH_PIECES)

        def quick(unknowns: Floats, rows: Indices) -> tuple[Floats, Floats]:
            return self.linearised(unknowns, points.at(rows), careful=False)

        def careful(unknowns: Floats, rows: Indices) -> tuple[Floats, Floats]:
            return self.linearised(unknowns, points.at(rows), careful=True)

        def eased(unknowns: Floats, rows: Indices, distance: Floats) -> tuple[Floats, Floats]:
            easier = self._starts.eased(points.at(rows), distance)
            return self.linearised(unknowns, easier, careful=True)

        start = self.start(points)
        if self._precision.difference is None:  # Only the last step needs all the nodes.
            start, _ = newton(rough, start, points.number, tolerance=np.sqrt(tolerance))
        roots, sensitivity = newton(quick, start, points.number, tolerance=tolerance)
        if len(rows := np.flatnonzero(sensitivity > _SENSITIVE)):
            roots[rows], sensitivity[rows] = newton(careful, roots[rows], rows, tolerance=tolerance)
        if len(rows := np.flatnonzero(np.isnan(sensitivity))):
            distance = self._starts.easy_distance(points.at(rows))
            start = self.start(self._starts.eased(points.at(rows), distance))
            roots[rows], sensitivity[rows] = continuation(
                eased, start, rows, distance, tolerance=tolerance
            )
        roots[sensitivity > self._precision.most_sensitivity] = np.nan
        state, hats, _ = self._state(roots, points)
        return state, hats

    def start(self, points: Points) -> Floats:
        on_corner = self._unknowns.has_offset and self._channel.at_corner
        return self._unknowns.of(self._starts.guess(points, on_corner=on_corner), points)

    def residual(self, unknowns: Floats, points: Points, pieces: int) -> Floats:
        """How far a pass through the student and the channel moves the unknowns."""
        state, _, restraint = self._state(unknowns, points)
        batches = [
            self._channel.averages_at(state.at(at), points.n[at], points.number[at], pieces)
            for at in slices(len(unknowns), self._channel.batch)
        ]
        return self._mismatch(Averages(*np.hstack(batches)), restraint, unknowns, points)

    def _mismatch(
        self, averages: Averages, restraint: Floats | float, unknowns: Floats, points: Points
    ) -> Floats:
        residual = self._unknowns.of(averages.hats(points.n), points) - unknowns
        if self._unknowns.has_offset:
            # The mean force over its deviation, which keeps growing as the offset strays.
            _, squared_force, _, force = averages
            deviation = np.sqrt(np.maximum(squared_force - force**2, 1e-12 * squared_force))
            residual[:, -1] = np.arcsinh((force - restraint / points.n) / deviation)
        return residual

    def linearised(
        self, unknowns: Floats, points: Points, *, careful: bool
    ) -> tuple[Floats, Floats]:
        """The residual, (points, unknowns), and its Jacobian, (points, unknowns, unknowns).

        `careful` takes finer nodes, and central differences, for a Jacobian near singular.
        """
        pieces = self._channel.solving_pieces * (self._precision.refinement if careful else 1)
        if self._precision.difference is None:
            return self._by_slopes(unknowns, points, pieces)
        step = self._precision.difference / (1 if careful else 10)

        def residual(moved: Floats, rows: Indices) -> Floats:
            return self.residual(moved, points.at(rows), pieces)

        return by_differences(residual, unknowns, step, central=careful)

    def _by_slopes(self, unknowns: Floats, points: Points, pieces: float) -> tuple[Floats, Floats]:
        def along_tangent(moved: Floats, rows: Indices) -> Floats:
            return self._tangent_residual(moved, points.at(rows), pieces)

        if self._unknowns.has_offset:
            return by_differences(along_tangent, unknowns, _TANGENT_STEP, central=False)
        size = unknowns.shape[1]
        state, hats, _ = self._state(unknowns, points)
        averages, channel_slopes = self._channel.averages_with_slopes(state, pieces)
        student_slopes = self._student.slopes(hats, points.lam, tied=self._channel.tied)
        V_hat, q_hat, *free = points.n * averages.T
        new_hats = Hats(V_hat, q_hat, free[0] if free else V_hat)
        slopes = points.n[:, None, None] * channel_slopes[:, :size, :size] @ student_slopes
        jacobian = self._unknowns.jacobian(slopes, hats, new_hats, points)
        return self._unknowns.of(new_hats, points) - unknowns, jacobian - np.eye(size)

    def _tangent_residual(self, unknowns: Floats, points: Points, pieces: float) -> Floats:
        """`residual` for runs of a point and its small moves. It integrates once for each run."""
        run = 1 + unknowns.shape[1]
        state, _, restraint = self._state(unknowns, points)
        unmoved = state.at(slice(None, None, run))
        averages, slopes = self._channel.averages_with_slopes(unmoved, pieces)
        overlaps = np.column_stack([state.V, state.q, state.m, state.offset]).reshape(-1, run, 4)
        moved = averages[:, None] + (overlaps - overlaps[:, :1]) @ slopes.mT
        return self._mismatch(Averages(*moved.reshape(-1, 4).T), restraint, unknowns, points)

    def _state(self, unknowns: Floats, points: Points) -> tuple[State, Hats, Floats | float]:
        """With the summed force that it takes to hold the offset."""
        hats = self._unknowns.hats(unknowns, points)
        least = self._precision.least_variance * self._channel.scenario.field_variance
        state = self._student.state(hats, points.lam, points.number).floored(least + LEAST_VARIANCE)
        if not self._unknowns.has_offset:
            return state, hats, 0.0
        state = state._replace(offset=self._channel.offset(state, np.sinh(unknowns[:, -1])))
        state, restraint = self._student.with_offset(state, hats, points.lam)
        return state, hats, restraint


def _precision_for(channel: Channel, student: Student) -> _Precision:
    if student.is_sampled or not channel.loss.separable:
        return _MONTE_CARLO
    tempered = channel.scenario.beta < np.inf
    if channel.knows_slopes and student.knows_slopes:
        return _TEMPERED_SLOPES if tempered else _ANALYTIC
    if not channel.knows_bends:
        return _UNKNOWN_BENDS
    return _TEMPERED if tempered else _KNOWN_BENDS
