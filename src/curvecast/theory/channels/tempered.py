"""A loss at the inverse temperature β, as in (A.28).

Given its held-out score h, a training sample's score z has the density
∝ exp(−β[loss(y, z) + (z − h)²/2V]). The prox is its mode, and the force comes from its mean.
"""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import TINY, Floats, Indices, slices
from curvecast.learners.losses import ClippedLoss, Label, LogisticLoss, Loss, Response, with_knots
from curvecast.numerics.quadrature import ragged_panels

_DEPTH = 24.0
"""The density is followed until it has fallen by this many e-folds."""
_NARROWEST = 20.0
"""In e-folds below the width that the density has without the loss."""
_BISECTIONS = 6
_SAMPLES_IN_CACHE = 600
_MOST_EXPONENT = 1e7
"""Past this, round-off in β·loss outweighs all that the temperature changes."""


class Tilt(NamedTuple):
    """The law of z for each of several samples, as panels of nodes."""

    sample: Indices
    """Whose each panel is, (panels,)."""
    shift: Floats
    """z less the mode, (panels, nodes), as is `weight`."""
    weight: Floats
    beta: Floats
    """β as it was used, (samples,), as is `entropy_term`."""
    entropy_term: Floats
    """What the temperature adds to the Moreau envelope."""

    def mean(self, values: Floats) -> Floats:
        return np.bincount(self.sample, np.vecdot(self.weight, values), len(self.beta)) + 0.0


class TemperedLoss(Loss):
    def __init__(self, loss: Loss, beta: float) -> None:
        self.cold = loss
        self.beta = beta
        self.name = loss.name
        self.takes_real_labels = loss.takes_real_labels
        self.on_residuals = loss.on_residuals
        self.knows_stiffness = loss.knows_stiffness
        self.rounding = max(loss.rounding, 1 / beta)

    def value(self, label: Label, score: Floats) -> Floats:
        if isinstance(self.cold, LogisticLoss):  # Several times faster than logaddexp.
            margin = label * score
            return np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)
        return self.cold.value(label, score)

    def respond(self, label: Label, score: Floats, V: Floats) -> Response:
        return self._warmed(label, self.cold.respond(label, score, V), V)

    def knots(self, label: Label, scores: Floats, V: Floats) -> Floats:
        knots = self.cold.knots(label, scores, V)
        if isinstance(self.cold, LogisticLoss):
            return knots
        # The temperature rounds each bend, over a width that the panels must resolve.
        bends = knots[:, scores.shape[1] :]
        width = 5 * np.sqrt(V * (1 + V * (0 < self.cold.rounding < np.inf)) / self.beta)
        return with_knots(knots, [bends - width, bends + width])

    def along(self, label: Label, position: Floats, V: Floats) -> tuple[Response, Floats | float]:
        cold, stretch = self.cold.along(label, position, V)
        return self._warmed(label, cold, V), stretch

    def tilt(self, label: Floats, cold: Response, V: Floats, *, for_metric: bool = False) -> Tilt:
        """All arrays are (samples,). `for_metric` adds cuts where a metric bends or jumps."""
        at_mode = self.value(label, cold.fitted)
        size = np.abs(at_mode) + np.abs(cold.fitted * cold.force) + TINY
        beta = np.minimum(self.beta, _MOST_EXPONENT / size)

        def exponent(at: Indices | slice, shift: Floats) -> Floats:
            """Above the mode's."""
            loss = self.value(label[at, None], cold.fitted[at, None] + shift)
            spring = shift * (shift / (2 * V[at, None]) + cold.force[at, None])
            return beta[at, None] * (loss - at_mode[at, None] + spring)

        # A convex loss only narrows the density, so each end is found from the widest, inwards.
        ends = np.sqrt(2 * _DEPTH * V / beta)[:, None] * np.array([-1.0, 1.0])
        for halving in range(1, _BISECTIONS + 1):
            nearer = ends * np.exp(-_NARROWEST / 2**halving)
            ends = np.where(exponent(slice(None), nearer) < _DEPTH, ends, nearer)
        bends = self._bends(label) + ([label, 0 * label] if for_metric else [])
        inner = [(bend - cold.fitted)[:, None] for bend in bends]
        sample, shift, weight = ragged_panels(with_knots(ends, [0 * ends[:, :1], *inner]))
        weight *= np.exp(-exponent(sample, shift))
        mass = np.bincount(sample, weight.sum(axis=1), len(V))
        entropy_term = -np.log(mass * np.sqrt(beta / (2 * np.pi * V))) / beta
        return Tilt(sample, shift, weight / mass[sample, None], beta, entropy_term)

    def free_energy(
        self, label: Floats, cold: Response, tilt: Tilt, force: Floats, V: Floats
    ) -> Floats:
        """Each sample's Moreau envelope at this temperature, less V·force²/2."""
        springs = V * (cold.force**2 - force**2) / 2
        return self.cold.value(label, cold.fitted) + springs + tilt.entropy_term

    def _warmed(self, label: Label, cold: Response, V: Floats) -> Response:
        shape = cold.fitted.shape
        label, V, *parts = (np.broadcast_to(each, shape).ravel() for each in (label, V, *cold))
        cold = Response(*parts)
        shift = np.empty(len(V))
        stiffness = np.empty(len(V))
        for at in slices(len(V), _SAMPLES_IN_CACHE):
            tilt = self.tilt(label[at], Response(*(part[at] for part in cold)), V[at])
            shift[at] = tilt.mean(tilt.shift)
            variance = tilt.mean(tilt.shift**2) - shift[at] ** 2
            stiffness[at] = (1 - tilt.beta * variance / V[at]) / V[at]
        warm = cold.score, cold.fitted + shift, cold.force + shift / V, stiffness
        return Response(*(part.reshape(shape) for part in warm))

    def _bends(self, label: Floats) -> list[Floats]:
        """The scores at which exp(−β·loss) bends. For a user's loss, the likely ones."""
        loss = self.cold
        if isinstance(loss, LogisticLoss):
            wall = np.log1p(self.beta)
            return [label * margin for margin in (-5, wall, wall + 6)]
        if isinstance(loss, ClippedLoss):
            bounds = (bound for bound in loss.force_bounds(label) if np.isfinite(bound).all())
            return [label - loss.softness * bound for bound in bounds]
        return [label, 0 * label]
