"""The joint law of label and score, on new samples and on the training set, under symmetry."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.scenario import Scenario
from curvecast.gaussian.teachers import BinaryTeacher
from curvecast.learner.losses import Loss
from curvecast.numerics.quadrature import (
    GAUSSIAN_CUTS,
    normal_density,
    normal_rule,
    panels,
    sliding_rule,
)
from curvecast.theory.channels import MarginChannel, gaussian_nodes
from curvecast.theory.state import State

# A metric that may jump anywhere gets panels this many times finer.
_ROUGH_PIECES = {"classification": 64, "regression": 256}


class Law(NamedTuple):
    """Weighted nodes, a row for each point."""

    label: Floats
    score: Floats
    weight: Floats


def held_out_law(scenario: Scenario, state: State) -> Law:
    pieces = _ROUGH_PIECES[scenario.teacher.task] if scenario.metric.rough else 1
    if isinstance(scenario.teacher, BinaryTeacher):
        channel = MarginChannel(scenario.loss, scenario.teacher)
        # Both classes get the same nodes, which makes a ranking between them accurate.
        cuts = channel.cuts(state)
        x, weight = panels(np.hstack([cuts, -cuts]), pieces)
        x = (x - np.take_along_axis(x, _mirror(weight), axis=1)) / 2
        weight = weight * normal_density(x) * channel.likelihood(state, x)[0]
        # The score of an infinite or a null student still has a sign.
        return _both_classes(x * np.sqrt(np.clip(state.q, 1e-300, 1e300))[:, None], weight)
    x, weight = _residual_rule(scenario, pieces)
    miss = x * np.sqrt(state.distance)[:, None]
    return _real_labels(scenario, state, miss, miss, np.tile(weight, (len(miss), 1)))


def training_law(scenario: Scenario, loss: Loss, state: State) -> Law:
    pieces = _ROUGH_PIECES[scenario.teacher.task] if scenario.metric.rough else 1
    if isinstance(scenario.teacher, BinaryTeacher):
        channel = MarginChannel(loss, scenario.teacher)
        state = state._replace(q=np.clip(state.q, 1e-300, 1e300))
        response, x, weight = channel.nodes(state, pieces)
        return _both_classes(response.fitted, weight * channel.likelihood(state, x)[0])
    # The bounds keep exact recovery and the interpolation peak, where both fit exactly, finite.
    spread, V = np.sqrt(np.clip(state.distance, 1e-300, 1e300)), np.maximum(state.V, 1e-100)
    if loss.quadratic:  # No bends to cut at, and ridge curves are worth the shortcut.
        x, weight = _residual_rule(scenario, pieces)
        miss, weight = x * spread[:, None], np.tile(weight, (len(V), 1))
        return _real_labels(scenario, state, miss, miss / (1 + V[:, None]), weight)
    response, _, weight = gaussian_nodes(loss, 0.0, V, spread, GAUSSIAN_CUTS, pieces)
    return _real_labels(scenario, state, response.score, response.fitted, weight)


def _residual_rule(scenario: Scenario, pieces: int) -> tuple[Floats, Floats]:
    """Two nodes are exact for ridge's squares."""
    if scenario.loss.quadratic and scenario.metric.normal_costs:
        return np.array([-1.0, 1.0]), np.full(2, 0.5)
    return normal_rule(pieces)


def _mirror(weight: Floats) -> Indices:
    """For each node of a symmetric rule, its image. Padding, which has no weight, is its own."""
    index, filled = np.arange(weight.shape[1]), (weight > 0).sum(axis=1, keepdims=True)
    return np.where(index < filled, filled - 1 - index, index)


def _both_classes(margin: Floats, weight: Floats) -> Law:
    ones = np.ones_like(margin)
    return Law(np.hstack([ones, -ones]), np.hstack([margin, -margin]), np.hstack([weight, weight]))


def _real_labels(
    scenario: Scenario, state: State, held_out_miss: Floats, miss: Floats, weight: Floats
) -> Law:
    """A miss is score − label. Most metrics see nothing else, so their label can be zero."""
    if not scenario.metric.rough:
        return Law(np.zeros_like(miss), miss, weight)
    covariance = state.m - scenario.field_variance
    slope = np.where(state.distance > 0, covariance / state.distance, 0)
    spread = np.sqrt(np.maximum(scenario.field_variance - slope * covariance, 0))
    x, share = sliding_rule(miss.shape[1])
    label = (slope[:, None] * held_out_miss)[..., None] + spread[:, None, None] * x
    arrays = label, label + miss[..., None], weight[..., None] * share
    return Law(*(array.reshape(len(miss), -1) for array in arrays))
