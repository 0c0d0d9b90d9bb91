"""Learners with independent random features. Their scores share a part, of variance q₁.

With ρ₁ the variance of the field's linear part: q₁ = m²/ρ₁ + input_dim·(m/(ρ₁m̂))²·n·E[f·f′].
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import betainc, ndtr, owens_t

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.learner.losses import Loss
from curvecast.theory.general.channels import Channel, channel_for
from curvecast.theory.scores import Law
from curvecast.theory.state import State

_TOLERANCE, _BATCH = 1e-7, 4


def shared_variance(scenario: Scenario, loss: Loss, state: State, n: Floats) -> Floats:
    """q₁, or NaN where it did not converge."""
    assert scenario.network
    linear, ratio = scenario.network.linear_teacher[0], scenario.network.input_dim / n
    aligned = state.m**2 / linear
    if loss.quadratic:
        slope, leftover, offset = scenario.linear_part
        gain = ratio * aligned / (linear * slope**2)
        error = leftover + (offset - state.offset) ** 2 + slope**2 * scenario.field_variance
        found = (aligned + gain * (error - 2 * slope * state.m)) / (1 - gain)
        return np.clip(np.where(state.distance == 0, state.q, found), aligned, state.q)
    channel, found = channel_for(scenario, loss), np.empty(len(n))
    for start in range(0, len(n), _BATCH):
        at = slice(start, start + _BATCH)
        found[at] = _iterated(channel, state.at(at), aligned[at], ratio[at] * aligned[at] / linear)
    return found


def _iterated(channel: Channel, state: State, aligned: Floats, scale: Floats) -> Floats:
    """Secant steps from q₁ = q, where E[f·f′] is a single learner's. The map is nearly linear."""
    state = state._replace(doubt=state.doubt + 1e-280, distance=state.distance + 1e-280)
    _, power, pull, _ = channel.averages(state, 2)
    gain = scale / pull**2
    last, last_miss = state.q, aligned + gain * power - state.q
    found = np.clip(last + last_miss, aligned, state.q)
    settled = ~(state.q - aligned > 1e-12 * state.q)
    for _ in range(30):
        if (settled := settled | ~(np.abs(found - last) > 1e-12 * state.q)).all():
            break
        agreement = channel.agreement(
            with_variance(channel.scenario, state, found), state.q - found
        )
        miss = aligned + gain * agreement - found
        step = np.where(settled, 0, miss * (found - last) / (last_miss - miss))
        last, last_miss, found = found, miss, np.clip(found + step, aligned, state.q)
        # The steps shrink faster than linearly, so the next would be below the tolerance.
        settled |= np.abs(step) < 100 * _TOLERANCE * (state.q - aligned)
    return np.where(settled, found, np.nan)


def with_variance(scenario: Scenario, state: State, q: Floats) -> State:
    """The state of the score that is left when only independent noise is taken out."""
    rho, finite = scenario.field_variance, np.isfinite(state.q)
    distance = np.where(finite, state.distance - (state.q - q), rho - 2 * state.m + q)
    doubt = rho - np.where(q > 0, state.m**2 / q, 0)
    return state._replace(
        q=q, doubt=np.maximum(doubt, 1e-16 * rho), distance=np.maximum(distance, 0)
    )


def averaged(scenario: Scenario, state: State, shared: Floats, size: float) -> State:
    return with_variance(
        scenario, state, shared + ((state.q - shared) / size if size < np.inf else 0)
    )


def vote_laws(
    scenario: Scenario, loss: Loss, state: State, shared: Floats, size: float
) -> Iterator[Law]:
    """Given the shared score, the learners' signs are independent."""
    channel, half = channel_for(scenario, loss), (size + 1) / 2
    for start in range(0, len(shared), 64):
        at = slice(start, start + 64)
        nodes = channel.sample(with_variance(scenario, state.at(at), shared[at]), 6)
        each = ndtr(nodes.score / np.sqrt(state.q[at] - shared[at] + 1e-300)[:, None])
        carried, ones = betainc(half, half, each), np.ones_like(each)
        yield Law(
            np.tile(nodes.label, 2),
            np.hstack([ones, -ones]),
            np.hstack([nodes.weight * carried, nodes.weight * (1 - carried)]),
        )


def disagreement(state: State, shared: Floats) -> Floats:
    """How often two learners give a new sample different classes."""
    correlation = shared / state.q
    return 4 * owens_t(
        state.offset / np.sqrt(state.q), np.sqrt((1 - correlation) / (1 + correlation))
    )
