"""Gradient flow on the square loss, as the inverse Laplace transform of ridge's errors.

Ridge's root κ(z) = z + (κ/n)·Σ ω/(ω + κ) is continued to the complex z of Talbot's contour.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curvecast.arrays import TINY, Floats, Indices, slices
from curvecast.checks import MAX_SIZES, as_number, as_numeric, as_sizes, require_each
from curvecast.errors import ConvergenceWarning, InputError, warn
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import LEAST_VARIANCE, BinaryTeacher, Teacher
from curvecast.learners.losses import Loss, as_loss
from curvecast.numerics.quadrature import GAUSSIAN_REACH, normal_density, panels
from curvecast.numerics.search import minimise_on_log_scale
from curvecast.results.flow import Flow
from curvecast.theory.channels.classes import class_cuts
from curvecast.theory.levels import Levels
from curvecast.theory.square_loss import effective_penalty, improved_penalty, square_loss_state

_Complexes: TypeAlias = NDArray[np.complex128]

# The upper half of the contour; the lower is its mirror. More nodes would lose digits to rounding.
_NODES = 24
_ANGLES = (np.arange(_NODES // 2) + 0.5) * 2 * np.pi / _NODES
_CONTOUR = _NODES * (-0.6122 + 0.5017 * _ANGLES / np.tan(0.6407 * _ANGLES) + 0.2645j * _ANGLES)
_TANGENT = 0.5017 * (
    1 / np.tan(0.6407 * _ANGLES) - 0.6407 * _ANGLES / np.sin(0.6407 * _ANGLES) ** 2
)
_WEIGHTS = np.exp(_CONTOUR) / _CONTOUR * (_TANGENT + 0.2645j) / 1j
_BOTH_HALVES = np.r_[_WEIGHTS, _WEIGHTS.conj()]
# Poles come nearer to the spectrum than on the real axis, so it is compressed less.
_PANEL = 0.5
_BATCH = 8
_FOREVER = 1e100


class _Ridge(NamedTuple):
    """At the complex penalties of each time's contour."""

    sides: tuple[_Complexes, _Complexes]
    """The weights that invert the transform, (times, nodes): for new samples, and for training."""
    learnt: _Complexes
    """ω/(ω + κ), (times, nodes, levels)."""
    squared_error: _Complexes
    """The mean product of two penalties' residuals, (times, nodes, nodes)."""


def gradient_flow(
    model: Spectrum | RandomFeatureModel,
    n: float,
    times: ArrayLike,
    *,
    lam: float = 0.0,
    noise: float = 0.0,
    loss: str | Loss = "square",
    teacher: str | Teacher = "linear",
) -> Flow:
    """The errors along dw/dt = −∇(Σ (y − w·v)²/2 + (lam/2)|w|²)/n, from w = 0.

    After k steps of gradient descent on that mean objective, the time is k × the step size.
    The errors are mean squares, or error rates if the `teacher` gives classes.
    """
    if not as_loss(loss).quadratic:
        raise InputError(
            f"The flow is known for the square loss only, under which it is linear, not for the "
            f"{as_loss(loss).name} loss. Use solve for where training ends."
        )
    scenario = as_scenario(model, noise=noise, teacher=teacher)
    if scenario.linear_part.mean**2 > 1e-12 * scenario.labels.variance:
        raise InputError(
            "The flow is not covered where both the labels and the features have a mean. Use a "
            "teacher whose labels are centred, or an odd activation."
        )
    size = as_sizes(n)
    lam = as_number("lam", lam)
    when = np.atleast_1d(as_numeric("times", times)).astype(float)
    if size.shape != (1,) or when.ndim != 1 or not 0 < len(when) <= MAX_SIZES:
        raise InputError(f"n must be one size, and times a list of 1 to {MAX_SIZES:,} numbers.")
    require_each("times", when, when >= 0, "zero or positive")
    if scenario.network:
        scenario.network.warn_past_equivalence(size[0])
    levels = _label_levels(scenario)

    def errors(when: Floats) -> Floats:
        point = levels, float(size[0]), lam / levels.unit, when * levels.unit
        if scenario.task.is_classification:
            return _error_rates(scenario, *point)
        return _squared_errors(*point)

    with np.errstate(all="ignore"):
        test, train = errors(when)
        search = _search_range(levels, size)
        stop = minimise_on_log_scale(lambda when, _: errors(when)[0], *search)[0]
        stops = np.array([np.inf, 0, stop])
        at_stops = errors(stops)[0]
    # A dip within the quadrature's own error is none.
    best = int(np.argmax(at_stops <= np.nanmin(at_stops) + 1e-10 * at_stops[1]))
    if np.isnan(test).any():
        warn(f"{np.isnan(test).sum()} times did not converge, and are NaN.", ConvergenceWarning)
    return Flow(
        n=float(size[0]),
        lam=lam,
        times=when,
        test_error=test,
        train_error=train,
        converged=~np.isnan(test),
        best_time=float(stops[best]),
        best_error=float(at_stops[best]),
        metric=scenario.metric.name,
    )


def _search_range(levels: Levels, n: Floats) -> tuple[Floats, Floats]:
    """A time before anything is learnt, and one after the slowest mode has settled."""
    slowest_rate = effective_penalty(levels, n, np.zeros(1))
    if n[0] >= levels.rank:
        slowest_rate = np.minimum(slowest_rate, levels.variances.min())
    early = 1e-6 * np.sqrt(np.minimum(n / levels.rank, 1))
    late = 1e4 / np.maximum(slowest_rate, 1e-12)
    return early / levels.unit, late / levels.unit


