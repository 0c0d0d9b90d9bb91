"""The least error that any learner can reach, if the teacher's weights come from a known prior.

The posterior mean's score has a variance q equal to its overlap with the field, which leaves the
field the posterior variance V = ρ − q. A weight with the prior power τ is seen at the ratio q̂τ of
signal to noise, where q̂ is n times the Fisher information that a label holds on its score.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.optimize.elementwise import find_root
from scipy.special import expit

from curvecast.arrays import TINY, Floats
from curvecast.checks import as_sizes
from curvecast.errors import InputError
from curvecast.gaussian.mixture import Mixture, MixtureScenario, as_mixture_scenario
from curvecast.gaussian.prior import Prior, PriorArgument, as_prior
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import SCENARIO_DEFAULTS, Scenario, ScenarioOptions, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import (
    LEAST_VARIANCE,
    TEACHERS,
    BinaryTeacher,
    LinearTeacher,
    Teacher,
)
from curvecast.numerics.compression import PANEL, compress
from curvecast.numerics.singular import thin_svd
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.theory.analyses import information
from curvecast.theory.analyses.denoising import Denoiser
from curvecast.theory.analyses.information import Information
from curvecast.theory.mixtures.bayes import least_errors

_LOG_ODDS = np.arange(-24, 40.1, 0.4)
"""log(q/V), at which the information is tabulated."""
_SCAN_STEP = 0.02
_FIELDS = 1024
_MOST_GRID_ERROR = 0.02
_ROUND_OFF = 1e-12


class _Weights(NamedTuple):
    variances: Floats
    """τ, of the shape (levels,)."""
    powers: Floats
    """Each level's whole power."""
    unseen: float
    """The variance of the field that is as good as noise."""
    unknowns: float
    """How many real numbers there are to learn."""
    denoiser: Denoiser | None
    """None for normal weights."""

    def learnt(self, log_q_hat: Floats) -> tuple[Floats, Floats]:
        """q, and the variance that more samples could yet explain. Each is (points,)."""
        ratio = np.exp(log_q_hat)[:, None] * self.variances
        found, left = (
            self.denoiser(ratio) if self.denoiser else (ratio / (1 + ratio), 1 / (1 + ratio))
        )
        return found @ self.powers, np.maximum(left @ self.powers, 0)

    def posterior(self, log_q_hat: Floats) -> tuple[Floats, Floats]:
        """q and V."""
        q, left = self.learnt(log_q_hat)
        return q, self.unseen + left + LEAST_VARIANCE


def bayes_error(
    model: Spectrum | RandomFeatureModel | Mixture,
    sizes: ArrayLike,
    *,
    teacher: str | Teacher = "auto",
    noise: float = 0.0,
    threshold: float = 0.0,
    prior: PriorArgument | None = None,
) -> Curve:
    """The line that no learner beats: the squared error, or the error rate, of the posterior.

    The teacher's weights on a `Spectrum`'s modes are taken as independent, each with the power that
    the model gives its mode. Where the features are a known nonlinear map, as in a hidden manifold
    or a `RandomFeatureModel`, the learner sees what is mapped. A spectrum of rows is refused.
    The curve's `lam` and `train_error` do not apply, and are NaN.

    Args:
        teacher: As for `solve`, as are `noise` and `threshold`, but it must be named. A `Mixture`
            has its own labels, and takes none of these options.
        prior: The shape of the weights' law, as for `Spectrum.random_teacher`. By default it is
            that model's own, and otherwise normal.
    """
    n = as_sizes(sizes)
    options = ScenarioOptions(teacher=teacher, noise=noise, threshold=threshold)
    if isinstance(model, Mixture):
        if prior is not None:
            raise InputError("prior does not apply to a Mixture, whose means are taken as normal.")
        classes = as_mixture_scenario(model, SCENARIO_DEFAULTS | options)
        return _curve(classes, n, least_errors(classes, n))
    if isinstance(teacher, str) and teacher.strip().lower() == "auto":
        raise InputError(f"The Bayes error needs a teacher. Choose from: {', '.join(TEACHERS)}.")
    scenario = as_scenario(model, **options)
    with np.errstate(all="ignore"):
        weights = _weights(scenario, _prior(scenario, prior))
        if scenario.network:
            scenario.network.warn_of_learnable_teacher(n.max())
        q, error = _solved(scenario, weights, n)
    if weights.unseen == 0 and isinstance(scenario.teacher, LinearTeacher):
        known = n >= weights.unknowns  # Each exact label gives away one of them.
        error = np.where(known, 0, error)
        q = np.where(known, scenario.field_variance, q)
    return _curve(scenario, n, error, q)


