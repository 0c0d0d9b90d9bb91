"""The laws of a trained student's weights and scores: the w* and z* of (B.13)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_count, as_floats, as_penalties, as_sizes
from curvecast.errors import InputError
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import SCENARIO_DEFAULTS, Scenario, ScenarioOptions, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.learners.losses import LOSSES, Loss
from curvecast.options import with_options
from curvecast.theory.channels import channel_for
from curvecast.theory.channels.coupled import Coupled
from curvecast.theory.channels.nodes import ScoreNodes
from curvecast.theory.regimes import SolvedRegime, Solver
from curvecast.theory.solve import best_penalties
from curvecast.theory.state import Hats, State

_MOST_VALUES = 250_000_000
_CELLS = 400
_COUPLED_SAMPLES = 250_000
_MOST_COUPLED_REPLICAS = 32


class _Law(NamedTuple):
    """Of the scores in one class, or of all of them for real labels."""

    scores: Floats
    masses: Floats

    def mass_below(self, edges: Floats) -> Floats:
        order = np.argsort(self.scores)
        order = order[self.masses[order] > 0]
        masses = self.masses[order]
        return np.interp(edges, self.scores[order], np.cumsum(masses) - masses / 2)


@dataclass(frozen=True)
class _Sample:
    """One sample's scores, integrated only once a density is asked for."""

    scenario: Scenario
    loss: Loss
    state: State
    n: float

    @cached_property
    def laws(self) -> dict[str, dict[int | None, _Law]]:
        """By class. For real labels they take millions of nodes, which are not kept."""
        # New samples feel no force, so for a loss that couples samples any other will do.
        loss = self.loss if self.loss.separable else LOSSES["square"]
        with np.errstate(all="ignore"):
            sample = channel_for(self.scenario, loss, labelled=True).sample(self.state, 64)
        test = ScoreNodes(sample.label, sample.score, sample.weight)
        train = test._replace(score=sample.fitted)
        if not self.loss.separable:
            replicas = int(np.clip(_COUPLED_SAMPLES / 2 / self.n, 1, _MOST_COUPLED_REPLICAS))
            coupled = Coupled(replace(self.scenario, replicas=replicas), self.loss)
            train = coupled.fitted_scores(self.state, self.n)
        return {"test": self._by_class(test), "train": self._by_class(train)}

    def _by_class(self, nodes: ScoreNodes) -> dict[int | None, _Law]:
        (labels,), (scores,), (weight,) = nodes
        if not self.scenario.task.is_classification:
            return {None: _spread_evenly(scores, weight)}
        return {label: _Law(scores[labels == label], weight[labels == label]) for label in (1, -1)}


@dataclass(frozen=True, repr=False)
class Distributions:
    """Over training sets of `n` samples. At the max-margin limit, the margin is 1."""

    n: float
    lam: float
    _solver: Solver
    _sample: _Sample
    _hats: Hats
    _working_lam: float
    """What stands in for a `lam` of zero."""

    def weights(self, count: int = 1, *, seed: int = 0) -> Floats:
        """`count` rows, each a draw of Theorem 2's w*.

        A weight has the law that it has over training sets, and a sum over many weights has the
        right mean. Such a sum's spread is not real training's: these draws hold V̂, q̂ and m̂ fixed,
        which vary between training sets. For the spread of the test error, use `simulate`.
        Under a random teacher, each row has a teacher of its own.
        """
        count = as_count("count", count)
        scenario = self._solver.scenario
        teacher = scenario.spectrum.averaged_over
        features = len(teacher.basis) if teacher else scenario.coordinates.features
        if count * features > _MOST_VALUES:
            raise InputError(
                f"{count:,} × {features:,} weights are past the limit of {_MOST_VALUES:,}."
            )
        rng = np.random.default_rng(as_count("seed", seed, minimum=0))
        if teacher is None:
            return self._solver.student.draw(self._hats, self._working_lam, count, rng)
        models = (scenario.with_drawn_model(rng, stratified=False) for _ in range(count))
        students = (Solver(model).student for model in models)
        return np.vstack([each.draw(self._hats, self._working_lam, 1, rng) for each in students])

    def test_density(self, scores: ArrayLike, *, label: int | None = None) -> Floats:
        """The density of a new sample's score on a rising grid; with `label`, in that class."""
        return self._density(self._sample.laws["test"], scores, label)

    def train_density(self, scores: ArrayLike, *, label: int | None = None) -> Floats:
        """The same for a training sample. A point mass, as on the margin, fills its cell."""
        return self._density(self._sample.laws["train"], scores, label)

    def _density(
        self, laws: dict[int | None, _Law], scores: ArrayLike, label: int | None
    ) -> Floats:
        grid = as_floats("scores", scores)
        if len(grid) < 2 or (np.diff(grid) <= 0).any():
            raise InputError("scores must be a rising grid of at least two points.")
        has_classes = self._solver.scenario.task.is_classification
        if label is not None and not (has_classes and label in (-1, 1)):
            raise InputError(f"label must be 1 or -1, and needs two classes, but it is {label!r}.")
        parts = [laws[label]] if label else list(laws.values())
        extended = np.r_[2 * grid[0] - grid[1], grid, 2 * grid[-1] - grid[-2]]
        edges = (extended[:-1] + extended[1:]) / 2
        below = sum(part.mass_below(edges) for part in parts)
        return np.diff(below) / np.diff(edges) / sum(masses.sum() for _, masses in parts)

    def __repr__(self) -> str:
        return f"Distributions(n={self.n:g}, lam={self.lam:g})"