def _label_levels(scenario: Scenario) -> Levels:
    """With the label in the field's place. The square loss sees only its linear part."""
    levels = Levels.of(scenario.spectrum, scenario.noise, _PANEL)
    slope, leftover, _ = scenario.linear_part
    unseen = leftover + slope**2 * levels.unseen
    return replace(levels, powers=slope**2 * levels.powers, unseen=unseen)


def _squared_errors(levels: Levels, n: float, lam: float, times: Floats) -> Floats:
    """The test and the training errors, (2, times). Times and penalties are in the levels' unit."""
    found = np.full((2, len(times)), levels.unseen + levels.powers.sum())
    if (ended := times > _FOREVER).any():
        end = square_loss_state(levels, 1.0, 0.0, np.full(1, n), np.full(1, lam))
        error = end.residual_variance
        found[:, ended] = [error, np.nan_to_num(error / (1 + end.V) ** 2)]  # (2.10)
    for batch, ridge in _on_contours(levels, n, lam, times):
        for row, side in enumerate(ridge.sides):
            found[row, batch] = _twice_inverted(side, ridge.squared_error)
    return np.maximum(found, 0)


def _error_rates(scenario: Scenario, levels: Levels, n: float, lam: float, times: Floats) -> Floats:
    """The same for classes. A training sample's score is its label times `own`, plus a normal."""
    # Each is (test and training, times). `overlap` is the normal part's covariance with the label.
    own, variance, overlap = np.zeros((3, 2, len(times)))
    if (ended := times > _FOREVER).any():
        end = square_loss_state(levels, 1.0, 0.0, np.full(1, n), np.full(1, lam))
        kept = np.array([[1.0], 1 / (1 + end.V)])
        own[:, ended] = 1 - kept
        variance[:, ended] = np.minimum(end.q, 1 / TINY) * kept**2
        overlap[:, ended] = end.m * kept
    for batch, ridge in _on_contours(levels, n, lam, times):
        scatter = ridge.squared_error * ((ridge.learnt * levels.counts) @ ridge.learnt.mT) / n
        products = (ridge.learnt * levels.powers) @ ridge.learnt.mT + scatter
        for row, side in enumerate(ridge.sides):
            variance[row, batch] = _twice_inverted(side, products)
            overlap[row, batch] = np.sum(side * (ridge.learnt @ levels.powers), axis=1).real
        own[1, batch] = (ridge.learnt @ levels.counts @ _BOTH_HALVES).real / n
    parts = own.ravel(), variance.ravel(), overlap.ravel()
    return _wrong_signs(scenario, *parts).reshape(2, -1)


def _wrong_signs(scenario: Scenario, own: Floats, variance: Floats, overlap: Floats) -> Floats:
    teacher = scenario.teacher
    assert isinstance(teacher, BinaryTeacher)
    rho = scenario.field_variance
    spread = np.sqrt(np.maximum(variance, TINY))[:, None]
    alignment = overlap[:, None] / ((scenario.linear_part.slope or 1) * spread)
    unexplained = np.maximum(rho - alignment**2, 1e-30 * rho + LEAST_VARIANCE)
    edge = np.clip(own[:, None] / spread, -GAUSSIAN_REACH, GAUSSIAN_REACH)
    cuts = class_cuts(teacher, 0.0, alignment, unexplained)
    x, weight = panels(np.nan_to_num(np.hstack([cuts, edge, -edge])))
    wrong = sum(
        teacher.chance(label, alignment * x, unexplained)[0] * (label * x < -edge)
        for label in (1.0, -1.0)
    )
    return np.vecdot(weight * normal_density(x), wrong)


def _on_contours(
    levels: Levels, n: float, lam: float, times: Floats
) -> Iterator[tuple[Indices, _Ridge]]:
    """In batches of the times that are neither zero nor infinite."""
    moving = np.flatnonzero((times > 1 / _FOREVER) & (times <= _FOREVER))
    for batch in (moving[at] for at in slices(len(moving), _BATCH)):
        z = _CONTOUR / times[batch, None] + lam / n
        kappa = _continued_root(levels, n, z)
        z = np.hstack([z, z.conj()])
        kappa = np.hstack([kappa, kappa.conj()])
        inverse = 1 / (levels.variances + kappa[:, :, None])
        shrunk = kappa[:, :, None] * inverse
        learnt = inverse * levels.variances
        bias = (shrunk * levels.powers) @ shrunk.mT
        # 1 − Σ ω²/((ω + κ)(ω + κ′))/n, in a form that keeps its digits at the peak.
        stability = (z / kappa)[:, :, None] + (learnt * levels.counts) @ shrunk.mT / n
        sides = _BOTH_HALVES + 0 * z, _BOTH_HALVES * z / kappa
        yield batch, _Ridge(sides, learnt, (levels.unseen + bias) / stability)


def _twice_inverted(side: _Complexes, products: _Complexes) -> Floats:
    return np.einsum("ti,tij,tj->t", side, products, side).real


def _continued_root(levels: Levels, n: float, z: _Complexes) -> Any:
    """The steps of `effective_penalty` follow κ round an arc from the real axis, or give NaN."""
    radius = np.abs(z)
    kappa = effective_penalty(levels, np.full(z.size, n), n * radius.ravel()).reshape(z.shape) + 0j
    for turn in np.r_[np.sqrt(np.linspace(0, 1, 9)[1:]).repeat(2), np.ones(20)]:
        lam = n * radius * np.exp(1j * turn * np.angle(z))
        last = kappa
        kappa = improved_penalty(levels, n, lam, kappa)
        settled = np.abs(kappa - last) < 1e-9 * np.abs(kappa)
        if turn == 1 and settled.all():
            break
    return np.where(settled & (kappa.imag >= 0), kappa, np.nan)
