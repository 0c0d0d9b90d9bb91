"""The Gaussian covariate model of a data set, in the eigenbasis of the student's features."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_count, as_floats, as_number, as_numeric, require_each
from curvecast.data.dense import as_features, gram_features
from curvecast.data.kernels import kernel_matrix
from curvecast.data.labels import as_real_labels
from curvecast.data.matrices import (
    as_symmetric,
    precision_of,
    rescaled_eigenpairs,
    semidefinite_eigenpairs,
)
from curvecast.errors import InputError, warn
from curvecast.gaussian.kernels import sphere_levels
from curvecast.gaussian.latent import Latent
from curvecast.gaussian.layers import last_layer
from curvecast.gaussian.prior import PriorArgument, RandomTeacher, as_prior
from curvecast.numerics.device import Device, as_device
from curvecast.numerics.principal import graded_svd, principal_axes
from curvecast.numerics.quadrature import panels

_MOST_LISTED = 1_000_000
_HEAD = 10_000
_MOST_MODES = 1e30
_EPSILON = np.finfo(float).eps
_LEAST_SPHERE = 10


class Means(NamedTuple):
    """Of the rows that a spectrum was built from."""

    features: Floats
    field: float
    centred: "Spectrum | None"
    """The moments about these means. None if no feature varies."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Spectrum:
    """Uncentred second moments of the features and of the teacher's field ν.

    Args:
        eigenvalues: The variance of each uncorrelated feature.
        cross: E[ν·feature] for each. For a level with a multiplicity, its norm over the level.
        rho: E[ν²].
        multiplicities: How many features share each eigenvalue. One each by default.
    """

    eigenvalues: Floats
    cross: Floats
    rho: float
    multiplicities: Floats
    unseen: float
    """The part of `rho` that no linear function of the features explains."""
    basis: Floats | None = field(default=None)
    """The eigenvectors as columns, when it was built from features or their covariance."""
    knows_features: bool = field(default=True)
    """False if only the spectrum is known, as for a kernel. It then has no weights to speak of."""
    means: Means | None = field(default=None)
    """Where they are known. An intercept takes them up."""
    averaged_over: RandomTeacher | None = field(default=None)
    """The teacher of `random_teacher`."""
    latent: Latent | None = field(default=None)
    """What the features are a nonlinear map of, where that is known."""
    samples: int = field(default=0)
    """How many rows the moments were taken from. Zero for a model that is given outright."""

    def __init__(
        self,
        eigenvalues: ArrayLike,
        cross: ArrayLike,
        rho: float,
        multiplicities: ArrayLike | None = None,
    ) -> None:
        levels = as_floats("eigenvalues", eigenvalues)
        overlaps = as_floats("cross", cross)
        rho = as_number("rho", rho)
        counts = np.ones_like(levels)
        if multiplicities is not None:
            counts = as_floats("multiplicities", multiplicities)
        for name, values in (("cross", overlaps), ("multiplicities", counts)):
            if len(values) != len(levels):
                raise InputError(
                    f"{name} has {len(values)} entries, but eigenvalues has {len(levels)}. "
                    "Give one for each eigenvalue."
                )
        require_each("multiplicities", counts, counts > 0, "positive")
        if levels.max() <= 0 <= levels.min():
            raise InputError("Every eigenvalue is zero, so the features carry nothing to learn.")
        round_off = 64 * precision_of(eigenvalues) * levels.max()
        semidefinite = "zero or positive, as a covariance is positive semidefinite"
        require_each("eigenvalues", levels, levels >= -round_off, semidefinite)
        # Round-off is symmetric about zero, so the negative eigenvalues show how far it reaches.
        # A few of them can understate it, but only within what an eigensolver resolves.
        reach = max(-levels.min(), 0)
        resolution = 8 * _EPSILON * levels.max()
        null = levels <= np.clip(resolution, 2 * reach, 16 * reach)
        stray = null & (overlaps**2 > np.maximum(levels, round_off) * rho)
        require_each("cross", overlaps, ~stray, "zero where the eigenvalue is zero")
        levels[null] = 0
        overlaps[null] = 0

        explained = float(np.sum((overlaps[~null] / np.sqrt(levels[~null])) ** 2))
        if explained > rho * (1 + max(1e-9, 8 * precision_of(eigenvalues, cross))):
            raise _too_much_explained(explained, rho)
        unseen = rho - explained if rho - explained > 16 * _EPSILON * rho else 0.0
        for array in (levels, overlaps, counts):
            array.flags.writeable = False
        vars(self).update(
            eigenvalues=levels, cross=overlaps, rho=rho, multiplicities=counts, unseen=unseen
        )

    @classmethod
    def from_covariances(
        cls, covariance: ArrayLike, cross: ArrayLike, rho: float, *, device: str | None = None
    ) -> Self:
        """From Ω = E[vvᵀ], the vector E[νv], and E[ν²]. With a `device`, torch diagonalises Ω."""
        overlaps = as_floats("cross", cross)
        return cls._diagonalise("covariance", covariance, overlaps, rho, as_device(device))

    @classmethod
    def from_teacher(
        cls, omega: ArrayLike, psi: ArrayLike, phi: ArrayLike, theta: ArrayLike
    ) -> Self:
        """From Ω = E[vvᵀ], Ψ = E[uuᵀ], Φ = E[uvᵀ] and the teacher's weights, with ν = θ·u."""
        teacher, _ = as_symmetric("psi", psi)
        joint = as_floats("phi", phi, ndim=2)
        weights = as_floats("theta", theta)
        if len(weights) != len(teacher):
            raise InputError(f"theta has {len(weights)} entries, but psi is {teacher.shape}.")
        features = len(np.atleast_1d(as_numeric("omega", omega)))
        _require_joint_shape(joint, (len(teacher), features))
        semidefinite_eigenpairs("psi", psi)
        rho = max(float(weights @ teacher @ weights), 0.0)
        return cls._diagonalise("omega", omega, joint.T @ weights, rho)

    @classmethod
    def from_data(cls, X: ArrayLike, y: ArrayLike) -> Self:
        """Take the rows as the whole population, with ν = y.

        This is the paper's Theorem 3 and (3.5), which hold for sizes far below len(X).
        `forecast` corrects for a finite data set.
        """
        features = as_features(X)
        labels = as_real_labels(y, len(features))
        spectrum = cls._of_rows(features, labels, centre=False)
        if spectrum is None:
            raise InputError("X is zero throughout, so the features carry nothing to learn.")
        spectrum._note_means(features, labels)
        return spectrum if features.shape[1] == np.shape(X)[1] else spectrum.featureless()

    @classmethod
    def _of_rows(cls, features: Floats, labels: Floats, *, centre: bool) -> Self | None:
        principal = principal_axes(features, labels[:, None], centre=centre)
        if not len(principal.energies):
            return None
        eigenvalues = principal.energies / len(labels)
        cross = principal.projections[:, 0] * np.sqrt(principal.energies) / len(labels)
        rho = float(np.mean(labels**2))
        basis = principal.axes
        if basis is None:
            rows = features - features.mean(axis=0, dtype=float) if centre else features
            basis = rows.T @ (principal.coordinates() / principal.energies)
        # On the rows' own moments, any excess over rho is round-off.
        return cls._within_rho(eigenvalues, cross, rho, basis, slack=np.inf)

    def _note_means(self, features: Floats, labels: Floats) -> None:
        feature_means = features.mean(axis=0, dtype=float)
        label_mean = float(labels.mean())
        live = self.eigenvalues > 0
        along_axes = feature_means if self.basis is None else feature_means @ self.basis
        centred: Spectrum | None
        if np.sum(along_axes[live] ** 2 / self.eigenvalues[live]) < 1e-10:  # Centred already.
            variance = float(labels.var())
            centred = self._within_rho(self.eigenvalues, self.cross, variance, self.basis, np.inf)
        else:  # Taking the means off the moments would lose the digits of a small spread.
            centred = self._of_rows(features, labels - label_mean, centre=True)
        vars(self)["means"] = Means(feature_means, label_mean, centred)
        for spectrum in (self, centred or self):
            vars(spectrum)["samples"] = len(labels)

    def centred(self) -> "Spectrum":
        """As a learner with an intercept sees it. Without `means`, it counts as centred already."""
        if self.means is None:
            return self
        if self.means.centred is None:
            raise InputError("Every feature is constant, so an intercept leaves nothing to learn.")
        return self.means.centred

    @classmethod
    def from_kernel(
        cls, K: ArrayLike, y: ArrayLike, *, kernel: str = "precomputed", gamma: float | None = None
    ) -> Self:
        """As `from_data`, for the features whose Gram matrix is K.

        With the name of a `kernel_matrix` kernel, K holds the rows themselves.
        """
        if kernel != "precomputed":
            K = kernel_matrix(K, kernel, gamma=gamma)
        elif gamma is not None:
            raise InputError("gamma belongs to a named kernel, not to a precomputed one.")
        features = gram_features("K", K)
        labels = as_real_labels(y, len(features), "K")
        cross = features.T @ labels / len(labels)
        rho = float(np.mean(labels**2))
        eigenvalues = np.mean(features**2, axis=0)
        spectrum = cls._within_rho(eigenvalues, cross, rho, None, slack=np.inf)
        spectrum._note_means(features, labels)
        return spectrum.featureless()

    @classmethod
    def power_law(cls, d: int, *, decay: float, target_decay: float) -> Self:
        """Eigenvalues i^−decay, and a fully learnable target with power i^−target_decay.

        Past a million modes, all but the first 10,000 are gathered into a few levels.
        """
        if as_count("d", d) > _MOST_MODES:
            raise InputError(f"d is {d:.3g}; the limit is {_MOST_MODES:g}.")
        index = np.arange(1.0, (d if d <= _MOST_LISTED else _HEAD) + 1)
        counts = np.ones(len(index))
        if d > _MOST_LISTED:
            tail = np.log([[_HEAD + 0.5, float(d) + 0.5]])
            (logs,), (widths,) = panels(tail, 2 * int(np.log(float(d))))
            index = np.r_[index, np.exp(logs)]
            counts = np.r_[counts, widths * np.exp(logs)]
        eigenvalues = index ** -as_number("decay", decay)
        power = counts * index ** -as_number("target_decay", target_decay)
        power[eigenvalues == 0] = 0
        return cls(eigenvalues, np.sqrt(eigenvalues) * np.sqrt(power), float(power.sum()), counts)

    @classmethod
    def on_sphere(
        cls, kernel: str | Callable[[Floats], Any], dimension: int, powers: ArrayLike
    ) -> Self:
        """A dot-product kernel, on unit vectors that are uniform in `dimension` coordinates.

        Args:
            kernel: A function of the cosine, or the name of a `kernel_matrix` kernel.
            powers: The target's variance in the harmonics of degree 0, 1, 2, …
        """
        wanted = as_floats("powers", powers)
        require_each("powers", wanted, wanted >= 0, "zero or positive")
        eigenvalues, counts = sphere_levels(kernel, as_count("dimension", dimension, minimum=2))
        if dimension < _LEAST_SPHERE:
            warn(
                f"In {dimension} dimensions the harmonics are far from Gaussian, and this model's "
                f"error can be too low by a third or more. It needs about {_LEAST_SPHERE} or more. "
                "Use forecast on sampled rows."
            )
        # The last level stands for all higher degrees, whose power is as good as noise.
        known = min(len(wanted), len(counts) - 1)
        power = np.zeros(len(counts))
        power[:known] = wanted[:known]
        cross = np.sqrt(eigenvalues * power)
        spectrum = cls(eigenvalues, cross, float(wanted.sum()), counts).featureless()
        return spectrum.mapped_from(Latent(np.sqrt(power), counts))

    @classmethod
    def random_teacher(
        cls,
        omega: ArrayLike,
        psi: ArrayLike | None = None,
        phi: ArrayLike | None = None,
        *,
        prior: PriorArgument | None = None,
    ) -> Self:
        """`from_teacher`, averaged over θ = p independent weights/√p. By default psi = phi = omega.

        Args:
            prior: The weights' law, standard normal by default: a function (rng, size) -> weights,
                a frozen SciPy distribution, or a list of equally likely values.
        """
        if (psi is None) != (phi is None):
            raise InputError("Give psi and phi together, or neither.")
        eigenvalues, basis, _ = semidefinite_eigenpairs("omega", omega)
        joint: Floats
        if psi is None or phi is None:
            covariance, _ = as_symmetric("omega", omega)
            joint = basis * eigenvalues
        else:
            semidefinite_eigenpairs("psi", psi)
            covariance, _ = as_symmetric("psi", psi)
            joint = as_floats("phi", phi, ndim=2)
            _require_joint_shape(joint, (len(covariance), len(basis)))
            joint = joint @ basis * (eigenvalues > 0)
        law = None if prior is None else as_prior(prior)
        teacher = RandomTeacher(law, basis, joint, covariance)
        squares, rho = teacher.mean_squares()
        spectrum = cls._within_rho(
            eigenvalues, np.sqrt(squares), rho, None, slack=1e-6 * rho, shortfall=1e-12 * rho
        )
        vars(spectrum)["averaged_over"] = teacher
        return spectrum.featureless()

    def with_drawn_teacher(self, rng: np.random.Generator, *, stratified: bool) -> "Spectrum":
        """One of the models that `random_teacher` averages."""
        teacher = self.averaged_over
        assert teacher
        theta = teacher.draw(rng, stratified=stratified)
        rho = max(float(theta @ teacher.psi @ theta), 0.0)
        cross = theta @ teacher.joint
        return self._within_rho(self.eigenvalues, cross, rho, teacher.basis, np.inf, 1e-12 * rho)

    @classmethod
    def hidden_manifold(
        cls, F: ArrayLike, theta: ArrayLike, activation: str | Callable[[Floats], Any] = "tanh"
    ) -> Self:
        """Features activation(F·u)/√len(F), centred, and the field θ·u, for a standard normal u."""
        mixing = as_floats("F", F, ndim=2)
        weights = as_floats("theta", theta)
        if len(weights) != mixing.shape[1]:
            raise InputError(f"theta has {len(weights)} entries, but F is {mixing.shape}.")
        _, linear, covariance = last_layer([mixing], activation)
        cross = linear @ weights / np.sqrt(len(mixing))
        spectrum = cls.from_covariances(covariance / len(mixing), cross, float(weights @ weights))
        return spectrum.mapped_from(Latent(weights, np.ones(len(weights)), mixing))

    @classmethod
    def _diagonalise(
        cls, name: str, covariance: ArrayLike, cross: Floats, rho: float, device: Device = None
    ) -> Self:
        rho = as_number("rho", rho)
        eigenvalues, basis, floor, scale = rescaled_eigenpairs(name, covariance, device)
        if len(cross) != len(basis):
            raise InputError(f"cross has {len(cross)} entries, but {name} is {basis.shape}.")
        rotated: Floats = basis.T @ (cross / scale)
        null = eigenvalues == 0
        if (rotated[null] ** 2 > 16 * floor * rho).any():
            raise InputError(
                f"cross has a part along a direction in which {name} has no variance, which no "
                "distribution allows. Compute both from the same samples."
            )
        rotated[null] = 0
        # Each eigenvalue is uncertain by `floor`, and so is the power that it explains.
        uncertainty = float(np.sum((rotated[~null] / eigenvalues[~null]) ** 2)) * floor
        slack = min(uncertainty, 0.01 * rho) + max(1e-9, 64 * precision_of(covariance)) * rho
        if np.ptp(scale) > 0:
            eigenvalues, rotated, basis = _in_units(scale, eigenvalues, rotated, basis)
        # An eigenvector's sign is the solver's whim. Fixing it makes equal moments compare equal.
        basis = basis * np.where(rotated < 0, -1, 1)
        shortfall = min(uncertainty, 1e-9 * rho)
        return cls._within_rho(eigenvalues, np.abs(rotated), rho, basis, slack, shortfall)

    @classmethod
    def _within_rho(
        cls,
        eigenvalues: Floats,
        cross: Floats,
        rho: float,
        basis: Floats | None,
        slack: float,
        shortfall: float = 0.0,
    ) -> Self:
        """Explain exactly rho if the gap is round-off: up to `slack` over or `shortfall` under."""
        live = eigenvalues > 0
        explained = float(np.sum(cross[live] ** 2 / eigenvalues[live]))
        if explained > rho + slack:
            raise _too_much_explained(explained, rho)
        if explained > rho - shortfall:
            cross = cross * np.sqrt(rho / explained)
        spectrum = cls(eigenvalues, cross, rho)
        vars(spectrum)["basis"] = basis
        return spectrum

    def featureless(self) -> Self:
        """For a constructor whose levels are no features that a penalty could act on."""
        vars(self).update(basis=None, knows_features=False)
        if self.means and self.means.centred:
            self.means.centred.featureless()
        return self

    def mapped_from(self, latent: Latent) -> Self:
        """For a constructor whose features are a nonlinear map, and so are not Gaussian."""
        vars(self)["latent"] = latent
        return self

    @property
    def halves(self) -> "tuple[Spectrum, ...]":
        """For an estimate from samples, the same from each half of them."""
        return ()

    @property
    def rank(self) -> float:
        total = float(self.multiplicities[self.eigenvalues > 0].sum())
        # A peak lies at exactly this size, so fractional counts must not miss a whole sum.
        return float(round(total)) if abs(total - round(total)) < 1e-13 * total else total

    def __repr__(self) -> str:
        live = self.eigenvalues[self.eigenvalues > 0]
        return (
            f"Spectrum(rank {self.rank:g}, eigenvalues from {live.max():.3g} to {live.min():.3g}, "
            f"rho {self.rho:.4g}, of which {self.unseen:.4g} unseen)"
        )


def _require_joint_shape(phi: Floats, expected: tuple[int, int]) -> None:
    if phi.shape != expected:
        raise InputError(
            f"phi must have a row for each teacher feature and a column for each student "
            f"feature, {expected}, but its shape is {phi.shape}."
        )


def _in_units(
    scale: Floats, eigenvalues: Floats, cross: Floats, basis: Floats
) -> tuple[Floats, Floats, Floats]:
    """The eigenvalues, cross and basis once each feature is multiplied by its scale."""
    live = eigenvalues > 0
    spread = np.sqrt(eigenvalues[live])
    padding = (0, int(np.sum(~live)))
    axes, singular, rotation = graded_svd(scale[:, None] * basis[:, live] * spread)
    rotated = singular * (rotation @ (cross[live] / spread))
    return np.pad(singular**2, padding), np.pad(rotated, padding), axes


def _too_much_explained(explained: float, rho: float) -> InputError:
    return InputError(
        f"cross is too large for rho: the features would explain a variance of {explained:.10g} "
        f"(Σ cross²/eigenvalue), but rho is only {rho:.10g}. Raise rho, or scale cross down."
    )
