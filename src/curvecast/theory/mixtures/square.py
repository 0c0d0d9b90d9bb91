"""The square loss on targets of ±1, which is RidgeClassifier. V is a multiple of the identity."""

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.theory.levels import Levels
from curvecast.theory.mixtures.scoring import normal_error
from curvecast.theory.mixtures.weights import MixtureHats, MixtureState, state_of
from curvecast.theory.square_loss import square_loss_state


def square_columns(
    scenario: MixtureScenario, levels: Levels, n: float, lam: float
) -> dict[str, float]:
    state = square_state(scenario, levels, n, lam)
    give = 1 + state.V[0, 0]
    misses = (scenario.targets - state.M) / give
    train_loss = (scenario.mixture.weights @ np.sum(misses**2, 1) + np.trace(state.Q) / give**2) / 2
    return {
        "test_error": normal_error(scenario, state.M, state.Q),
        "train_error": normal_error(scenario, scenario.targets - misses, state.Q / give**2),
        "train_loss": train_loss,
        "free_energy": n * train_loss + lam * state.squared_norm / 2,
    }


def square_state(scenario: MixtureScenario, levels: Levels, n: float, lam: float) -> MixtureState:
    # A label of pure unit noise shows V, and how far the weights scatter for each unit of residual.
    noise = square_loss_state(levels, 0.0, 1.0, np.full(1, n), np.full(1, lam / levels.unit))
    shares = scenario.mixture.weights
    targets = scenario.targets
    identity = np.eye(targets.shape[1])
    stiffness: Floats = n * shares / (1 + noise.V)
    hats = MixtureHats(stiffness[:, None, None] * identity, 0 * identity, 0 * targets)
    unscattered = state_of(scenario, hats, targets, lam)
    misses = targets - unscattered.M
    residual = ((misses.T * shares) @ misses + unscattered.Q) * (1 + noise.q)
    return state_of(scenario, hats._replace(Q=n * residual / (1 + noise.V) ** 2), targets, lam)
