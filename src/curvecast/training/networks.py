"""One trial on real random features: real inputs, real layers, and real ensembles."""

from collections.abc import Callable
from functools import partial

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import InputError
from curvecast.gaussian.activations import as_activation
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario
from curvecast.resources import require_memory
from curvecast.training.fits import Fit
from curvecast.training.learning import judged, learn
from curvecast.training.outcome import ScoredFit, draw_labels, summarised
from curvecast.training.sampler import Posterior

_TEST_SAMPLES = 4000
_TEST_BATCH = 500


def require_buildable(scenario: Scenario, network: RandomFeatureModel, n: int) -> None:
    if np.inf in network.widths or (scenario.ensemble and scenario.ensemble.size == np.inf):
        raise InputError(
            "Real training needs a finite width and a finite ensemble. Use large ones."
        )
    width = max(network.widths)
    inputs = network.input_dim
    fan_in = max(inputs, *network.widths[:-1], 0)
    needed = 8 * (width * (fan_in + 4 * max(n, _TEST_BATCH)) + inputs * (n + _TEST_SAMPLES))
    require_memory(needed, f"Training at the width {width:,} on {n:,} samples", "Use less.")


def network_trial(
    scenario: Scenario, network: RandomFeatureModel, n: int, lam: float, rng: np.random.Generator
) -> dict[str, float] | None:
    inputs: Floats = rng.standard_normal((n + _TEST_SAMPLES, int(network.input_dim)))
    field = _field(network, inputs, rng)
    labels = draw_labels(scenario, field, rng)
    rows = []
    members: list[ScoredFit] = []
    for _ in range(int(scenario.ensemble.size) if scenario.ensemble else 1):
        features = _random_map(network, rng)
        X = features(inputs[:n])
        posterior = learn(scenario, X, labels[:n], lam, rng)
        if posterior is None:
            return None
        scored = partial(_scored, features=features, X=X, inputs=inputs, labels=labels)
        members.append(scored(posterior.mean))
        rows.append(_summary(scenario, posterior, members[-1], scored, field[n:], lam))
    found = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    if scenario.ensemble:
        scores = np.array([member.test_scores for member in members])
        signs = np.sign(scores)
        combined = np.sign(signs.sum(axis=0)) if scenario.ensemble.votes else scores.mean(axis=0)
        together = summarised(scenario, members[0]._replace(test_scores=combined), lam)
        for name in together.keys() & {"test_error", "positive_error", "negative_error"}:
            found[name] = together[name]
        found["variance"] = float(scores.var(axis=0, ddof=1).mean())
        found["disagreement"] = float(signs.var(axis=0, ddof=1).mean() / 2)
    return found


def _summary(
    scenario: Scenario,
    posterior: Posterior,
    of_mean: ScoredFit,
    scored: Callable[[Fit], ScoredFit],
    test_field: Floats,
    lam: float,
) -> dict[str, float]:
    def judge(fit: Fit) -> dict[str, float]:
        member = of_mean if fit is posterior.mean else scored(fit)
        offset = float(member.test_scores.mean())
        centred = member.test_scores - offset
        overlaps = {"q": float(np.mean(centred**2)), "m": float(np.mean(centred * test_field))}
        return summarised(scenario, member, lam) | overlaps | {"intercept": offset}

    return judged(posterior, judge)


def _scored(
    fit: Fit, features: Callable[[Floats], Floats], X: Floats, inputs: Floats, labels: Floats
) -> ScoredFit:
    """The last of the `inputs`, (samples, input_dim), are the test samples. X holds the others."""
    n = len(X)
    batches = np.split(inputs[n:], _TEST_SAMPLES // _TEST_BATCH)
    test_scores = np.hstack([features(batch) @ fit.weights for batch in batches]) + fit.offset
    return ScoredFit(fit.weights, labels[:n], X @ fit.weights + fit.offset, labels[n:], test_scores)


def _random_map(
    network: RandomFeatureModel, rng: np.random.Generator
) -> Callable[[Floats], Floats]:
    layers = network.draw_weights(rng)
    activation = as_activation(network.activation)

    def features(values: Floats) -> Floats:
        for weights in layers:
            values = activation(values @ weights.T)
        return values / np.sqrt(values.shape[1])

    return features


def _field(network: RandomFeatureModel, inputs: Floats, rng: np.random.Generator) -> Floats:
    if network.teacher_activation is None:
        return inputs @ network.direction
    width = int(network.teacher_width or network.input_dim)
    weights = rng.normal(0, inputs.shape[1] ** -0.5, (width, inputs.shape[1]))
    hidden = as_activation(network.teacher_activation)(inputs @ weights.T)
    field = hidden @ rng.choice([-1.0, 1.0], width)
    return (field - field.mean()) / field.std()
