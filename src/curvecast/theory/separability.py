"""The size up to which two classes can be separated by a hyperplane."""

import numpy as np
from scipy.special import ndtr

from curvecast.arrays import TINY
from curvecast.errors import ConvergenceWarning, InputError, warn
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import LEAST_VARIANCE, BinaryTeacher, Teacher, as_teacher, task_of
from curvecast.learners.losses import LOSSES
from curvecast.numerics.quadrature import GAUSSIAN_CUTS, GAUSSIAN_REACH, normal_density, panels
from curvecast.theory.channels.classes import class_cuts


def separability_threshold(
    model: Spectrum | RandomFeatureModel,
    *,
    teacher: str | Teacher = "sign",
    noise: float = 0.0,
    threshold: float = 0.0,
    intercept: bool = False,
) -> float:
    """The number of samples below which a training set is linearly separable, and above which not.

    It is twice the rank for random labels, and infinite if the features determine the label. The
    arguments are those of `solve`.
    """
    if teacher != "auto" and not task_of(as_teacher(teacher, LOSSES["square"])).is_classification:
        raise InputError('Only classes can be separated. Use teacher="sign" or "logit".')
    scenario = as_scenario(
        model, loss="hinge", teacher=teacher, noise=noise, threshold=threshold, intercept=intercept
    )
    size = separable_size(scenario)
    if isinstance(model, RandomFeatureModel) and np.isfinite(size):
        model.warn_past_equivalence(size)
    return size


def separable_size(scenario: Scenario) -> float:
    """rank / min over t and b of E[(Z − Y·(tX + b))₊²], for the field's learnable part X."""
    teacher = scenario.teacher
    assert isinstance(teacher, BinaryTeacher)
    model = scenario.spectrum
    threshold = scenario.threshold
    unseen = model.unseen + scenario.noise
    has_offset = scenario.offset_gain > 0
    if scenario.network and scenario.network.widths[-1] == np.inf and model.rank > 1e17:
        return np.inf
    if unseen == 0 and not teacher.random and (has_offset or threshold == 0):
        return np.inf
    alignment = np.sqrt(max(model.rho - model.unseen, 0))
    variance = np.full((1, 1), unseen + 1e-30 * model.rho + LEAST_VARIANCE)
    cuts = class_cuts(teacher, threshold, np.full((1, 1), alignment), variance)
    # Measured from where the classes meet, t and b stay apart even when the first is huge.
    origin = float(np.clip(threshold / (float(alignment) + TINY), -8, 8)) if has_offset else 0.0
    line = np.zeros(2 if has_offset else 1)  # t and b, by Newton's method
    for _ in range(300):
        bends = origin + (GAUSSIAN_CUTS - line[1:].sum()) / (line[0] or 1.0)
        bends = np.clip(bends, -GAUSSIAN_REACH, GAUSSIAN_REACH)
        (x,), (weight,) = panels(np.c_[cuts, bends[None]], 3)
        value = 0.0
        descent = np.zeros(len(line))
        hessian = np.zeros((len(line), len(line)))
        for label in (1.0, -1.0):
            (probability,), _ = teacher.chance(label, alignment * x[None] - threshold, variance)
            share = weight * normal_density(x) * probability
            design = label * np.stack([x - origin, np.ones(len(x))])[: len(line)]
            # The moments of (Z + shortfall)₊.
            shortfall = -line @ design
            mass = ndtr(shortfall)
            first = shortfall * mass + normal_density(shortfall)
            value += float(share @ (mass + shortfall * first))
            descent += design @ (share * first)
            hessian += (design * share * mass) @ design.T
        step = np.linalg.solve(hessian, descent)
        if value < 1e-14:
            return np.inf
        if step @ descent < 1e-13 * value:
            return model.rank / value
        line += step
    warn("The separability threshold did not converge, and is NaN.", ConvergenceWarning)
    return np.nan
