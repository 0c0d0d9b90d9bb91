"""A pilot's rows and targets in the solver's units, and what holds of them at any size."""

from functools import cached_property

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.inside.pilot import Pilot
from curvecast.inside.rowwise.coupling import scores_of
from curvecast.inside.rowwise.design import Design

_MOST_DECADES = 3
_SPACED_TARGETS = 5000


class ScaledRows:
    """Its `targets` are the problem's, less `offset` and in `unit`s. Any test rows come last."""

    def __init__(self, pilot: Pilot, like: "ScaledRows | None") -> None:
        """It shares the designs of one `like` it, which has other targets for the same rows."""
        self._pilot = pilot
        self._problem = problem = pilot.problem
        self._like = like
        targets = problem.data.all_targets
        # An intercept absorbs any offset of real labels, which would cost float32 its digits.
        self.offset: Floats = np.zeros(targets.shape[1])
        if problem.learner.intercept and problem.learner.loss.takes_real_labels:
            self.offset = np.median(_spaced(targets), axis=0)
        # Under the square loss all scales with the labels, whose fourth power must fit float32.
        self.unit = 1.0
        if problem.learner.loss.quadratic and not problem.task.is_classification:
            self.unit = float(np.sqrt(np.mean((targets - self.offset) ** 2)))
        self.targets = (targets - self.offset) / self.unit
        order = np.random.default_rng(problem.seed).permutation(len(pilot))
        self.ranks = np.r_[np.argsort(order), len(pilot) : len(targets)]
        self._designs: dict[type, Design] = {}

    def design(self, dtype: type) -> Design:
        if dtype not in self._designs and self._like:
            self._designs[dtype] = self._like.design(dtype).with_targets(self.targets)
        elif dtype not in self._designs:
            self._designs[dtype] = Design.of(
                self._pilot.principal,
                self._pilot.test_rows,
                self.targets,
                self._problem.weight,
                self.ranks,
                intercept=self._problem.learner.intercept,
                dtype=dtype,
                device=self._problem.device,
            )
        return self._designs[dtype]

    def typical_curvature(self) -> float:
        """The loss's mean second derivative at scores that are spread like the targets."""
        loss = self._problem.learner.loss
        if loss.quadratic:
            return 1.0
        labels = _spaced(self.targets)[:, 0]
        V = np.full(len(labels), np.sqrt(np.mean(self.targets**2)) / 2)
        stiffness = float(loss.average(labels, 0 * V, V**2, V)[2].mean())
        return stiffness / (1 - stiffness * V[0])

    def fits_float32(self) -> bool:
        """Whether high powers of the labels and weights stay in its range."""
        with np.errstate(all="ignore"):
            scales = np.array([np.sqrt(np.mean(self.targets**2)), self._problem.mean_weight])
            return bool(np.all(np.abs(np.log10(scales)) < _MOST_DECADES))

    @cached_property
    def unevenness(self) -> float:
        """The relative variance of the rows' pull. Wild labels and rare classes raise it."""
        data = self._problem.data
        of_weights = float(np.var(self._problem.weight / self._problem.mean_weight))
        if data.task.is_classification:
            rarity = np.mean(len(data) / data.class_counts) / len(data.task.classes)
            return float(rarity - 1) + of_weights
        rows = next(iter(self._designs.values()))
        projections = self._pilot.principal.projections
        weights = np.pad(projections, ((rows.columns - len(projections), 0), (0, 0)))
        fitted = rows.fetch(rows.blocks.map(scores_of, weights))
        residuals = self._pilot.targets - fitted[: len(data)]
        pulls = ((each**2).sum(axis=1) + TINY for each in (self._pilot.targets, residuals))
        return float(max(np.var(pull / pull.mean()) for pull in pulls)) + of_weights


def _spaced(targets: Floats) -> Floats:
    return targets[:: max(len(targets) // _SPACED_TARGETS, 1)]
