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
_VALUES_A_BATCH = 350_000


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
        self._own_logits = self._logits.T.repeat(draws, axis=1)
        self._weight = self._shares[self._class] / draws
        self._noise = np.hstack([_whitened(classes - 1, draws, rng) for _ in range(classes)])
        self.fitted = np.zeros_like(self._noise)
        self.effective_draws = np.nan
        """How many draws carry the squared force."""

    def hats(self, state: MixtureState, n: float) -> MixtureHats:
        classes, width = state.M.shape
        precision = np.linalg.inv(state.V)
        held_out = state.M.T.repeat(self.draws, axis=1) + matrix_root(state.Q) @ self._noise
        compliance = np.zeros((classes, width, width))
        # A power of two, so that a batch holds whole classes or a part of one.
        batch = 2 ** int(np.log2(max(_VALUES_A_BATCH / width**2, 256)))
        run = min(batch, self.draws)
        for at in slices(len(self._class), batch):
            roots = self._prox(np.arange(len(self._class))[at], held_out, precision)
            by_class = roots.reshape(width, width, -1, run).transpose(2, 0, 1, 3)
            compliance[self._class[at][::run]] += (by_class @ by_class.mT).sum(axis=1) / self.draws
        force = self._own_logits - self._logits.T @ self._chances(self.fitted)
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
        """Newton's method on `fitted`. It gives the `_inverse_roots` of the Hessians."""
        first = active[0]
        by_class = self._pairs + precision[:, :, None]  # The chances sum to 1.
        roots = None
        for _ in range(_MOST_STEPS):
            z = self.fitted.take(active, axis=1)
            own = self._class[active]
            chances = self._chances(z)
            expected = self._logits.T @ chances
            spring = precision @ (z - held_out.take(active, axis=1))
            gradient = spring + expected - self._own_logits.take(active, axis=1)
            root = _inverse_roots(by_class, chances, expected)
            if roots is None or len(active) == roots.shape[2]:
                roots = root
            else:
                roots[:, :, active - first] = root
            step = -np.einsum("abn,an->bn", root, np.einsum("abn,bn->an", root, gradient))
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
                return roots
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


def _inverse_roots(by_class: Floats, chances: Floats, means: Floats) -> Floats:
    """Lower triangular R, with RᵀR the inverse of by_class·chances − means·meansᵀ, for each draw.

    For thousands of small matrices, Cholesky's method by rows is several times faster than LAPACK.
    """
    roots = np.zeros((len(means), *means.shape))
    for k in range(len(means)):
        row = by_class[k, : k + 1] @ chances - means[k] * means[: k + 1]
        known = roots[:k, :k]
        projection = np.einsum("abn,bn->an", known, row[:k])
        roots[k, k] = 1 / np.sqrt(row[k] - np.einsum("an,an->n", projection, projection))
        np.einsum("abn,an->bn", known, -roots[k, k] * projection, out=roots[k, :k])
    return roots
