"""What a curve reports, from the states at its points."""

from collections.abc import Iterable, Iterator

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.learner.losses import with_true_limits
from curvecast.theory import ensembles
from curvecast.theory.general.channels import channel_for
from curvecast.theory.regimes import Group
from curvecast.theory.scores import Law, held_out_law, training_law
from curvecast.theory.state import State


def test_errors(scenario: Scenario, group: Group) -> Floats:
    return np.hstack([_errors(scenario, group, law) for law in _held_out_laws(scenario, group)])


def outcomes(scenario: Scenario, group: Group, n: Floats, lam: Floats) -> dict[str, Floats]:
    """By the names of `Curve`'s fields. Of an ensemble's, those of training are one member's."""
    state, classes = group.state, scenario.teacher.task == "classification"
    columns = _joined(_tested(scenario, group, law) for law in _held_out_laws(scenario, group))
    columns |= _joined(
        _trained(scenario, group, law) for law in _laws(scenario, group, state, True)
    )
    columns["V"] = state.V * (np.inf if group.regime == "max-margin" else 1)
    columns |= {"q": state.q, "m": state.m}
    norm = state.norm + (state.offset**2 / scenario.offset_gain if scenario.offset_gain else 0)
    columns["free_energy"] = n * columns["train_loss"] + np.where(lam > 0, lam * norm / 2, 0)
    if group.sparsity:
        columns["free_energy"] += group.sparsity.cost
        columns["nonzeros"] = group.sparsity.nonzeros
    if scenario.intercept:
        columns["intercept"] = state.offset
    if group.shared is not None:
        laws = _laws(scenario, group, ensembles.with_variance(scenario, state, group.shared))
        columns["bias"] = np.hstack([_errors(scenario, group, law) for law in laws])
        columns["variance"] = state.q - group.shared
        if classes:
            columns["disagreement"] = ensembles.disagreement(state, group.shared)
    return {name: with_true_limits(values) for name, values in columns.items()}


def _tested(scenario: Scenario, group: Group, law: Law) -> dict[str, Floats]:
    found = {"test_error": _errors(scenario, group, law)}
    if scenario.teacher.task == "classification":
        wrong = (1 - np.sign(law.label * law.score)) / 2
        for name, label in (("positive_error", 1), ("negative_error", -1)):
            weight = law.weight * (law.label == label)
            found[name] = np.vecdot(weight, wrong) / weight.sum(axis=1)
    return found


def _trained(scenario: Scenario, group: Group, law: Law) -> dict[str, Floats]:
    losses = scenario.loss.value(law.label, _stretched(scenario, group, law.score))
    return {
        "train_error": _errors(scenario, group, law),
        "train_loss": np.vecdot(law.weight, losses),
    }


def _joined(batches: Iterable[dict[str, Floats]]) -> dict[str, Floats]:
    parts = list(batches)
    return {name: np.hstack([part[name] for part in parts]) for name in parts[0]}


def _errors(scenario: Scenario, group: Group, law: Law) -> Floats:
    return scenario.error(law.label, _stretched(scenario, group, law.score), law.weight)


def _stretched(scenario: Scenario, group: Group, score: Floats) -> Floats:
    return scenario.loss.at_max_margin(score) if group.regime == "max-margin" else score


def _held_out_laws(scenario: Scenario, group: Group) -> Iterator[Law]:
    ensemble, state, shared = scenario.ensemble, group.state, group.shared
    if ensemble is None or shared is None:
        return _laws(scenario, group, state)
    if ensemble.votes and ensemble.size < np.inf:
        return ensembles.vote_laws(scenario, group.loss, state, shared, ensemble.size)
    return _laws(scenario, group, ensembles.averaged(scenario, state, shared, ensemble.size))


def _laws(scenario: Scenario, group: Group, states: State, trained: bool = False) -> Iterator[Law]:
    """In batches that keep the nodes few."""
    rough, loss = scenario.metric.rough, group.loss
    channel = channel_for(scenario, loss, labelled=rough)
    step = min(8 if rough else 256, 256 if scenario.symmetric else channel.batch)
    for start in range(0, len(group.points), step):
        state = states.at(slice(start, start + step))
        if scenario.symmetric:
            yield training_law(scenario, loss, state) if trained else held_out_law(scenario, state)
            continue
        nodes = channel.sample(
            state._replace(doubt=state.doubt + 1e-280),
            32 if rough else 3 if loss.knows_stiffness or channel.batch < 8 else 16,
        )
        # At a peak the nodes are far out, but finite.
        score = np.where(np.isinf(state.q)[:, None], nodes.score * np.inf, nodes.score)
        yield Law(nodes.label, nodes.fitted if trained else score, nodes.weight)
