"""A loss that the user defines."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from curvecast.arrays import TINY, Floats, Mask
from curvecast.checks import as_choice, as_flag
from curvecast.errors import InputError
from curvecast.learners.coupled import Coupling
from curvecast.learners.losses import Label, Loss, Response, with_knots

_Pointwise: TypeAlias = Callable[[Floats, Floats], Any]
_SIZES = np.geomspace(1e-3, 1e6, 28)
_PROBED_SAMPLES = 120
_BISECTIONS = 44
_FIRST_BISECTIONS = 7
_SECANTS = 4
_FORCE_TOLERANCE = 1e-11


class CustomLoss(Loss):
    """Your own loss, convex in the score. The functions take arrays, and work on each entry.

    Args:
        value: (label, score) -> the loss.
        derivative: (label, score) -> its slope in the score; at a corner, any slope there.
        prox: (label, score, step) -> the z that minimises step·loss(label, z) + (z − score)²/2.
            Give this or `derivative`. It is the faster of the two.
        task: "regression", or "classification" for a loss that needs labels ±1.
        name: What results call it.
        separable: False for a loss that couples samples. Then `value` takes the vectors of all
            labels and scores, and gives one number. `prox` takes those and one step.
    """

    knows_stiffness = False
    coupling: Coupling | None = None

    def __init__(
        self,
        value: _Pointwise,
        *,
        derivative: _Pointwise | None = None,
        prox: Callable[[Floats, Floats, Floats], Any] | None = None,
        task: str = "regression",
        name: str = "custom",
        separable: bool = True,
    ) -> None:
        self.separable = as_flag("separable", separable)
        for role, function in (("value", value), ("derivative", derivative), ("prox", prox)):
            if not callable(function) and (function is not None or role == "value"):
                raise InputError(f"A loss's {role} must be a function, but it is {function!r}.")
        if derivative is None and prox is None:
            raise InputError("A CustomLoss needs its derivative or its prox, beside its value.")
        self._value = value
        self._derivative = derivative
        self._prox = prox
        self.name = name
        task = as_choice("task", task, ["regression", "classification"])
        self.takes_real_labels = task == "regression"
        if not self.separable:
            if prox is None:
                raise InputError("A loss with separable=False needs its prox, not its derivative.")
            self.coupling = Coupling(name, value, prox)
            self._check_coupling(self.coupling)
            return
        # Labels in (0, 1) are valid for nearly every loss on real numbers.
        label = np.array([[0.3], [0.8]] if self.takes_real_labels else [[-1.0], [1.0]])
        score = np.linspace(-4, 4, 81)
        with np.errstate(all="ignore"):
            self._check(label, score)
            # The solver may then take every label as zero, so try labels of every sign and size.
            far = np.r_[-_SIZES, _SIZES]
            at_zero = self.value(0.0, far)
            moved = self.value(far[:, None], far[:, None] + far)
            self.on_residuals = bool(np.allclose(moved, at_zero, rtol=1e-5, atol=1e-8))

    def __repr__(self) -> str:
        return f"CustomLoss({self.name!r})"

    def value(self, label: Label, score: Floats) -> Floats:
        if self.coupling:  # Each sample bears an equal share.
            return np.full(len(score), self.coupling.total(*self._whole(label, score)) / len(score))
        return np.asarray(self._value(*np.broadcast_arrays(label, score)), dtype=float)

    def respond(self, label: Label, score: Floats, V: Floats) -> Response:
        if self.coupling:
            fitted = self.coupling.fitted(*self._whole(label, score, V), V.item())
            return Response(score, fitted, (fitted - score) / V, np.full(len(score), np.nan))
        # With only the prox, a shorter move would be lost in the score's rounding.
        least_V = 1e-7 * np.abs(score) if self._derivative is None else 0.0
        V = np.maximum(V, least_V + TINY)
        label, score, V = np.broadcast_arrays(label, score, V)
        if self._derivative is not None and self._prox is None:
            force = _balance(self._derivative, label, score, V)
        else:
            assert self._prox
            force = (self._prox(label, score, V) - score) / V
        return Response(score, score + V * force, force, np.full(score.shape, np.nan))

    def knots(self, label: Label, scores: Floats, V: Floats) -> Floats:
        """A corner, if there is one, is most likely where the score meets the label."""
        step = 1e-8 * (np.abs(label) + np.ptp(scores, axis=1, keepdims=True))

        def held_out(fitted: Label, step: Floats) -> Floats:
            """The score that training moves to `fitted`, by the loss's slope on that side."""
            rise = self.value(label, fitted + step) - self.value(label, fitted + 0 * step)
            return fitted + V * rise / step

        bends = [held_out(label, -step), held_out(label, step), held_out(0.0, step)]
        # A loss such as Poisson's overflows at a score as large as its label.
        return with_knots(scores, [np.nan_to_num(bend) for bend in bends])

    def along(self, label: Label, position: Floats, V: Floats) -> tuple[Response, float]:
        return self.respond(label, position, V), 1.0

    def _whole(self, label: Label, score: Floats, V: Label = 1.0) -> tuple[Floats, Floats]:
        """The labels and scores of one training set. Anything else asks about single samples."""
        if score.ndim != 1 or np.shape(label) != score.shape or np.size(V) != 1:
            raise InputError(
                f"The {self.name} loss couples samples (separable=False), which only solve, "
                "simulate, distributions and measure cover."
            )
        return np.asarray(label), score

    def _check_coupling(self, coupling: Coupling) -> None:
        ends = [0.3, 0.8] if self.takes_real_labels else [-1.0, 1.0]
        try:
            coupling.check(np.resize(ends, _PROBED_SAMPLES))
        except InputError:
            raise
        except (ValueError, IndexError):
            pass  # It may be written for one size, at which it is checked when it is used.

    def _check(self, label: Floats, score: Floats) -> None:
        values = self.value(label, score)
        if values.shape != (2, len(score)) or not np.isfinite(values).all():
            raise InputError(
                "A loss must return a finite number for each (label, score). For one that couples "
                "samples, give its prox and separable=False."
            )
        slack = 1e-7 * np.abs(values).max()
        if np.diff(values, 2).min() < -slack:
            raise InputError(f"The {self.name} loss is not convex in the score.")
        V = np.full(1, 0.7)
        fitted = self.respond(label, score, V).fitted
        below, at, above = (
            self.value(label, z) + (z - score) ** 2 / (2 * V)
            for z in (fitted - 0.01, fitted, fitted + 0.01)
        )
        if not (at <= np.minimum(below, above) + slack).all():
            raise InputError(
                f"The {'prox' if self._prox else 'derivative'} of the {self.name} loss does not "
                "match its value. Check its sign, and that it is taken in the score."
            )


