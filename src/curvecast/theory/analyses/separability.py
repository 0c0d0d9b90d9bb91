"""The size up to which two classes can be separated by a hyperplane."""

import numpy as np
from scipy.special import ndtr

from curvecast.errors import ConvergenceWarning, InputError, warn
from curvecast.gaussian.random_features import RandomFeatureModel
from curvecast.gaussian.scenario import Scenario, as_scenario
from curvecast.gaussian.spectrum import Spectrum
from curvecast.gaussian.teachers import BinaryTeacher, Teacher, as_teacher
from curvecast.learner.losses import LOSSES
from curvecast.numerics.quadrature import GAUSSIAN_CUTS, normal_density, panels
from curvecast.theory.general.channels import class_cuts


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
    if teacher != "auto" and as_teacher(teacher, LOSSES["square"]).task != "classification":
        raise InputError('Only classes can be separated. Use teacher="sign" or "logit".')
    size = separable_size(
        as_scenario(
            model,
            loss="hinge",
            teacher=teacher,
            noise=noise,
            threshold=threshold,
            intercept=intercept,
        )
    )
    if isinstance(model, RandomFeatureModel) and np.isfinite(size):
        model.warn_past_equivalence(size)
    return size


def separable_size(scenario: Scenario) -> float:
    """rank / min over t and b of E[(Z − Y·(tX + b))₊²], for the field's learnable part X."""
    teacher, model = scenario.teacher, scenario.spectrum
    assert isinstance(teacher, BinaryTeacher)
    doubt, shifts = model.unseen + scenario.noise, scenario.offset_gain > 0
    if scenario.network and scenario.network.widths[-1] == np.inf and model.rank > 1e17:
        return np.inf
    if doubt == 0 and not teacher.random and (shifts or scenario.threshold == 0):
        return np.inf
    a = np.full((1, 1), np.sqrt(max(model.rho - model.unseen, 0)))
    variance = np.full((1, 1), doubt + 1e-30 * model.rho + 1e-280)
    cuts = class_cuts(teacher, scenario.threshold, a, variance)
    # Measured from where the classes meet, slope and offset stay apart even when the first is huge.
    origin = float(np.clip(scenario.threshold / (a.item() + 1e-300), -8, 8)) * shifts
    line = np.zeros(1 + shifts)
    for _ in range(300):
        bends = origin + (GAUSSIAN_CUTS - line[1:].sum()) / (line[0] or 1.0)
        (x,), (weight,) = panels(np.c_[cuts, np.clip(bends, *GAUSSIAN_CUTS[[0, -1]])[None]], 3)
        value, slope, curvature = 0.0, 0 * line, np.zeros((len(line),) * 2)
        for label in (1.0, -1.0):
            share = (
                weight
                * normal_density(x)
                * teacher.chance(label, a * x - scenario.threshold, variance)[0][0]
            )
            design = label * np.stack([x - origin, np.ones(len(x))])[: len(line)]
            short = -line @ design
            mass = ndtr(short)
            first = short * mass + normal_density(short)
            value += float(share @ (mass + short * first))
            slope, curvature = (
                slope + design @ (share * first),
                curvature + (design * share * mass) @ design.T,
            )
        step = np.linalg.solve(curvature, slope)
        if value < 1e-14:
            return np.inf
        if step @ slope < 1e-13 * value:
            return model.rank / value
        line += step
    warn("The separability threshold did not converge, and is NaN.", ConvergenceWarning)
    return np.nan
