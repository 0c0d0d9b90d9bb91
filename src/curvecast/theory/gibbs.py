"""Weights drawn with the density ∝ exp(−β·objective). The state describes their mean."""

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.scenario import Scenario
from curvecast.theory.channels import channel_for
from curvecast.theory.channels.tempered import TemperedLoss
from curvecast.theory.levels import Levels
from curvecast.theory.state import State

_AS_GOOD_AS_INFINITE = 1e17
_NEGLIGIBLE = 1e-13


def state_of_draw(state: State, beta: float) -> State:
    """A draw's score is the mean's, plus independent noise of the variance V/β."""
    thermal = state.V / beta
    q = state.q + thermal
    return state._replace(
        q=q,
        conditional_variance=state.conditional_variance + state.alignment**2 * thermal / q,
        residual_variance=state.residual_variance + thermal,
    )


def training_columns(scenario: Scenario, state: State) -> dict[str, Floats]:
    """A draw's training error and loss, and each sample's share of the free energy."""
    points = (state.floored().at(slice(k, k + 1)) for k in range(len(state.q)))
    rows = np.array([_trained(scenario, point) for point in points])
    return dict(zip(("train_error", "train_loss", "free_energy"), rows.T, strict=True))


def _trained(scenario: Scenario, state: State) -> tuple[float, float, float]:
    if np.isnan(state.q[0]):
        return np.nan, np.nan, np.nan
    loss = scenario.learner.loss
    tempered = TemperedLoss(loss, scenario.beta)
    labelled = scenario.task.is_classification or scenario.metric.rough
    nodes = channel_for(scenario, tempered, labelled=labelled).sample(state, 1)
    counted = nodes.weight > _NEGLIGIBLE
    label = nodes.label[counted]
    weight = nodes.weight[counted]
    V = np.full(len(label), state.V[0])
    cold = loss.respond(label, nodes.score[counted], V)
    tilt = tempered.tilt(label, cold, V, for_metric=True)
    scores = cold.fitted[tilt.sample, None] + tilt.shift
    labels = np.broadcast_to(label[tilt.sample, None], scores.shape)
    shares = weight[tilt.sample, None] * tilt.weight
    error = scenario.error(labels.ravel(), scores.ravel(), shares.ravel())
    free_energy = tempered.free_energy(label, cold, tilt, nodes.force[counted], V)
    mean_loss = np.vdot(shares, loss.value(labels, scores))
    return float(error), float(mean_loss), float(weight @ free_energy)


def weights_entropy_term(
    scenario: Scenario, levels: Levels, V: Floats, V_hat: Floats, lam: Floats
) -> Floats | None:
    """The weights' part of −log Z/β, beside their mean's penalty. None if they are endless."""
    spectrum = scenario.spectrum
    features = spectrum.multiplicities.sum() if spectrum.basis is None else len(spectrum.basis)
    if features > _AS_GOOD_AS_INFINITE:
        return None
    lam = levels.proper(lam)
    sharpness = scenario.beta / (2 * np.pi)
    stiffening = np.log1p(np.outer(V_hat * levels.unit / lam, levels.variances)) @ levels.counts
    log_determinant = features * np.log(sharpness * lam) + stiffening
    if scenario.learner.intercept:
        log_determinant += np.log(sharpness * V_hat)
    return (log_determinant - V * V_hat) / (2 * scenario.beta)