def _balance(derivative: _Pointwise, label: Floats, score: Floats, V: Floats) -> Floats:
    """The f with f = −derivative(score + V·f). The arrays have one shape."""
    start = -np.asarray(derivative(label, score), dtype=float)
    # On this scale the bisection is as precise for a tiny share of the first force as for most.
    high = np.arcsinh(np.abs(np.nan_to_num(start)) * (1 + V))
    equation = _Balance(derivative, label, score, V, unit=np.sign(start) / (1 + V))
    low, high = equation.bisected(np.zeros(score.shape), high, _FIRST_BISECTIONS)
    force, settled = equation.by_secants(low, high)
    if not settled.all():  # As at a corner, which does not upset bisection.
        rest = equation.at(~settled)
        low, high = rest.bisected(low[~settled], high[~settled], _BISECTIONS - _FIRST_BISECTIONS)
        force[~settled] = rest.force((low + high) / 2)
    return force


class _Balance(NamedTuple):
    """That equation, for the force unit·sinh(position)."""

    derivative: _Pointwise
    label: Floats
    score: Floats
    V: Floats
    unit: Floats

    def at(self, kept: Mask) -> "_Balance":
        arrays = (self.label, self.score, self.V, self.unit)
        return _Balance(self.derivative, *(array[kept] for array in arrays))

    def force(self, position: Floats) -> Floats:
        return self.unit * np.sinh(position)

    def excess(self, force: Floats) -> Floats:
        """It rises at least as fast as the force, so it bounds the force's error."""
        return force + self.derivative(self.label, self.score + self.V * force)

    def bisected(self, low: Floats, high: Floats, steps: int) -> tuple[Floats, Floats]:
        for _ in range(steps):
            middle = (low + high) / 2
            short = self.unit * self.excess(self.force(middle)) < 0
            low = np.where(short, middle, low)
            high = np.where(short, high, middle)
        return low, high

    def by_secants(self, low: Floats, high: Floats) -> tuple[Floats, Mask]:
        """The force, and where it has settled."""
        previous = self.force(low)
        force = self.force(high)
        least = np.minimum(previous, force)
        most = np.maximum(previous, force)
        previous_excess = self.excess(previous)
        excess = self.excess(force)
        for _ in range(_SECANTS):
            rise = excess - previous_excess
            step = excess * (force - previous) / np.where(rise == 0, np.inf, rise)
            previous = force
            previous_excess = excess
            force = np.clip(force - step, least, most)
            excess = self.excess(force)
        return np.asarray(force), np.abs(excess) <= _FORCE_TOLERANCE * np.abs(force)
