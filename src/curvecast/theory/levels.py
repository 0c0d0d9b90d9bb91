"""A spectrum as the solver sums over it, and the student that an ℓ2 penalty gives."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.spectrum import Spectrum
from curvecast.numerics.compression import PANEL, compress
from curvecast.theory.state import State


@dataclass(frozen=True)
class Levels:
    """The non-zero eigenvalues in units of the largest. Penalties take the same unit."""

    unit: float
    variances: Floats
    counts: Floats
    powers: Floats
    """cross²/eigenvalue: the variance of the teacher's field that each level explains."""
    rank: float
    unseen: float
    """The variance that none explains, with the label noise."""

    @classmethod
    def of(cls, spectrum: Spectrum, noise: float, panel: float = PANEL) -> Self:
        live = spectrum.eigenvalues > 0
        eigenvalues, counts = spectrum.eigenvalues[live], spectrum.multiplicities[live]
        powers = (spectrum.cross[live] / np.sqrt(eigenvalues)) ** 2
        unit = float(eigenvalues.max())
        variances, weights, shares = compress(eigenvalues / unit, counts, powers, panel=panel)
        return cls(unit, variances, weights, shares, spectrum.rank, spectrum.unseen + noise)

    def student(
        self, V: Floats, learnt: Floats, missed: Floats, gain: Floats, scatter: Floats
    ) -> State:
        """The state of a score h = gain·Σ learnt·(a level's part of ν) + independent scatter.

        `missed` is 1 − gain·learnt, which the caller has without cancellation.
        """
        total, squares, gained = self.powers.sum(), learnt * learnt, gain * gain
        overlap = learnt @ self.powers
        q = scatter + gained * (squares @ self.powers)
        unevenness = (learnt - overlap[:, None] / (total or 1)) ** 2 @ self.powers
        informative = (q > 0) & (q < np.inf)
        doubt = self.unseen + total * np.where(informative, (scatter + gained * unevenness) / q, 1)
        distance = self.unseen + scatter + missed**2 @ self.powers
        weights = squares / self.variances
        norm = gained * (weights @ self.powers) + scatter * (weights @ self.counts) / (
            squares @ self.counts
        )
        return State(V, q, gain * overlap, doubt, distance, norm / self.unit, np.zeros(len(q)))
