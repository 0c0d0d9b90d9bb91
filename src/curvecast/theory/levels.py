"""A spectrum as the solver sums over it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curvecast.arrays import Floats
from curvecast.gaussian.spectrum import Spectrum
from curvecast.numerics.compression import PANEL, compress


@dataclass(frozen=True)
class Levels:
    """The measure μ of (2.2), as weighted nodes. Each array has the shape (levels,)."""

    unit: float
    """The largest eigenvalue."""
    variances: Floats
    """The non-zero eigenvalues ω, in that unit. A penalty that is added to them takes it too."""
    counts: Floats
    powers: Floats
    """cross²/eigenvalue: the variance of the teacher's field that each level explains."""
    rank: float
    unseen: float
    """The variance that none explains, with the label noise."""

    @classmethod
    def of(cls, spectrum: Spectrum, noise: float, panel: float = PANEL) -> Self:
        live = spectrum.eigenvalues > 0
        eigenvalues = spectrum.eigenvalues[live]
        powers: Floats = (spectrum.cross[live] / np.sqrt(eigenvalues)) ** 2
        unit = float(eigenvalues.max())
        variances, counts, powers = compress(
            eigenvalues / unit, spectrum.multiplicities[live], powers, panel=panel
        )
        return cls(unit, variances, counts, powers, spectrum.rank, spectrum.unseen + noise)

    def proper(self, lam: Floats | float) -> Floats:
        """lam, or for zero a negligible one, so that a Gaussian of that precision exists."""
        return np.where(lam > 0, lam, 1e-10 * self.unit)

    @property
    def trace(self) -> float:
        """Σ ω, in the levels' unit."""
        return float(self.variances @ self.counts)
