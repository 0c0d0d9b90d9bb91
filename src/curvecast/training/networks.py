"""One trial on real random features: real inputs, real layers, and real ensembles."""

from collections.abc import Callable

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import InputError
from curvecast.gaussian.activations import as_activation
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario
from curvecast.resources import require_memory
from curvecast.training.fits import train
from curvecast.training.outcome import Outcome, draw_labels, summarised

_TEST_SAMPLES, _TEST_BATCH = 4000, 500


def require_buildable(scenario: Scenario, network: RandomFeatureModel, n: int) -> None:
    if np.inf in network.widths or (scenario.ensemble and scenario.ensemble.size == np.inf):
        raise InputError(
            "Real training needs a finite width and a finite ensemble. Use large ones."
        )
    width, inputs = max(network.widths), network.input_dim
    fan_in = max(inputs, *network.widths[:-1], 0)
    needed = 8 * (width * (fan_in + 4 * max(n, _TEST_BATCH)) + inputs * (n + _TEST_SAMPLES))
    require_memory(needed, f"Training at the width {width:,} on {n:,} samples", "Use less.")


def network_trial(
    scenario: Scenario, network: RandomFeatureModel, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    inputs: Floats = rng.standard_normal((n + _TEST_SAMPLES, int(network.input_dim)))
    field = _field(network, inputs, rng)
    labels = draw_labels(scenario, field, rng)
    members = []
    for _ in range(int(scenario.ensemble.size) if scenario.ensemble else 1):
        features = _random_map(network, rng)
        X = features(inputs[:n])
        fit = train(
            scenario.loss,
            X,
            labels[:n],
            lam,
            intercept=scenario.intercept,
            penalty=scenario.penalty,
        )
        if fit is None:
            return None
        batches = np.split(inputs[n:], _TEST_SAMPLES // _TEST_BATCH)
        score = np.hstack([features(batch) @ fit.weights for batch in batches]) + fit.offset
        members.append(
            Outcome(fit.weights, labels[:n], X @ fit.weights + fit.offset, labels[n:], score)
        )
    scores = np.array([member.score for member in members])
    centred = scores - scores.mean(axis=1, keepdims=True)
    rows = [summarised(scenario, member, lam) for member in members]
    found = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    found |= {"q": float(np.mean(centred**2)), "m": float(np.mean(centred * field[n:]))}
    found["intercept"] = float(scores.mean())
    if scenario.ensemble:
        combined = (
            np.sign(np.sign(scores).sum(axis=0)) if scenario.ensemble.votes else scores.mean(axis=0)
        )
        together = summarised(scenario, members[0]._replace(score=combined), lam)
        found |= {
            name: together[name] for name in ("test_error", "positive_error", "negative_error")
        }
        found["variance"] = float(scores.var(axis=0, ddof=1).mean())
        found["disagreement"] = float(np.sign(scores).var(axis=0, ddof=1).mean() / 2)
    return found


def _random_map(
    network: RandomFeatureModel, rng: np.random.Generator
) -> Callable[[Floats], Floats]:
    layers, activation = network.draw_weights(rng), as_activation(network.activation)

    def features(values: Floats) -> Floats:
        for weights in layers:
            values = activation(values @ weights.T)
        return values / np.sqrt(values.shape[1])

    return features


def _field(network: RandomFeatureModel, inputs: Floats, rng: np.random.Generator) -> Floats:
    if network.teacher_activation is None:
        return inputs @ network.direction
    shape = int(network.teacher_width or network.input_dim), inputs.shape[1]
    hidden = as_activation(network.teacher_activation)(
        inputs @ rng.normal(0, shape[1] ** -0.5, shape).T
    )
    field = hidden @ rng.choice([-1.0, 1.0], shape[0])
    return (field - field.mean()) / field.std()
