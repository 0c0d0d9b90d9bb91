"""From the law of the scores to the hats, for softmax, over frozen quasi-random draws.

A common shift of the logits changes nothing, so the scores are the classes − 1 other directions.
Arrays of draws have them on the last axis, class after class.
"""

import numpy as np
from scipy.special import ndtri

from curvecast.arrays import TINY, Floats, Indices, slices
from curvecast.errors import NotConvergedError
from curvecast.gaussian.mixture import MixtureScenario
from curvecast.theory.mixtures.scoring import matrix_root
from curvecast.theory.mixtures.weights import MixtureHats, MixtureState

_LAST_STEP = 3e-3
"""Newton's next would be about its square."""
_MOST_STEPS = 200
_VALUES_IN_CACHE = 60_000


def logits_of_scores(classes: int) -> Floats:
    """(classes, classes − 1). Two classes have one weight vector, as in scikit-learn."""
    if classes == 2:
        return np.array([[-0.5], [0.5]])
    return np.linalg.qr(np.eye(classes) - 1 / classes)[0][:, :-1]


class Softmax:
    """It keeps the last fitted scores, as the start of the next prox."""

    def __init__(self, scenario: MixtureScenario, draws: int, rng: np.random.Generator) -> None:
        """`draws` is for each class, and a power of two."""
        self._shares = scenario.mixture.weights
        classes = len(self._shares)
        self.draws = draws
        self._logits = logits_of_scores(classes)
        self._pairs = np.einsum("ka,kb->abk", self._logits, self._logits)
        self._class = np.repeat(np.arange(classes), draws)
        self._weight = self._shares[self._class] / draws
        self._noise = np.hstack([_whitened(classes - 1, draws, rng) for _ in range(classes)])
        self.fitted = np.zeros_like(self._noise)
        self.effective_draws = np.nan
        """How many draws carry the squared force."""

    def hats(self, state: MixtureState, n: float) -> MixtureHats:
        classes, width = state.M.shape
        precision = np.linalg.inv(state.V)
        held_out = state.M.T[:, self._class] + matrix_root(state.Q) @ self._noise
        compliance = np.zeros((classes, width, width))
        for at in slices(len(self._class), max(_VALUES_IN_CACHE // width**2, 256)):
            inverse = self._prox(np.arange(len(self._class))[at], held_out, precision)
            members = self._class[at, None] == np.arange(classes)
            compliance += np.moveaxis(inverse @ (members / self.draws), -1, 0)
        force = self._logits.T[:, self._class] - self._logits.T @ self._chances(self.fitted)
        power = self._weight * np.sum(force**2, axis=0)
        self.effective_draws = power.sum() ** 2 / (power @ power + TINY)
        counts = n * self._shares
        return MixtureHats(
            V=counts[:, None, None] * (precision - precision @ compliance @ precision),
            Q=n * (force * self._weight) @ force.T,
            m=counts[:, None] * force.reshape(width, classes, -1).mean(axis=2).T,
        )

    @property
    def train_loss(self) -> float:
        return float(self._weight @ self._losses(self.fitted, self._class))

    def _prox(self, active: Indices, held_out: Floats, precision: Floats) -> Floats:
        """Newton's method on `fitted`. It gives the inverse Hessians, (width, width, draws)."""
        first = active[0]
        inverses = np.empty((*precision.shape, len(active)))
        for _ in range(_MOST_STEPS):
            z = self.fitted[:, active]
            own = self._class[active]
            chances = self._chances(z)
            expected = self._logits.T @ chances
            spring = precision @ (z - held_out[:, active])
            gradient = spring + expected - self._logits.T[:, own]
            hessian = self._pairs @ chances - expected[:, None] * expected + precision[:, :, None]
            inverse = _inverted(hessian)
            inverses[:, :, active - first] = inverse
            step = -np.einsum("abn,bn->an", inverse, gradient)
            length = np.abs(step).max(axis=0)
            if not np.isfinite(length).all():
                break
            far = length > 0.5
            if far.any():
                parts = z[:, far], step[:, far], spring[:, far], own[far]
                step[:, far] *= self._safe_shares(*parts, precision)
            self.fitted[:, active] = z + step
            active = active[length > _LAST_STEP]
            if not len(active):
                return inverses
        self.fitted[:] = 0
        raise NotConvergedError("The prox of softmax did not converge.")

    def _safe_shares(
        self, z: Floats, step: Floats, spring: Floats, own: Indices, precision: Floats
    ) -> Floats:
        """How much of each step to take, so that the prox's objective falls."""
        before = self._losses(z, own)
        slope = np.sum(step * spring, axis=0)
        curvature = np.sum(step * (precision @ step), axis=0)
        shares = np.ones(len(own))
        for _ in range(40):
            spring_change = shares * (slope + shares * curvature / 2)
            worse = self._losses(z + shares * step, own) + spring_change > before
            if not worse.any():
                break
            shares[worse] /= 3
        return shares

    def _chances(self, scores: Floats) -> Floats:
        logits = self._logits @ scores
        odds = np.exp(logits - logits.max(axis=0))
        return odds / odds.sum(axis=0)

    def _losses(self, scores: Floats, own: Indices) -> Floats:
        logits = self._logits @ scores
        logits -= logits.max(axis=0)
        return np.log(np.exp(logits).sum(axis=0)) - logits[own, np.arange(len(own))]


def _whitened(width: int, draws: int, rng: np.random.Generator) -> Floats:
    """Normal draws, (width, draws), whose first two moments are exact."""
    from scipy.stats import qmc

    noise = ndtri(qmc.Sobol(width, bits=52, rng=rng).random(draws)).T
    noise -= noise.mean(axis=1, keepdims=True)
    return np.linalg.solve(matrix_root(noise @ noise.T / draws), noise)


def _inverted(matrices: Floats) -> Floats:
    """Gauss–Jordan in place, on positive definite matrices along the last axis.

    For thousands of small ones this is several times faster than LAPACK.
    """
    for k in range(len(matrices)):
        column = matrices[:, k].copy()
        matrices[:, k] = 0
        matrices[k, k] = 1
        row = matrices[k] / column[k]
        matrices -= column[:, None] * row
        matrices[k] = row
    return matrices
