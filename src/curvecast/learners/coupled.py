"""A user's loss of all the samples at once. Labels and scores have the shape (samples,)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import InputError

_PROBES = 6
_NUDGE = 0.02


@dataclass(frozen=True)
class Coupling:
    name: str
    value: Callable[[Floats, Floats], Any]
    prox: Callable[[Floats, Floats, Any], Any]

    def total(self, labels: Floats, scores: Floats) -> float:
        value = np.asarray(self.value(labels, scores), dtype=float)
        if value.size != 1:
            raise InputError(
                f"With separable=False, the {self.name} loss must return one number for all the "
                f"samples, but it returned the shape {value.shape}."
            )
        return value.item()

    def fitted(self, labels: Floats, scores: Floats, step: float) -> Floats:
        fitted = np.asarray(self.prox(labels, scores.copy(), step), dtype=float)
        if fitted.shape != scores.shape:
            raise InputError(
                f"The prox of the {self.name} loss must return {len(scores):,} scores, but it "
                f"returned the shape {fitted.shape}."
            )
        return fitted

    def check(self, labels: Floats) -> None:
        """Refuse a value that is not convex, or a prox that is not its own."""
        rng = np.random.default_rng(0)
        for step in np.geomspace(0.1, 30, _PROBES):
            scores, other = rng.standard_normal((2, len(labels)))
            values = [self.total(labels, each) for each in (scores, other, (scores + other) / 2)]
            fitted = self.fitted(labels, scores, step)
            if not np.isfinite([*values, *fitted]).all():
                raise InputError(f"The {self.name} loss and its prox must be finite.")
            slack = 1e-7 * (np.abs(values).max() + scores @ scores / step)
            if values[2] > (values[0] + values[1]) / 2 + slack:
                raise InputError(f"The {self.name} loss is not convex in the scores.")
            directions = [scores - fitted, labels - fitted, other]
            nearby = [fitted + sign * _NUDGE * each for each in directions for sign in (1, -1)]
            at_prox, *elsewhere = (
                self.total(labels, z) + (z - scores) @ (z - scores) / (2 * step)
                for z in (fitted, *nearby)
            )
            if at_prox > min(elsewhere) + slack:
                raise InputError(
                    f"The prox of the {self.name} loss does not match its value. It must minimise "
                    "step·loss(labels, z) + |z − scores|²/2."
                )

    def ignores_offset(self, labels: Floats) -> bool:
        scores = np.random.default_rng(0).standard_normal(len(labels))
        values = [self.total(labels, scores + offset) for offset in (0, 1, -3)]
        return bool(np.ptp(values) <= 1e-10 * np.abs(values).max())
