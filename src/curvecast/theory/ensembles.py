"""Learners with independent random features. Their scores share a part, of variance q₁.

With ρ₁ the variance of the field's linear part: q₁ = m²/ρ₁ + input_dim·(m/(ρ₁m̂))²·n·E[f·f′].
`shared` is q₁ throughout, and has the shape (points,).
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import betainc, ndtr, owens_t

from curvecast.arrays import TINY, Floats, slices
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.losses import Loss
from curvecast.theory.channels import channel_for
from curvecast.theory.channels.base import Channel
from curvecast.theory.channels.nodes import ScoreNodes
from curvecast.theory.state import State

_TOLERANCE = 1e-7
_SOLVING_BATCH = 4
_VOTING_BATCH = 64


def shared_variance(scenario: Scenario, loss: Loss, state: State, n: Floats) -> Floats:
    """q₁, or NaN where it did not converge."""
    assert scenario.network
    linear_variance, _ = scenario.network.linear_teacher
    aligned = state.m**2 / linear_variance
    scale = scenario.network.input_dim / n * aligned / linear_variance
    if loss.quadratic:  # E[f·f′] is linear in q₁.
        slope, leftover, mean = scenario.linear_part
        gain = scale / slope**2
        label_power = leftover + (mean - state.offset) ** 2 + slope**2 * scenario.field_variance
        shared = (aligned + gain * (label_power - 2 * slope * state.m)) / (1 - gain)
        return np.clip(np.where(state.residual_variance == 0, state.q, shared), aligned, state.q)
    channel = channel_for(scenario, loss)
    batches = slices(len(n), _SOLVING_BATCH)
    return np.hstack([_by_secants(channel, state.at(at), aligned[at], scale[at]) for at in batches])


def _by_secants(channel: Channel, state: State, aligned: Floats, scale: Floats) -> Floats:
    """The root of q₁ = aligned + scale·E[f·f′]/E[∂f/∂ν]², whose right side is nearly linear."""
    state = state.floored()
    averages = channel.averages(state, 2)
    gain = scale / averages.force_by_field**2
    # At q₁ = q, E[f·f′] is a single learner's E[f²].
    last = state.q
    last_miss = aligned + gain * averages.squared_force - state.q
    shared = np.clip(last + last_miss, aligned, state.q)
    moving = state.q - aligned > 1e-12 * state.q
    for _ in range(30):
        moving &= np.abs(shared - last) > 1e-12 * state.q
        if not moving.any():
            break
        common = with_variance(channel.scenario, state, shared)
        miss = aligned + gain * channel.force_product(common, state.q - shared) - shared
        step = np.where(moving, miss * (shared - last) / (last_miss - miss), 0)
        last = shared
        last_miss = miss
        shared = np.clip(shared + step, aligned, state.q)
        # The steps shrink faster than linearly, so the next would be below the tolerance.
        moving &= ~(np.abs(step) < 100 * _TOLERANCE * (state.q - aligned))
    return np.where(moving, np.nan, shared)


def with_variance(scenario: Scenario, state: State, q: Floats) -> State:
    """The state of the score that is left when only independent noise is taken out."""
    rho = scenario.field_variance
    residual_variance = np.where(
        np.isfinite(state.q), state.residual_variance - (state.q - q), rho - 2 * state.m + q
    )
    explained = np.where(q > 0, state.m**2 / q, 0)
    return state._replace(
        q=q,
        conditional_variance=np.maximum(rho - explained, 1e-16 * rho),
        residual_variance=np.maximum(residual_variance, 0),
    )


def averaged(scenario: Scenario, state: State, shared: Floats, size: float) -> State:
    """The state of the mean of `size` learners' scores."""
    private = (state.q - shared) / size if size < np.inf else 0
    return with_variance(scenario, state, shared + private)


def votes(
    scenario: Scenario, loss: Loss, state: State, shared: Floats, size: float
) -> Iterator[ScoreNodes]:
    """The majority's ±1, in batches. Given the shared score, the voters are independent."""
    channel = channel_for(scenario, loss, labelled=True)
    majority = (size + 1) / 2
    for at in slices(len(shared), _VOTING_BATCH):
        nodes = channel.sample(with_variance(scenario, state.at(at), shared[at]), 6)
        one_in_favour = ndtr(nodes.score / np.sqrt(state.q[at] - shared[at] + TINY)[:, None])
        carried = betainc(majority, majority, one_in_favour)
        ones = np.ones_like(carried)
        yield ScoreNodes(
            np.tile(nodes.label, 2),
            np.hstack([ones, -ones]),
            np.hstack([nodes.weight * carried, nodes.weight * (1 - carried)]),
        )


def disagreement(state: State, shared: Floats) -> Floats:
    """How often two learners give a new sample different classes."""
    correlation = shared / state.q
    half_angle_tangent = np.sqrt((1 - correlation) / (1 + correlation))
    return 4 * owens_t(state.offset / np.sqrt(state.q), half_angle_tangent)