def _spread_evenly(nodes: Floats, weight: Floats) -> _Law:
    """Nodes bunch around the label's. Shared between a grid's points, they leave no teeth."""
    counted = weight > 1e-16
    nodes = nodes[counted]
    weight = weight[counted]
    grid, step = np.linspace(nodes.min(), nodes.max() + 1e-100, _CELLS + 1, retstep=True)
    position = np.minimum((nodes - grid[0]) / step, _CELLS - 1e-9)
    cell = position.astype(int)
    at_right = np.bincount(cell, weight * (position - cell), _CELLS)
    at_left = np.bincount(cell, weight, _CELLS) - at_right
    # A finer grid turns the cells' steps into slopes.
    fine = np.linspace(grid[0], grid[-1], 32 * _CELLS + 1)
    shares = np.interp(fine, grid, np.r_[at_left, 0] + np.r_[0, at_right])
    return _Law(fine, shares * (weight.sum() / shares.sum()))


@with_options(SCENARIO_DEFAULTS)
def distributions(
    model: Spectrum | RandomFeatureModel,
    n: float,
    *,
    lam: float | str,
    **options: Unpack[ScenarioOptions],
) -> Distributions:
    """The laws of the weights, and of the scores. It takes `solve`'s arguments."""
    scenario = as_scenario(model, **options)
    solver = Solver(scenario)
    if scenario.ensemble:
        raise InputError("The distributions are one learner's. Leave ensemble out.")
    if scenario.beta < np.inf:
        raise InputError("The distributions are the minimiser's. Leave a finite beta out.")
    if scenario.test:
        raise InputError("The distributions are on the training distribution. Leave test out.")
    size = as_sizes(n)
    if len(size) > 1:
        raise InputError(f"n must be one size, but it has {len(size)}.")
    lams = as_penalties(lam, 1)
    scenario.require_covered(size, lams)
    with np.errstate(all="ignore"):
        if lams is None:
            lams = best_penalties(solver, size)
        regime = _mean_regime(solver, size, lams)
        state = regime.state
        if not np.isfinite(state.q[0]):
            raise InputError(
                f"At n={size[0]:g} the weights are infinite, or the equations did not converge. "
                "Try a larger lam."
            )
        working_lam = lams.item()
        if regime.name == "max-margin":
            working_lam = solver.levels.unit
        elif regime.name in ("least norm", "exact recovery"):
            # These have closed forms, which hold their digits however small the penalty is.
            working_lam = 1e-30 * solver.levels.unit * solver.levels.variances.min()
            state = solver.square_loss_state(size, np.full(1, working_lam))
        state = state.floored()
        hats = regime.hats
        if regime.loss.separable and not scenario.learner.penalty:  # In a limit, those vanish.
            hats = channel_for(scenario, regime.loss).averages(state, 6).hats(size)
    sample = _Sample(scenario, regime.loss, state, size.item())
    at_point = Hats(*np.ravel(hats))
    return Distributions(size.item(), lams.item(), solver, sample, at_point, working_lam)


def _mean_regime(solver: Solver, n: Floats, lam: Floats) -> SolvedRegime:
    """At one point. Under Monte Carlo, its state and hats are means over those that `solve` has."""
    scenario = solver.scenario
    solvers = map(Solver, scenario.drawn_models()) if scenario.needs_drawn_models else [solver]
    solved = [
        next(each.regimes(n.repeat(each.replicas), lam.repeat(each.replicas))) for each in solvers
    ]
    state = np.hstack([regime.state for regime in solved]).mean(axis=1, keepdims=True)
    hats = np.hstack([regime.hats for regime in solved]).mean(axis=1, keepdims=True)
    return solved[0]._replace(state=State(*state), hats=Hats(*hats))
