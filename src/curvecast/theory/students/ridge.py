"""The weights under the ridge penalty alone: the left half of (2.8)."""

from collections.abc import Iterator

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.gaussian.coordinates import Coordinates
from curvecast.theory.levels import Levels
from curvecast.theory.state import Hats, State
from curvecast.theory.students.base import Student, WeightSpread


class RidgeStudent(Student):
    knows_slopes = True

    def state(self, hats: Hats, lam: Floats, index: Indices) -> State:
        gains, shrunk = self._filters(hats, lam)
        missed = shrunk + (hats.V - hats.m)[:, None] * gains
        V = gains @ self.levels.counts
        scatter = hats.q * (gains**2 @ self.levels.counts)
        return shrunk_state(self.levels, V, hats.m, gains, missed, scatter)

    def slopes(self, hats: Hats, lam: Floats, *, tied: bool) -> Floats:
        counts = self.levels.counts
        powers = self.levels.powers
        gains, shrunk = self._filters(hats, lam)
        squares = gains * gains  # −∂gains/∂V̂
        cubes = squares * gains
        scatter_by_V_hat = -2 * hats.q * (cubes @ counts)
        slopes = np.zeros((len(lam), 2, 2) if tied else (len(lam), 3, 3))
        slopes[:, 1, 1] = squares @ counts
        slopes[:, 0, 0] = -slopes[:, 1, 1]
        if tied:
            slopes[:, 1, 0] = scatter_by_V_hat - 2 * ((shrunk**2 * gains) @ powers)
        else:
            slopes[:, 1, 0] = scatter_by_V_hat - 2 * hats.m**2 * (cubes @ powers)
            slopes[:, 2, 0] = -hats.m * (squares @ powers)
            slopes[:, 1, 2] = -2 * slopes[:, 2, 0]
            slopes[:, 2, 2] = gains @ powers
        return slopes

    def sparsity(self, hats: Hats, lam: Floats, index: Indices) -> None:
        return None

    def spreads(self, space: Coordinates, hats: Hats, lam: Floats) -> Iterator[WeightSpread]:
        for V_hat, q_hat, m_hat, penalty in zip(*hats, lam, strict=True):
            curvature = np.where(space.variances > 0, penalty + V_hat * space.variances, 1)
            mean = space.to_features(m_hat * space.cross / curvature)
            yield WeightSpread(mean[None], q_hat * space.variances / curvature**2)

    def _filters(self, hats: Hats, lam: Floats) -> tuple[Floats, Floats]:
        """ω/(λ + V̂ω) and λ/(λ + V̂ω), each (points, levels)."""
        lam = lam[:, None] / self.levels.unit
        curvature = lam + hats.V[:, None] * self.levels.variances
        return self.levels.variances / curvature, lam / curvature


def shrunk_state(
    levels: Levels, V: Floats, scale: Floats, gains: Floats, missed: Floats, scatter: Floats
) -> State:
    """The state of h = scale·Σ gains·(a level's part of ν) + noise of the variance `scatter`.

    `gains` and `missed` are (points, levels). The latter is 1 − scale·gains, which the caller has
    without cancellation. All else is (points,).
    """
    signal = levels.powers.sum()
    squares = gains * gains
    overlap = gains @ levels.powers
    q = scatter + scale**2 * (squares @ levels.powers)
    # The part of h that is no multiple of the best linear score.
    unevenness = (gains - overlap[:, None] / (signal or 1)) ** 2 @ levels.powers
    stray_share = np.where((q > 0) & (q < np.inf), (scatter + scale**2 * unevenness) / q, 1)
    per_weight = squares / levels.variances
    scatter_norm = scatter * (per_weight @ levels.counts) / (squares @ levels.counts)
    return State(
        V=V,
        q=q,
        m=scale * overlap,
        conditional_variance=levels.unseen + signal * stray_share,
        residual_variance=levels.unseen + scatter + missed**2 @ levels.powers,
        squared_norm=(scale**2 * (per_weight @ levels.powers) + scatter_norm) / levels.unit,
        offset=np.zeros(len(q)),
    )
