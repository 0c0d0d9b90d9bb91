"""The least error that any learner can reach, if the teacher's weights are Gaussian.

The posterior mean's score has a variance q equal to its overlap with the field, which leaves the
variance V = ρ − q in doubt. A weight with the prior variance τ keeps τ/(1 + q̂τ) of it, where q̂ is
n times the Fisher information that a label holds on its score.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root

from curvecast.arrays import Floats
from curvecast.checks import as_choice, as_sizes
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import TEACHERS, BinaryTeacher
from curvecast.numerics.compression import compress
from curvecast.numerics.quadrature import normal_density, panels
from curvecast.results.curve import Curve, warn_of_failures
from curvecast.theory.general.channels import class_cuts


def bayes_error(
    model: Spectrum | RandomFeatureModel, sizes: ArrayLike, *, teacher: str, noise: float = 0.0
) -> Curve:
    """The line that no learner beats: the squared error, or the error rate, of the posterior.

    The teacher's weight on each of a `Spectrum`'s modes is taken as an independent normal, with the
    power that the model gives that mode. With a `RandomFeatureModel` the learner sees the inputs
    themselves. The curve's `lam` and `train_error` do not apply, and are NaN.
    """
    scenario = as_scenario(model, teacher=as_choice("teacher", teacher, TEACHERS), noise=noise)
    n, (priors, powers, unseen, modes) = as_sizes(sizes), _prior(scenario)
    rho, channel = scenario.field_variance, scenario.teacher
    if scenario.network:
        scenario.network.warn_of_learnable_teacher(n.max())

    def moments(log_q_hat: Floats) -> tuple[Floats, Floats]:
        gain = np.exp(log_q_hat)[:, None] * priors
        return gain / (1 + gain) @ powers, unseen + 1 / (1 + gain) @ powers + 1e-280

    def mismatch(log_q_hat: Floats, n: Floats) -> Floats:
        q, V = moments(log_q_hat)
        information = (
            _two_classes(channel, q, V)[0] if isinstance(channel, BinaryTeacher) else 1 / V
        )
        return np.log(n * information) - log_q_hat

    with np.errstate(all="ignore"):
        start = np.log(n / (rho + isinstance(channel, BinaryTeacher) * channel.random))
        found = find_root(mismatch, (start - 10, start + 200), args=(n,))
        q, V = moments(np.where(found.success, found.x, np.nan))
        error = _two_classes(channel, q, V)[1] if isinstance(channel, BinaryTeacher) else V
    if unseen == 0 and channel.task == "regression":  # Each exact label gives away one weight.
        error, q = np.where(n >= modes, 0, error), np.where(n >= modes, rho, q)
    curve = Curve(
        task=channel.task,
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


def _prior(scenario: Scenario) -> tuple[Floats, Floats, float, float]:
    """Each level's τ and its whole power; the variance that is noise; the number of weights."""
    model, network = scenario.spectrum, scenario.network
    if network:
        (linear, rho), counts = network.linear_teacher, np.full(1, 1.0 * network.input_dim)
        powers, unseen = np.full(1, linear), rho - linear
    else:
        live, unseen = model.eigenvalues > 0, model.unseen
        powers, counts = (
            model.cross[live] ** 2 / model.eigenvalues[live],
            model.multiplicities[live],
        )
    powers, counts = powers[powers > 0], counts[powers > 0]
    priors, powers = compress(powers / counts, powers) if len(powers) else (powers, powers)
    return priors, powers, unseen + scenario.noise, float(counts.sum())


def _two_classes(teacher: BinaryTeacher, q: Floats, V: Floats) -> tuple[Floats, Floats]:
    """The Fisher information and the error rate. By symmetry, negative scores are half of each."""
    spread = np.sqrt(q)[:, None]
    x, weight = panels(np.minimum(class_cuts(teacher, 0.0, spread, V[:, None]), 0), 2)
    likely, slope = teacher.chance(1.0, spread * x, V[:, None])
    information = np.where(likely > 0, slope / likely * slope / (1 - likely), 0)
    weight = 2 * weight * normal_density(x)
    return np.vecdot(weight, information), np.vecdot(weight, likely)
