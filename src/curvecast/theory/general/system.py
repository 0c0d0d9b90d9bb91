"""Newton's method on a channel and a student together, with a Jacobian by differences."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.numerics.newton import continuation, newton
from curvecast.theory.general.channels import Channel, RealLabels
from curvecast.theory.general.students import Student
from curvecast.theory.ridge import ridge_state
from curvecast.theory.state import Hats, State

_SENSITIVE = 50.0
_RIGID = 1e9
"""The stiffness that stands for a hard constraint's, in a first guess."""


class _Precision(NamedTuple):
    tolerance: float
    difference: float
    pieces: int
    hopeless: float
    """The sensitivity at which the quadrature's own error would show."""


_EXACT = _Precision(1e-7, 1e-5, 1, 1e9)
_UNKNOWN_BENDS = _Precision(1e-5, 1e-3, 6, 1e4)
_SAMPLED = _Precision(2e-3, 1e-2, 1, 300)


@dataclass(frozen=True)
class System:
    """The unknowns are log(V̂ + λ/ω_max), log q̂, and, where they are free, m̂ and the intercept."""

    channel: Channel
    student: Student
    hard: bool = False
    """Whether the loss is a constraint, so that λ changes nothing."""

    def solve(self, n: Floats, lam: Floats) -> tuple[State, Hats]:
        """NaN where it did not converge."""
        points, tolerance = np.arange(len(n)), self._precision.tolerance
        extra, distance = self._detour(n, lam)

        def eased(which: Indices, by: Floats | float) -> tuple[Floats, Floats]:
            fewer = n[which] * np.exp(-by) if self.hard else n[which]
            return fewer, lam[which] + extra[which] * np.expm1(by)

        def family(
            unknowns: Floats, which: Indices, by: Floats | float = 0.0, *, careful: bool = True
        ) -> tuple[Floats, Floats]:
            return self._linearised(unknowns, *eased(which, by), which, careful)

        quick = partial(family, careful=False)
        unknowns, sensitivity = newton(quick, self._start(n, lam), points, tolerance=tolerance)
        if len(delicate := np.flatnonzero(sensitivity > _SENSITIVE)):
            found = newton(family, unknowns[delicate], delicate, tolerance=tolerance)
            unknowns[delicate], sensitivity[delicate] = found
        if len(lost := np.flatnonzero(np.isnan(sensitivity))):
            start = self._start(*eased(lost, distance[lost]))
            found = continuation(family, start, lost, distance[lost], tolerance=tolerance)
            unknowns[lost], sensitivity[lost] = found
        unknowns[sensitivity > self._precision.hopeless] = np.nan
        return self._state(unknowns, n, lam, points)

    def _detour(self, n: Floats, lam: Floats) -> tuple[Floats, Floats]:
        """The way in from an easy problem: its step in λ, and its length in logarithms."""
        levels = self.student.levels
        if self.hard:  # With few samples, all of them lie on the margin.
            return 0 * lam, 3 + np.log1p(n / levels.rank)
        strong = 10 * (n * levels.unit + self._trace) * self._stiffness
        present = lam + self._ridge_equivalent
        extra = np.where(present > 0, np.minimum(1e-2 * present, strong), 1e-9 * strong)
        return extra, np.log1p(np.maximum(strong, 10 * present) / extra)

    def _state(
        self, unknowns: Floats, n: Floats, lam: Floats, points: Indices
    ) -> tuple[State, Hats]:
        V_hat = np.exp(unknowns[:, 0]) - lam / self.student.levels.unit
        q_hat = np.exp(unknowns[:, 1])
        m_hat = V_hat if self.channel.tied else np.sinh(unknowns[:, 2]) * self._m_unit(n, q_hat)
        hats = Hats(V_hat, q_hat, m_hat)
        state = self.student.state(hats, lam, points)
        floor = 1e-26 * self.channel.scenario.field_variance + 1e-280
        state = state._replace(doubt=state.doubt + floor, distance=state.distance + floor)
        if self._free_offset:
            state = state._replace(offset=self.channel.offset(state, np.sinh(unknowns[:, -1])))
        return state, hats

    def _residual(
        self, unknowns: Floats, n: Floats, lam: Floats, points: Indices, pieces: int
    ) -> Floats:
        state, step = self._state(unknowns, n, lam, points)[0], self.channel.batch
        parts = (state.at(slice(k, k + step)) for k in range(0, len(n), step))
        *means, force = np.hstack([self.channel.averages(part, pieces) for part in parts])
        residual = self._unknowns(Hats(*(n * np.array(means))), n, lam) - unknowns
        if self._free_offset:
            # The mean force over its deviation, which keeps growing as the intercept strays.
            deviation = np.sqrt(np.maximum(means[1] - force**2, 1e-12 * means[1]))
            restraint = lam * state.offset / (n * self.channel.scenario.offset_gain)
            residual[:, -1] = np.arcsinh((force - restraint) / deviation)
        return residual

    def _linearised(
        self, unknowns: Floats, n: Floats, lam: Floats, points: Indices, careful: bool
    ) -> tuple[Floats, Floats]:
        """`careful` takes central differences and finer nodes, for a Jacobian near singular."""
        size, precision, axes = unknowns.shape[1], self._precision, np.eye(unknowns.shape[1])
        if careful:
            step, pieces, sides = precision.difference, 2 * precision.pieces, [axes, -axes]
        else:
            step, pieces, sides = precision.difference / 10, precision.pieces, [axes]
        moves = np.vstack([np.zeros(size), *sides])
        shifted = unknowns[:, None] + step * moves
        values = self._residual(
            shifted.reshape(-1, size),
            np.repeat(n, len(moves)),
            np.repeat(lam, len(moves)),
            np.repeat(points, len(moves)),
            pieces,
        ).reshape(shifted.shape)
        change = values[:, 1 : size + 1] - (values[:, size + 1 :] if careful else values[:, :1])
        return values[:, 0], change.swapaxes(1, 2) / (step * len(sides))

    def _unknowns(self, hats: Hats, n: Floats, lam: Floats) -> Floats:
        columns = [np.log(hats.V + lam / self.student.levels.unit), np.log(hats.q)]
        if not self.channel.tied:
            columns.append(np.arcsinh(hats.m / self._m_unit(n, hats.q)))
        if self._free_offset:
            columns.append(0 * n)
        return np.column_stack(columns)

    def _m_unit(self, n: Floats, q_hat: Floats) -> Floats:
        return np.sqrt(n * q_hat / (self.channel.scenario.field_variance or 1))

    def _start(self, n: Floats, lam: Floats) -> Floats:
        """From the ridge fit that is about as stiff."""
        levels, (slope, leftover, _) = self.student.levels, self.channel.scenario.linear_part
        active = n / (1 + n / levels.rank) if self.hard else n
        penalty = (lam + self._ridge_equivalent) / (self._stiffness * levels.unit)
        ridge = ridge_state(levels, slope, leftover, active, penalty)
        error = (
            leftover + slope**2 * ridge.doubt + (slope * ridge.alignment - np.sqrt(ridge.q)) ** 2
        )
        each = self._stiffness / (1 + ridge.V)
        hats = Hats(active * each, active * each**2 * error, active * each * slope)
        if self._free_offset and self.channel.at_corner and not self.hard:
            # The majority sits on the corner, where a few of its samples resist any move.
            hats = hats._replace(V=hats.V / np.minimum(ridge.V + np.sqrt(ridge.q), 1))
        return self._unknowns(hats, n, lam)

    @property
    def _free_offset(self) -> bool:
        return self.channel.scenario.offset_gain > 0 and not self.channel.scenario.symmetric

    @property
    def _precision(self) -> _Precision:
        precision = _EXACT if self.channel.loss.knows_stiffness else _UNKNOWN_BENDS
        if isinstance(self.channel, RealLabels):
            precision = _UNKNOWN_BENDS._replace(pieces=1)
        return (
            _SAMPLED._replace(pieces=precision.pieces) if self.student.replicas > 1 else precision
        )

    @property
    def _stiffness(self) -> float:
        return _RIGID if self.hard else self.channel.scenario.stiffness

    @property
    def _trace(self) -> float:
        levels = self.student.levels
        return float(levels.unit * (levels.variances @ levels.counts))

    @cached_property
    def _ridge_equivalent(self) -> float:
        """The λ that pulls on weights of a typical size as hard as the other penalty does."""
        scenario = self.channel.scenario
        if scenario.penalty is None:
            return 0.0
        features = min(scenario.coordinates.features, 10**6)
        size = np.sqrt(scenario.labels.variance / self._trace) * (-1.0) ** np.arange(features)
        step = 1e-3 * features / (self._trace * scenario.stiffness)
        pull = (size - scenario.penalty.shrink(size[None], step)[0]) / step
        return float(np.linalg.norm(pull) / np.linalg.norm(size))
