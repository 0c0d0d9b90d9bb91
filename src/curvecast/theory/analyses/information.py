"""What a label tells of a field that is N(h, V), on average over h ~ N(0, q).

Each function or class here maps (q, V) to a label's Fisher information on h, and to the test error
of the best prediction. All arrays are (points,).
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.special import ndtr

from curvecast.arrays import TINY, Floats, Indices
from curvecast.gaussian.scenario import Scenario
from curvecast.gaussian.teachers import BinaryTeacher
from curvecast.numerics.quadrature import normal_density, panels, staggered
from curvecast.theory.channels.classes import class_cuts

Information: TypeAlias = Callable[[Floats, Floats], tuple[Floats, Floats]]

_REACH = 6.5
_STEPS_A_DEVIATION = 2.5


def of_exact_field(q: Floats, V: Floats) -> tuple[Floats, Floats]:
    return 1 / V, V


def of_classes(
    teacher: BinaryTeacher, threshold: float, q: Floats, V: Floats
) -> tuple[Floats, Floats]:
    spread = np.sqrt(q)[:, None]
    cuts = class_cuts(teacher, threshold, spread, V[:, None])
    # The error bends where the classes are equally likely. For a symmetric teacher that is a cut.
    x, weight = panels(cuts, 2 if teacher.symmetric else 3)
    weight = weight * normal_density(x)
    positive, slope = teacher.chance(1.0, spread * x - threshold, V[:, None])
    negative = np.maximum(1 - positive, 0)
    if teacher.symmetric:  # This keeps the digits of a tiny chance.
        negative, _ = teacher.chance(-1.0, spread * x - threshold, V[:, None])
    uncertain = np.minimum(positive, negative) > (0 if teacher.symmetric else 1e-12)
    information = np.where(uncertain, slope / positive * slope / negative, 0)
    return np.vecdot(weight, information), np.vecdot(weight, np.minimum(positive, negative))


class OfBinnedLabels:
    """A user's real labels have no known density, so they are binned on a grid of fields."""

    def __init__(self, scenario: Scenario, size: int) -> None:
        """`size` is the number of fields. Noises and bins are in proportion."""
        x, step = np.linspace(-_REACH, _REACH, size, retstep=True)
        spread = np.sqrt(scenario.field_variance)
        self._fields = spread * x
        self._least_V = (_STEPS_A_DEVIATION * step * spread) ** 2
        # The samples are staggered, within each field's cell too. A lattice would line up with the
        # bins, and its pattern would pass for information.
        stagger = staggered(size)
        noise = x[::2] + 2 * step * stagger[:, None]
        within_cell = (stagger[: noise.shape[1]] + stagger[:, None]) % 1 - 0.5
        fields = self._fields[:, None] + spread * step * within_cell - scenario.threshold
        share = normal_density(noise) if scenario.teacher.random else np.ones(noise.shape)
        share /= share.sum(axis=1, keepdims=True)
        labels = scenario.teacher.label(fields.ravel(), noise.ravel()).reshape(noise.shape)
        mean = np.vecdot(share, labels)
        self._moments = np.column_stack([mean, np.vecdot(share, (labels - mean[:, None]) ** 2)])
        bins = _bins(labels.ravel(), (normal_density(x)[:, None] * share).ravel(), size // 2)
        count = bins.max() + 1
        cell = np.repeat(np.arange(size), noise.shape[1]) * count + bins
        self._chances = np.bincount(cell, share.ravel(), size * count).reshape(size, count)
        nearest = self._least_V, 2 * self._least_V
        self._at_least_V = [self._resolved(spread**2 - V, V) for V in nearest]

    def __call__(self, q: Floats, V: Floats) -> tuple[Floats, Floats]:
        inverse, error = np.transpose([self._at(*point) for point in zip(q, V, strict=True)])
        return 1 / inverse, error

    def _at(self, q: float, V: float) -> Floats:
        """1/information and the error. Below the grid's reach, both are taken as linear in V."""
        if not np.isfinite(q + V):
            return np.full(2, np.nan)
        least = self._least_V
        if least <= V:
            return self._resolved(q, V)
        near, far = self._at_least_V
        return np.maximum(near - (far - near) * (1 - V / least), near * V / least)

    def _resolved(self, q: float, V: float) -> Floats:
        x = np.linspace(1 - _REACH, _REACH - 1, 41 + int(14 * np.sqrt(q / V)))
        weight = normal_density(x) / normal_density(x).sum()
        distance = self._fields - np.sqrt(q) * x[:, None]
        kernel = np.exp(-np.minimum(distance**2 / (2 * V), 100))  # Denormal numbers are slow.
        kernel /= kernel.sum(axis=1, keepdims=True)
        distance -= np.vecdot(kernel, distance)[:, None]
        slopes = (kernel * distance / V) @ self._chances
        information = weight @ np.sum(slopes**2 / (kernel @ self._chances + TINY), axis=1)
        mean, variance = self._moments.T
        error = weight @ np.vecdot(kernel, variance + (mean - (kernel @ mean)[:, None]) ** 2)
        return np.array([1 / (information + TINY), error])


def _bins(labels: Floats, weight: Floats, count: int) -> Indices:
    """Each label's. They would be of equal width for a normal label, and never split a value."""
    order = np.argsort(labels)
    below = np.cumsum(weight[order]) / weight.sum()
    edges = labels[order][np.searchsorted(below, ndtr(np.linspace(-4, 4, count)))]
    return np.searchsorted(np.unique(edges), labels)
