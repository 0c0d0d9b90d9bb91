"""A spectrum in its original features, which any penalty but the ridge depends on."""

from typing import NamedTuple

import numpy as np

from curvecast.arrays import Floats
from curvecast.errors import InputError
from curvecast.gaussian.spectrum import Spectrum

_MOST_FEATURES = 1_000_000


class Coordinates(NamedTuple):
    """Ω = basis·diag(variances)·basisᵀ. Without a basis, the features are uncorrelated."""

    variances: Floats
    """(axes,), as are `cross` and `counts`."""
    cross: Floats
    """Along the basis."""
    counts: Floats
    """How many features are like each. `cross` is that of one of them."""
    basis: Floats | None = None
    """(features, axes)."""

    @classmethod
    def of(cls, model: Spectrum) -> "Coordinates":
        if not model.knows_features:
            raise InputError(
                "This model holds a spectrum but no features, so it has no weights to penalise, "
                "draw or test elsewhere. Build it with Spectrum(...), from_covariances, "
                "from_teacher or from_data, or give a RandomFeatureModel its weights."
            )
        counts = model.multiplicities
        if model.basis is None:
            return cls(model.eigenvalues, model.cross / np.sqrt(counts), counts)
        live = np.flatnonzero(model.eigenvalues > 0)
        variances = model.eigenvalues[live]
        cross = model.cross[live]
        basis = model.basis[:, live]
        # If each axis is one feature, the features are uncorrelated after all.
        if (np.count_nonzero(np.abs(basis) > 1e-12, axis=0) == 1).all():
            return cls(basis**2 @ variances, basis @ cross, np.ones(len(basis)))
        return cls(variances, cross, counts[live], basis)

    @property
    def features(self) -> int:
        return round(self.counts.sum()) if self.basis is None else len(self.basis)

    @property
    def best_weights(self) -> Floats:
        """Ω⁻¹c, along the basis."""
        return self.cross / np.where(self.variances > 0, self.variances, 1)

    def is_aligned_with(self, other: "Coordinates") -> bool:
        """Whether both are uncorrelated features, gathered into the same levels."""
        uncorrelated = self.basis is None and other.basis is None
        return uncorrelated and np.array_equal(self.counts, other.counts)

    def kinds(self) -> "Coordinates":
        """Of uncorrelated features: those with the same variance and cross, as one level."""
        kinds, kind = np.unique(self.variances + 1j * self.cross, return_inverse=True)
        counts = np.bincount(kind, self.counts).astype(float)
        return Coordinates(kinds.real.copy(), kinds.imag.copy(), counts)

    def expanded(self) -> "Coordinates":
        """With an entry for each feature."""
        if self.features > _MOST_FEATURES or (self.counts != np.round(self.counts)).any():
            raise InputError(
                f"This needs a weight a feature, so the multiplicities must be whole numbers "
                f"with a sum of at most {_MOST_FEATURES:,}. Theirs is {self.counts.sum():,.10g}."
            )
        variances = np.repeat(self.variances, self.counts.astype(int))
        cross = np.repeat(self.cross, self.counts.astype(int))
        return Coordinates(variances, cross, np.ones(len(cross)), self.basis)

    def to_axes(self, rows: Floats) -> Floats:
        return rows if self.basis is None else rows @ self.basis

    def to_features(self, rows: Floats) -> Floats:
        return rows if self.basis is None else rows @ self.basis.T
