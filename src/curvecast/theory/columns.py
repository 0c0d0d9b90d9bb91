"""What a curve reports, from the states at its points: the errors of (2.5), and their like."""

from collections.abc import Iterable, Iterator

import numpy as np

from curvecast.arrays import Floats, slices
from curvecast.gaussian.scenario import Scenario
from curvecast.learners.losses import LOSSES, with_true_limits
from curvecast.theory import ensembles, gibbs
from curvecast.theory.channels import channel_for
from curvecast.theory.channels.coupled import Coupled
from curvecast.theory.channels.nodes import ScoreNodes
from curvecast.theory.regimes import SolvedRegime, Solver
from curvecast.theory.state import State

_ROUGH_BATCH = 8


def test_errors(scenario: Scenario, regime: SolvedRegime) -> Floats:
    return np.hstack([scenario.tested.error(*nodes) for nodes in _predictions(scenario, regime)])


def columns_of(solver: Solver, regime: SolvedRegime, n: Floats, lam: Floats) -> dict[str, Floats]:
    """By the names of `Curve`'s fields. Of an ensemble's, those of training are one member's."""
    scenario = solver.scenario
    state = regime.state
    columns = _joined(_tested(scenario.tested, nodes) for nodes in _predictions(scenario, regime))
    columns |= _of_training(scenario, regime, n)
    columns["V"] = state.V * np.inf if regime.name == "max-margin" else state.V
    columns |= {"q": state.q, "m": state.m}
    columns |= dict(zip(("V_hat", "q_hat", "m_hat"), regime.hats, strict=True))
    squared_norm = state.squared_norm
    if scenario.offset_gain and scenario.feature_means is None:
        squared_norm = squared_norm + state.offset**2 / scenario.offset_gain
    ridge_cost = np.where(lam > 0, lam * squared_norm / 2, 0)
    columns["free_energy"] = n * columns.get("free_energy", columns["train_loss"]) + ridge_cost
    if scenario.beta < np.inf:
        mean_scores = _scores(
            scenario.tested, regime, regime.shifted[1] if regime.shifted else state
        )
        columns["mean_error"] = np.hstack([scenario.tested.error(*each) for each in mean_scores])
        entropy_term = gibbs.weights_entropy_term(
            scenario, solver.levels, state.V, regime.hats.V, lam
        )
        if entropy_term is None:
            del columns["free_energy"]
        else:
            columns["free_energy"] += entropy_term
    if regime.sparsity:
        columns["free_energy"] += regime.sparsity.cost
        columns["nonzeros"] = regime.sparsity.nonzeros
    if scenario.learner.intercept:
        columns["intercept"] = state.offset
    if regime.shared is not None:
        common = _scores(scenario, regime, ensembles.with_variance(scenario, state, regime.shared))
        columns["bias"] = np.hstack([scenario.error(*nodes) for nodes in common])
        columns["variance"] = state.q - regime.shared
        if scenario.task.is_classification:
            columns["disagreement"] = ensembles.disagreement(state, regime.shared)
    return {name: with_true_limits(values) for name, values in columns.items()}


def _tested(scenario: Scenario, nodes: ScoreNodes) -> dict[str, Floats]:
    columns = {"test_error": scenario.error(*nodes)}
    if scenario.task.is_classification:
        wrong = (1 - np.sign(nodes.label * nodes.score)) / 2
        for name, label in (("positive_error", 1), ("negative_error", -1)):
            weight = np.where(nodes.label == label, nodes.weight, 0)
            columns[name] = np.vecdot(weight, wrong) / weight.sum(axis=1)
    return columns


def _of_training(scenario: Scenario, regime: SolvedRegime, n: Floats) -> dict[str, Floats]:
    if scenario.beta < np.inf:
        return gibbs.training_columns(scenario, regime.state)
    if not regime.loss.separable:
        return Coupled(scenario, regime.loss).training_columns(regime.state, n, np.arange(len(n)))
    fitted = _scores(scenario, regime, regime.state, trained=True)
    return _joined(_trained(scenario, nodes) for nodes in fitted)


def _trained(scenario: Scenario, nodes: ScoreNodes) -> dict[str, Floats]:
    losses = scenario.learner.loss.value(nodes.label, nodes.score)
    return {"train_error": scenario.error(*nodes), "train_loss": np.vecdot(nodes.weight, losses)}


def _joined(batches: Iterable[dict[str, Floats]]) -> dict[str, Floats]:
    parts = list(batches)
    return {name: np.hstack([part[name] for part in parts]) for name in parts[0]}


def _predictions(scenario: Scenario, regime: SolvedRegime) -> Iterator[ScoreNodes]:
    """On new samples: one learner's scores, or an ensemble's."""
    ensemble = scenario.ensemble
    if regime.shifted:
        return _scores(scenario.tested, regime, regime.shifted[0])
    if scenario.beta < np.inf:
        return _scores(scenario, regime, gibbs.state_of_draw(regime.state, scenario.beta))
    if ensemble is None or regime.shared is None:
        return _scores(scenario, regime, regime.state)
    if ensemble.votes and ensemble.size < np.inf:
        votes = ensembles.votes(scenario, regime.loss, regime.state, regime.shared, ensemble.size)
        return (_in_limit(scenario, regime, nodes) for nodes in votes)
    averaged = ensembles.averaged(scenario, regime.state, regime.shared, ensemble.size)
    return _scores(scenario, regime, averaged)


def _scores(
    scenario: Scenario, regime: SolvedRegime, state: State, *, trained: bool = False
) -> Iterator[ScoreNodes]:
    """In batches of points, which keep the nodes few."""
    rough = scenario.metric.rough
    # New samples feel no force, so for a loss that couples samples any other will do.
    loss = regime.loss if regime.loss.separable else LOSSES["square"]
    # A rough metric needs the true labels. A symmetric channel's `scores` restores them itself.
    channel = channel_for(scenario, loss, labelled=rough and not scenario.symmetric)
    step = min(channel.batch, _ROUGH_BATCH) if rough else channel.batch
    for at in slices(len(regime.points), step):
        yield _in_limit(scenario, regime, channel.scores(state.at(at), trained=trained))


def _in_limit(scenario: Scenario, regime: SolvedRegime, nodes: ScoreNodes) -> ScoreNodes:
    if regime.name == "max-margin":
        return nodes._replace(score=scenario.learner.loss.at_max_margin(nodes.score))
    return nodes
