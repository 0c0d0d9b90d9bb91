"""A row's force, averaged over a normal score.

Each function takes an entry for each row, as arrays or as tensors on any device. It returns the
mean force, the mean squared force and the mean stiffness.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from scipy.special import ndtr

from curvecast.arrays import Floats
from curvecast.numerics.device import beside, is_tensor, namespace, to_numpy

Averages: TypeAlias = tuple[Any, Any, Any]

_NARROW_SPREAD = 0.4
"""Three nodes average the logistic force over such a deviation to a part in a thousand."""


def of_any(force_at: Callable[[Floats, Floats, Floats], Floats], *rows: Any) -> Averages:
    """`rows` are the label, mean, variance and V. `force_at` takes NumPy's (label, score, V)."""
    label, mean, variance, V = (to_numpy(each).astype(float) for each in rows)
    spread = np.sqrt(variance)
    nodes, weights = _hermite_rule(7)
    force = force_at(label, mean + np.outer(nodes, spread), V)
    first, second, stiffness = _by_stein(force, nodes, weights, spread)
    return beside(rows[1], first), beside(rows[1], second), beside(rows[1], stiffness)


def of_clipped(residual: Any, variance: Any, compliance: Any, bounds: tuple[Any, Any]) -> Averages:
    """For the force residual/compliance, kept between the bounds."""
    xp = namespace(residual)
    cdf = xp.special.ndtr if is_tensor(residual) else ndtr
    centre = residual / compliance
    spread = variance**0.5 / compliance
    typical = centre.clip(*bounds)
    # A bound that is out of reach, or infinite, is as good as one 6 deviations away.
    least = (typical - 6 * spread).clip(min=bounds[0])
    most = (typical + 6 * spread).clip(max=bounds[1])
    low = ((least - centre) / spread).clip(-9, 9)
    high = ((most - centre) / spread).clip(-9, 9)
    below = cdf(low)
    above = cdf(-high)
    free = xp.where(low > 0, cdf(-low) - above, cdf(high) - below)
    at_low = spread * xp.exp(-0.5 * low**2) * (2 * np.pi) ** -0.5
    at_high = spread * xp.exp(-0.5 * high**2) * (2 * np.pi) ** -0.5
    first = least * below + most * above + centre * free + at_low - at_high
    inner = (centre**2 + spread**2) * free + (centre + least) * at_low - (centre + most) * at_high
    return first, least**2 * below + most**2 * above + inner, free / compliance


def of_logistic(margin: Any, variance: Any, V: Any) -> Averages:
    """For the label +1."""
    spread = variance**0.5
    is_narrow = spread.mean() < _NARROW_SPREAD
    nodes, weights = (beside(margin, each) for each in _hermite_rule(3 if is_narrow else 7))
    force, stiffness = _logistic_response(margin + nodes[:, None] * spread, V)
    if is_narrow:
        return _mean(weights, force), _mean(weights, force**2), _mean(weights, stiffness)
    return _by_stein(force, nodes, weights, spread)


def _logistic_response(margin: Any, V: Any) -> tuple[Any, Any]:
    """The force and the stiffness, to four digits. `LogisticLoss.respond` explains the start."""
    xp = namespace(margin)
    mirrored = margin < -V / 2
    u = abs(margin + V / 2) - V / 2
    log_V = xp.log(V + 1e-30)
    excess = log_V - u
    soft = xp.log(1 + xp.exp(excess.clip(-30, 30))) + (excess - 30).clip(min=0)
    omega = soft * (1 - xp.log(1 + soft) / (2 + soft))
    z = xp.where(omega > 1, log_V - xp.log(omega.clip(min=1)), u + omega)
    for _ in range(2):
        miss = 1 / (1 + xp.exp(z.clip(max=40)))
        curvature = miss * (1 - miss)
        stretch = 1 + V * curvature
        step = (u + V * miss - z) / stretch
        z = z + step
    miss = miss - curvature * step
    return xp.where(mirrored, 1 - miss, miss), curvature / stretch


def _by_stein(force: Any, nodes: Any, weights: Any, spread: Any) -> Averages:
    """Stein's lemma gives the mean stiffness, which itself is not smooth between few nodes."""
    slope = _mean(-weights * nodes, force) / spread
    return _mean(weights, force), _mean(weights, force**2), slope.clip(min=0)


def _mean(weights: Any, values: Any) -> Any:
    return namespace(values).einsum("k,ki->i", weights, values)


@cache
def _hermite_rule(count: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()
