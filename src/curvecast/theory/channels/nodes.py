"""Quadrature over one sample. Every array of nodes has the shape (points, nodes)."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.learners.losses import Label, Loss, Response, with_knots
from curvecast.numerics.quadrature import normal_density, panels


class SampleNodes(NamedTuple):
    """The joint law of a training sample's label and its `Response`."""

    label: Floats
    score: Floats
    fitted: Floats
    force: Floats
    stiffness: Floats
    weight: Floats
    by_score: Floats
    """Weights that turn a function's values into its mean derivative in the score (Stein)."""
    by_field: Floats
    """And in the field."""


class ScoreNodes(NamedTuple):
    """The joint law of label and score, which the errors of (2.5) average over."""

    label: Floats
    score: Floats
    weight: Floats


def normal_response(
    loss: Loss, label: Label, mean: Floats, spread: Floats, V: Floats, cuts: Floats, pieces: float
) -> tuple[Response, Floats, Floats]:
    """Nodes for a normal held-out score: the response, the standardised score, and the weights.

    `mean`, `spread` and `V` are (points,). `cuts` are in standard deviations, include zero, and are
    (cuts,) or (points, cuts). The loss adds its own, and one goes where the score changes sign.
    """
    off_centre = mean.any()
    mean = mean[:, None]
    V = V.clip(TINY, 1 / TINY)[:, None]
    # Rounding would swallow a narrower spread.
    spread = spread[:, None].clip(1e-9 * np.abs(mean) + 1e-140, 1e140)
    scores: Floats = mean + spread * cuts
    if off_centre:
        scores = with_knots(scores, [np.zeros_like(mean)])
    position, weight = panels(loss.knots(label, scores, V), pieces)
    response, stretch = loss.along(label, position, V)
    x = (response.score - mean) / spread
    weight = weight * stretch * normal_density(x)
    # Off centre, x has lost digits, so the weights would not quite sum to the spread.
    return response, x, weight / (weight.sum(axis=1, keepdims=True) if off_centre else spread)
