"""What a curve reports, from the states at its points."""

from collections.abc import Iterator

import numpy as np

from curvecast.arrays import Floats
from curvecast.model.losses import with_true_limits
from curvecast.model.scenario import Scenario
from curvecast.theory.general.channels import channel_for
from curvecast.theory.regimes import Group
from curvecast.theory.scores import Law, held_out_law, training_law


def test_errors(scenario: Scenario, group: Group) -> Floats:
    return np.hstack([_errors(scenario, group, law) for law, _ in _laws(scenario, group, False)])


def outcomes(scenario: Scenario, group: Group, n: Floats, lam: Floats) -> dict[str, Floats]:
    """By the names of `Curve`'s fields."""
    state, batches = group.state, []
    for held_out, training in _laws(scenario, group, True):
        assert training
        losses = scenario.loss.value(training.label, _stretched(scenario, group, training.score))
        found = {
            "test_error": _errors(scenario, group, held_out),
            "train_error": _errors(scenario, group, training),
            "train_loss": np.vecdot(training.weight, losses),
        }
        if scenario.teacher.task == "classification":
            wrong = (1 - np.sign(held_out.label * held_out.score)) / 2
            for name, label in (("positive_error", 1), ("negative_error", -1)):
                weight = held_out.weight * (held_out.label == label)
                found[name] = np.vecdot(weight, wrong) / weight.sum(axis=1)
        batches.append(found)
    columns = {name: np.hstack([batch[name] for batch in batches]) for name in found}
    columns |= {
        "V": state.V * (np.inf if group.regime == "max-margin" else 1),
        "q": state.q,
        "m": state.m,
    }
    columns["free_energy"] = n * columns["train_loss"] + np.where(lam > 0, lam * state.norm / 2, 0)
    if group.sparsity:
        columns["free_energy"] += group.sparsity.cost
        columns["nonzeros"] = group.sparsity.nonzeros
    if scenario.intercept:
        columns["intercept"] = state.offset
    return {name: with_true_limits(values) for name, values in columns.items()}


def _errors(scenario: Scenario, group: Group, law: Law) -> Floats:
    return scenario.metric(law.label, _stretched(scenario, group, law.score), law.weight)


def _stretched(scenario: Scenario, group: Group, score: Floats) -> Floats:
    return scenario.loss.at_max_margin(score) if group.regime == "max-margin" else score


def _laws(scenario: Scenario, group: Group, trained: bool) -> Iterator[tuple[Law, Law | None]]:
    """In batches that keep the nodes few."""
    rough, loss = scenario.metric.rough, group.loss
    channel = channel_for(scenario, loss, labelled=rough)
    step = min(8 if rough else 256, 256 if scenario.symmetric else channel.batch)
    for start in range(0, len(group.points), step):
        state = group.state.at(slice(start, start + step))
        if scenario.symmetric:
            yield (
                held_out_law(scenario, state),
                training_law(scenario, loss, state) if trained else None,
            )
        else:
            nodes = channel.sample(
                state._replace(doubt=state.doubt + 1e-280),
                32 if rough else 3 if loss.knows_stiffness or channel.batch < 8 else 16,
            )
            # At a peak the nodes are far out, but finite.
            score = np.where(np.isinf(state.q)[:, None], nodes.score * np.inf, nodes.score)
            yield (
                Law(nodes.label, score, nodes.weight),
                Law(nodes.label, nodes.fitted, nodes.weight),
            )
