"""The least error that any learner can reach, if the teacher's weights are Gaussian.

The posterior mean's score has a variance q equal to its overlap with the field, which leaves the
field the posterior variance V = ρ − q. A weight with the prior variance τ keeps τ/(1 + q̂τ) of it,
where q̂ is n times the Fisher information that a label holds on its score.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root

from curvecast.arrays import Floats
from curvecast.checks import as_choice, as_sizes
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import LEAST_VARIANCE, TEACHERS, BinaryTeacher, Teacher
from curvecast.numerics.compression import compress
from curvecast.numerics.quadrature import normal_density, panels
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.theory.channels.classes import class_cuts


class _Prior(NamedTuple):
    variances: Floats
    """τ, of the shape (levels,)."""
    powers: Floats
    """Each level's whole power."""
    unseen: float
    """The variance of the field that is as good as noise."""
    weights: float
    """How many there are to learn."""

    def posterior(self, log_q_hat: Floats) -> tuple[Floats, Floats]:
        """q and V, each (points,)."""
        gain = np.exp(log_q_hat)[:, None] * self.variances
        q = gain / (1 + gain) @ self.powers
        return q, self.unseen + 1 / (1 + gain) @ self.powers + LEAST_VARIANCE


def bayes_error(
    model: Spectrum | RandomFeatureModel, sizes: ArrayLike, *, teacher: str, noise: float = 0.0
) -> Curve:
    """The line that no learner beats: the squared error, or the error rate, of the posterior.

    The teacher's weight on each of a `Spectrum`'s modes is taken as an independent normal, with the
    power that the model gives that mode. With a `RandomFeatureModel` the learner sees the inputs
    themselves. The curve's `lam` and `train_error` do not apply, and are NaN.
    """
    scenario = as_scenario(model, teacher=as_choice("teacher", teacher, TEACHERS), noise=noise)
    n = as_sizes(sizes)
    prior = _prior(scenario)
    rho = scenario.field_variance
    if scenario.network:
        scenario.network.warn_of_learnable_teacher(n.max())

    def mismatch(log_q_hat: Floats, n: Floats) -> Floats:
        information, _ = _information_and_error(scenario.teacher, *prior.posterior(log_q_hat))
        return np.log(n * information) - log_q_hat

    with np.errstate(all="ignore"):
        # A random teacher's own noise has a variance of order one.
        start = np.log(n / (rho + 1 if scenario.teacher.random else rho))
        found = find_root(mismatch, (start - 10, start + 200), args=(n,))
        q, V = prior.posterior(np.where(found.success, found.x, np.nan))
        _, error = _information_and_error(scenario.teacher, q, V)
    if prior.unseen == 0 and not scenario.task.is_classification:
        known = n >= prior.weights  # Each exact label gives away one weight.
        error = np.where(known, 0, error)
        q = np.where(known, rho, q)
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


def _prior(scenario: Scenario) -> _Prior:
    if network := scenario.network:
        linear, rho = network.linear_teacher
        powers = np.full(1, linear)
        counts = np.full(1, float(network.input_dim))
        unseen = rho - linear
    else:
        spectrum = scenario.spectrum
        live = spectrum.eigenvalues > 0
        powers = spectrum.cross[live] ** 2 / spectrum.eigenvalues[live]
        counts = spectrum.multiplicities[live]
        unseen = spectrum.unseen
    counts = counts[powers > 0]
    powers = powers[powers > 0]
    variances = powers / counts
    if len(powers):
        variances, powers = compress(variances, powers)
    return _Prior(variances, powers, unseen + scenario.noise, float(counts.sum()))


def _information_and_error(teacher: Teacher, q: Floats, V: Floats) -> tuple[Floats, Floats]:
    """A label's Fisher information, and the posterior's test error."""
    if not isinstance(teacher, BinaryTeacher):
        return 1 / V, V
    # By symmetry, negative scores give half of each.
    spread = np.sqrt(q)[:, None]
    x, weight = panels(np.minimum(class_cuts(teacher, 0.0, spread, V[:, None]), 0), 2)
    probability, slope = teacher.chance(1.0, spread * x, V[:, None])
    information = np.where(probability > 0, slope / probability * slope / (1 - probability), 0)
    weight = 2 * weight * normal_density(x)
    return np.vecdot(weight, information), np.vecdot(weight, probability)