def _curve(
    scenario: Scenario | MixtureScenario, n: Floats, error: Floats, q: Floats | None = None
) -> Curve:
    curve = Curve(
        task=scenario.task.name,
        loss="bayes",
        metric=scenario.metric.name,
        baseline=scenario.baseline,
        method="bayes",
        n=n,
        lam=np.full(len(n), np.nan),
        test_error=error,
        train_error=np.full(len(n), np.nan),
        q=q,
        m=q,
        converged=~np.isnan(error),
    )
    return warn_of_failures(curve, "Add a little noise.")


def _solved(scenario: Scenario, weights: _Weights, n: Floats) -> tuple[Floats, Floats]:
    """q and the error."""
    teacher = scenario.teacher

    def by(of_label: Information) -> tuple[Floats, Floats]:
        q, V = weights.posterior(_log_q_hat(scenario, weights, of_label, n))
        return q, of_label(q, V)[1]

    if isinstance(teacher, BinaryTeacher):
        return by(partial(information.of_classes, teacher, scenario.threshold))
    if isinstance(teacher, LinearTeacher):
        return by(information.of_exact_field)
    q, error = by(information.OfBinnedLabels(scenario, _FIELDS))
    _, coarse = by(information.OfBinnedLabels(scenario, _FIELDS // 2))
    resolved = np.abs(coarse - error) <= _MOST_GRID_ERROR * error
    return np.where(resolved, q, np.nan), np.where(resolved, error, np.nan)


def _log_q_hat(scenario: Scenario, weights: _Weights, of_label: Information, n: Floats) -> Floats:
    rho = scenario.field_variance
    # A random teacher's own noise has a variance of order one.
    start = np.log(n / (rho + 1 if scenario.teacher.random else rho))
    has_one_root = scenario.symmetric and weights.denoiser is None
    log_information = _exact(of_label) if has_one_root or not rho else _tabulated(of_label, rho)

    def mismatch(log_q_hat: Floats, n: Floats) -> Floats:
        return np.log(n) + log_information(*weights.posterior(log_q_hat)) - log_q_hat

    low = start - 10
    high = start + 200
    if not has_one_root:
        grid = np.arange(start.min() - 25, start.max() + 50, _SCAN_STEP)
        low, high = _best_brackets(weights, log_information, grid, n)
    found = find_root(mismatch, (low, high), args=(n,))
    return np.where(low == high, low, np.where(found.success, found.x, np.nan))


def _exact(of_label: Information) -> Callable[[Floats, Floats], Floats]:
    return lambda q, V: np.log(of_label(q, V)[0])


def _tabulated(of_label: Information, rho: float) -> Callable[[Floats, Floats], Floats]:
    """The information's logarithm. Beyond the table it goes on as a power of q or of V."""
    table, _ = of_label(rho * expit(_LOG_ODDS), rho * expit(-_LOG_ODDS))
    spline = CubicSpline(_LOG_ODDS, np.log(np.maximum(table, TINY)))

    def log_information(q: Floats, V: Floats) -> Floats:
        log_odds = np.log(q + TINY) - np.log(V)
        inside = np.clip(log_odds, _LOG_ODDS[0], _LOG_ODDS[-1])
        return spline(inside) + spline(inside, 1) * (log_odds - inside)

    return log_information


def _best_brackets(
    weights: _Weights, log_information: Callable[[Floats, Floats], Floats], grid: Floats, n: Floats
) -> tuple[Floats, Floats]:
    """Of several roots, the posterior is at the one with the least free energy.

    That is ∫ (n·information − q̂) dV/2, up to a constant. An end of the grid, where nothing or all
    is learnt, has a bracket of no width.
    """
    _, left = weights.learnt(grid)
    logs = log_information(*weights.posterior(grid))
    by_sample = cumulative_trapezoid(np.exp(logs), left, initial=0)
    by_weights = cumulative_trapezoid(np.exp(grid), left, initial=0)
    brackets = []
    for size in n:
        rising = np.r_[True, np.log(size) + logs > grid, False]
        stable = np.flatnonzero(rising[:-1] & ~rising[1:])
        at = np.minimum(stable, len(grid) - 1)
        best = stable[np.argmin(size * by_sample[at] - by_weights[at])]
        brackets.append(grid[np.clip([best - 1, best], 0, len(grid) - 1)])
    low, high = np.transpose(brackets)
    return low, high


def _prior(scenario: Scenario, given: PriorArgument | None) -> Prior | None:
    spectrum = scenario.spectrum
    teacher = spectrum.averaged_over
    own = teacher.prior if teacher else None
    prior = own if given is None else as_prior(given)
    if prior is None:
        return None
    if scenario.network:
        independent = scenario.network.teacher_activation is None
    elif spectrum.latent:
        independent = True
    elif teacher:  # Each weight must act through one mode of its own.
        acts = np.abs(teacher.joint) > 1e-12 * np.abs(teacher.joint).max()
        independent = max(acts.sum(axis=0).max(), acts.sum(axis=1).max()) == 1
    else:
        independent = spectrum.basis is None or scenario.coordinates.basis is None
    if not independent:
        raise InputError(
            "The Bayes error with a prior is covered only for a linear teacher on uncorrelated "
            "features. Leave prior out, for normal weights."
        )
    return prior


def _modes(spectrum: Spectrum, prior: Prior | None) -> tuple[Floats, Floats]:
    """The power and the size of each level of independent weights that there are to learn."""
    if spectrum.samples:
        raise InputError(
            "The Bayes error is not known for a spectrum of rows or samples: their features need "
            "not be Gaussian, so a learner can beat what the moments allow. For Gaussian features "
            "with the same moments, pass Spectrum(model.eigenvalues, model.cross, model.rho)."
        )
    if spectrum.latent:
        return spectrum.latent.modes(alike=prior is not None)
    live = spectrum.eigenvalues > 0
    if spectrum.averaged_over and prior is None:
        # A teacher with features of its own ties the modes' weights together, or spans only some.
        whitened = spectrum.averaged_over.joint[:, live] / np.sqrt(spectrum.eigenvalues[live])
        powers = thin_svd(whitened)[1] ** 2 / len(whitened)
        return powers, np.ones(len(powers))
    return spectrum.cross[live] ** 2 / spectrum.eigenvalues[live], spectrum.multiplicities[live]


def _weights(scenario: Scenario, prior: Prior | None) -> _Weights:
    spectrum = scenario.spectrum
    powers, counts = _modes(spectrum, prior)
    unseen = spectrum.unseen
    if spectrum.latent:
        unseen = spectrum.rho - powers.sum()
        unseen = unseen if unseen > _ROUND_OFF * spectrum.rho else 0.0
    counts = counts[powers > 0]
    powers = powers[powers > 0]
    variances: Floats = powers / counts
    if len(powers):  # A prior's atoms are told apart within a narrow range of τ.
        variances, powers = compress(variances, powers, panel=0.5 if prior else PANEL)
    denoiser = Denoiser(prior) if prior else None
    unknowns = float(counts.sum()) * (denoiser.continuous_share if denoiser else 1)
    return _Weights(variances, powers, unseen + scenario.noise, unknowns, denoiser)
