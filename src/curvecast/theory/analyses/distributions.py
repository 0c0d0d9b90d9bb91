"""The laws of a trained student's weights and scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_count, as_floats, as_penalties, as_sizes
from curvecast.errors import InputError
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.theory.general.channels import Sample, channel_for
from curvecast.theory.regimes import Solver
from curvecast.theory.solve import best_penalties
from curvecast.theory.state import Hats

_MOST_VALUES, _CELLS = 250_000_000, 400


@dataclass(frozen=True, repr=False)
class Distributions:
    """Over training sets of `n` samples. At the max-margin limit, the margin is 1."""

    n: float
    lam: float
    _solver: Solver
    _sample: Sample
    _hats: Hats
    _working_lam: float
    """What stands in for a `lam` of zero."""

    def weights(self, count: int = 1, *, seed: int = 0) -> Floats:
        """A row of weights for each of `count` independent training sets."""
        count, features = as_count("count", count), self._solver.scenario.coordinates.features
        if count * features > _MOST_VALUES:
            raise InputError(
                f"{count:,} × {features:,} weights are past the limit of {_MOST_VALUES:,}."
            )
        rng = np.random.default_rng(as_count("seed", seed, minimum=0))
        return self._solver.student.draw(self._hats, self._working_lam, count, rng)

    def test_density(self, scores: ArrayLike, *, label: int | None = None) -> Floats:
        """The density of a new sample's score on a rising grid; with `label`, in that class."""
        return self._density(self._sample.score[0], scores, label)

    def train_density(self, scores: ArrayLike, *, label: int | None = None) -> Floats:
        """The same for a training sample. A point mass, as on the margin, fills its cell."""
        return self._density(self._sample.fitted[0], scores, label)

    def _density(self, nodes: Floats, scores: ArrayLike, label: int | None) -> Floats:
        grid, labels, weight = (
            as_floats("scores", scores),
            self._sample.label[0],
            self._sample.weight[0],
        )
        if len(grid) < 2 or (np.diff(grid) <= 0).any():
            raise InputError("scores must be a rising grid of at least two points.")
        classes = self._solver.scenario.teacher.task == "classification"
        if label is not None and not (classes and label in (-1, 1)):
            raise InputError(f"label must be 1 or -1, and needs two classes, but it is {label!r}.")
        if not classes:
            nodes, weight = _spread_evenly(nodes, weight)
        edges = np.convolve(
            np.r_[2 * grid[0] - grid[1], grid, 2 * grid[-1] - grid[-2]], [0.5, 0.5], "valid"
        )
        parts = (
            [labels == each for each in ([label] if label else [1, -1])]
            if classes
            else [weight > -1]
        )
        below = sum(_mass_below(nodes[part], weight[part], edges) for part in parts)
        return np.diff(below) / np.diff(edges) / sum(weight[part].sum() for part in parts)

    def __repr__(self) -> str:
        return f"Distributions(n={self.n:g}, lam={self.lam:g})"


def _spread_evenly(nodes: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Nodes bunch around the label's. Shared between a grid's points, they leave no teeth."""
    real = nodes[weight > 1e-16]
    grid, step = np.linspace(real.min(), real.max() + 1e-100, _CELLS + 1, retstep=True)
    cell, share = np.divmod(np.clip((nodes - grid[0]) / step, 0, _CELLS - 1e-9), 1)
    sides = (np.bincount(cell.astype(int), weight * part, _CELLS) for part in (1 - share, share))
    # A finer grid turns the cells' steps into slopes.
    fine = np.linspace(grid[0], grid[-1], 32 * _CELLS + 1)
    shares = np.interp(fine, grid, np.r_[next(sides), 0] + np.r_[0, next(sides)])
    return fine, shares * (weight.sum() / shares.sum())


def _mass_below(nodes: Floats, weight: Floats, edges: Floats) -> Floats:
    order = np.argsort(nodes)
    order = order[weight[order] > 0]
    return np.interp(edges, nodes[order], np.cumsum(weight[order]) - weight[order] / 2)


def distributions(
    model: Spectrum | RandomFeatureModel,
    n: float,
    *,
    lam: float | str,
    seed: int = 0,
    **options: Any,
) -> Distributions:
    """The laws of the weights, and of the scores. It takes `solve`'s arguments."""
    solver = Solver(as_scenario(model, **options), as_count("seed", seed, minimum=0))
    if solver.scenario.ensemble:
        raise InputError("The distributions are one learner's. Leave ensemble out.")
    size = as_sizes(n)
    if len(size) > 1:
        raise InputError(f"n must be one size, but it has {len(size)}.")
    penalty = as_penalties(lam, 1)
    solver.scenario.require_limit(penalty)
    with np.errstate(all="ignore"):
        penalty = best_penalties(solver, size) if penalty is None else penalty
        (group,), working = solver.groups(size, penalty), float(penalty[0])
        if not np.isfinite(group.state.q[0]):
            raise InputError(
                f"At n={size[0]:g} the weights are infinite, or the equations did not converge. "
                "Try a larger lam."
            )
        state = group.state
        if group.regime == "max-margin":
            working = solver.levels.unit
        elif group.regime in ("least norm", "exact recovery"):
            # These have closed forms, which hold their digits however small the penalty is.
            working = 1e-30 * solver.levels.unit * solver.levels.variances.min()
            state = solver.square_state(size, penalty + working)
        state = state._replace(doubt=state.doubt + 1e-280, distance=state.distance + 1e-280)
        hats = Hats(*(size * channel_for(solver.scenario, group.loss).averages(state, 6)[:3]))
        sample = channel_for(solver.scenario, group.loss, labelled=True).sample(state, 64)
    return Distributions(
        float(size[0]), float(penalty[0]), solver, sample, Hats(*np.ravel(hats)), working
    )
