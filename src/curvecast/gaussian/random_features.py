"""The lecture's model: Gaussian inputs, fixed random layers, and a trained readout."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curvecast.arrays import Floats
from curvecast.checks import as_count, as_floats
from curvecast.data.matrices import semidefinite_eigenpairs
from curvecast.errors import InputError, warn
from curvecast.gaussian.activations import Activation, as_activation
from curvecast.gaussian.latent import Latent
from curvecast.gaussian.layers import (
    Constants,
    Layer,
    constants_by_layer,
    last_layer,
    marchenko_pastur,
)
from curvecast.gaussian.spectrum import Spectrum
from curvecast.numerics.quadrature import normal_rule
from curvecast.resources import require_memory

_AS_GOOD_AS_INFINITE = 1e18
# Under a small penalty, the model errs by about 0.4 times this share of the next degree's size.
_SAFE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class RandomFeatureModel:
    """Features activation(F·x)/√width of a standard normal x, and a field ν of variance 1.

    F has independent normal entries, with a variance of 1 over its columns.

    Args:
        width: A count; `math.inf` for the kernel limit; or one for each of several layers.
        activation: "erf", "tanh", "relu", "sign", or a function of an array.
        teacher_activation: With it, ν is a random readout of such features, centred and scaled.
            Without it, ν = θ·x.
        teacher_width: That teacher's, which only `simulate` needs. By default, `input_dim`.
        weights: F itself, or one for each layer. Then nothing is averaged over F.
        theta: θ itself. By default, a unit vector with equal entries.
        seed: For the matrices of several finite layers, which the theory has to draw.
    """

    input_dim: int
    width: float | Sequence[float]
    activation: str | Activation
    _: KW_ONLY
    teacher_activation: str | Activation | None = None
    teacher_width: int | None = None
    weights: ArrayLike | Sequence[ArrayLike] | None = field(default=None, repr=False)
    theta: ArrayLike | None = field(default=None, repr=False)
    seed: int = 0

    def __post_init__(self) -> None:
        as_count("input_dim", self.input_dim)
        as_count("seed", self.seed, minimum=0)
        if self.teacher_width is not None:
            as_count("teacher_width", self.teacher_width)
        if self.teacher_activation is None and self.teacher_width is not None:
            raise InputError("teacher_width needs a teacher_activation.")
        if self.teacher_activation is not None and self.theta is not None:
            raise InputError("theta is a linear teacher's. Give it or teacher_activation.")
        if not (self.constants[-1].kappa1 or self.constants[-1].kappa_star):
            raise InputError("The activation is constant, so the features carry nothing to learn.")
        _ = self.given_weights, self.linear_teacher  # They check their arguments.

    @cached_property
    def widths(self) -> tuple[float, ...]:
        given: list[Any] = [self.width] if np.ndim(self.width) == 0 else list(self.width)  # type: ignore[arg-type]
        widths = tuple(each if each == np.inf else as_count("width", each) for each in given)
        if len({each == np.inf for each in widths}) != 1:
            raise InputError("width must name layers that are all finite, or all infinite.")
        return widths

    @cached_property
    def constants(self) -> list[Constants]:
        """(κ₀, κ₁, κ*) for each layer."""
        return constants_by_layer(self.activation, len(self.widths))

    @cached_property
    def given_weights(self) -> list[Floats] | None:
        if self.weights is None:
            return None
        given: Any = self.weights
        several = isinstance(given, list | tuple) and len(given) and np.ndim(given[0]) == 2
        matrices = [as_floats("weights", each, ndim=2) for each in (given if several else [given])]
        if (found := [each.shape for each in matrices]) != self._shapes:
            raise InputError(f"weights must have the shapes {self._shapes}, but they have {found}.")
        return matrices

    @cached_property
    def linear_teacher(self) -> tuple[float, float]:
        """The variance of ν's linear part in x, and its whole variance."""
        if self.theta is not None:
            theta = as_floats("theta", self.theta)
            if len(theta) != self.input_dim:
                raise InputError(
                    f"theta has {len(theta)} entries, but input_dim is {self.input_dim}."
                )
            return float(theta @ theta), float(theta @ theta)
        if self.teacher_activation is None:
            return 1.0, 1.0
        ((_, kappa1, kappa_star),) = constants_by_layer(self.teacher_activation, 1)
        if not (kappa1 or kappa_star):
            raise InputError("teacher_activation is constant, so there is nothing to learn.")
        return kappa1**2 / (kappa1**2 + kappa_star**2), 1.0

    @property
    def direction(self) -> Floats:
        """θ."""
        if self.theta is not None:
            return as_floats("theta", self.theta)
        return np.full(int(self.input_dim), np.sqrt(self.linear_teacher[0] / self.input_dim))

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the centred features, by (3.1)."""
        spectrum = self._spectrum_of(self._layer) if self._layer else self._limit_spectrum()
        if self.given_weights and self.teacher_activation is None:
            latent = Latent(self.direction, np.ones(int(self.input_dim)), self.given_weights[0])
        else:
            latent = Latent(np.sqrt(self.linear_teacher[:1]), np.full(1, float(self.input_dim)))
        return spectrum.mapped_from(latent)

    def _spectrum_of(self, layer: Layer) -> Spectrum:
        linear, rho = self.linear_teacher
        covariance = layer.covariance / self.widths[-1]
        with_inputs = layer.linear / np.sqrt(self.widths[-1])
        if self.given_weights:
            return Spectrum.from_covariances(covariance, with_inputs @ self.direction, rho)
        # Averaged over θ's direction, one draw of the matrices is close to the mean of all.
        levels, axes, _ = semidefinite_eigenpairs("The features' covariance", covariance)
        cross = np.sqrt(linear * np.mean((with_inputs.T @ axes) ** 2, axis=0))
        return Spectrum(levels, np.where(levels > 0, cross, 0), rho).featureless()

    def _limit_spectrum(self) -> Spectrum:
        """One layer, or infinite ones, need no matrix: Ω = (gain·FFᵀ + noise·I)/width."""
        linear, rho = self.linear_teacher
        width = min(self.widths[-1], _AS_GOOD_AS_INFINITE)
        gain = 1.0
        noise = 0.0
        for _, kappa1, kappa_star in self.constants:
            gain = kappa1**2 * gain
            noise = kappa1**2 * noise + kappa_star**2
        squares, counts = marchenko_pastur(width, self.input_dim)
        levels = gain * squares + noise
        powers = linear * counts / self.input_dim * gain * squares / levels
        if width > self.input_dim:  # The directions that hold only the activation's noise.
            levels = np.r_[levels, noise]
            powers = np.r_[powers, 0]
            counts = np.r_[counts, width - self.input_dim]
        return Spectrum(levels / width, np.sqrt(levels / width * powers), rho, counts).featureless()

    @property
    def mean_power(self) -> float:
        """|E[features]|². Where no intercept is fitted, the mean acts as a penalised one."""
        usual = self.constants[-1].kappa0 ** 2
        return float(np.mean(self._layer.mean**2)) if usual and self._layer else usual

    @property
    def feature_means(self) -> Floats | None:
        """For given weights, if they are not zero. Their direction may then have any variance."""
        if not (self.given_weights and self._layer and self.mean_power):
            return None
        return self._layer.mean / np.sqrt(self.widths[-1])

    def draw_weights(self, rng: np.random.Generator) -> list[Floats]:
        shapes: Any = self._shapes
        return self.given_weights or [rng.normal(0, shape[1] ** -0.5, shape) for shape in shapes]

    def warn_past_equivalence(self, n: float) -> None:
        """With a sample and a feature for each polynomial of the next degree, those are learnt."""
        limit = _SAFE_SHARE * self._next_degree_size(self.activation)
        if self.constants[-1].kappa_star and min(n, self.widths[-1]) > limit:
            warn(
                f"Once n and the width both pass about {limit:,.0f}, the features' nonlinear part "
                "acts less and less as noise, and this model can be off by 10% or more. Use a "
                "larger input_dim, or Spectrum.on_sphere."
            )

    def warn_of_learnable_teacher(self, n: float) -> None:
        linear, rho = self.linear_teacher
        if self.teacher_activation is None or linear == rho:
            return
        weights = self.input_dim * (self.teacher_width or self.input_dim)
        limit = _SAFE_SHARE * min(self._next_degree_size(self.teacher_activation), weights)
        if n > limit:
            warn(
                f"Past about n = {limit:,.0f} the teacher's nonlinear part can be learnt, so a "
                "learner can beat this curve, which counts it as noise. Use a larger input_dim."
            )

    def _next_degree_size(self, activation: str | Activation) -> float:
        """The number of polynomials of the activation's lowest degree above 1."""
        x, weight = normal_rule(8)
        values = as_activation(activation)(x)
        second_hermite = weight @ (values * (x * x - 1))
        quadratic = second_hermite**2 > 1e-6 * weight @ values**2
        return self.input_dim**2 / 2 if quadratic else self.input_dim**3 / 6

    @cached_property
    def _layer(self) -> Layer | None:
        if not self.given_weights and (len(self.widths) == 1 or self.widths[0] == np.inf):
            return None
        work = f"The covariance of a layer of width {max(self.widths):,}"
        require_memory(48 * max(self.widths) ** 2, work, "One layer, or infinite ones, need none.")
        weights = self.draw_weights(np.random.default_rng(self.seed))
        return last_layer(weights, self.activation, exact=self.weights is not None)

    @property
    def _shapes(self) -> list[tuple[float, float]]:
        return list(zip(self.widths, (int(self.input_dim), *self.widths), strict=False))
