"""The half of the equations that concerns the weights: from the hats to a state."""

import numpy as np

from curvecast.gaussian.scenario import Scenario
from curvecast.learners.penalties import Lasso
from curvecast.theory.levels import Levels
from curvecast.theory.students.base import Student
from curvecast.theory.students.lasso import LassoStudent
from curvecast.theory.students.ridge import RidgeStudent
from curvecast.theory.students.sampled import SampledStudent
from curvecast.theory.students.tempered import TemperedStudent
from curvecast.theory.students.uncentred import UncentredStudent


def student_for(scenario: Scenario, levels: Levels) -> Student:
    penalty = scenario.learner.penalty
    if (means := scenario.feature_means) is not None:
        return UncentredStudent(scenario, levels, means)
    if penalty is None:
        return RidgeStudent(scenario, levels)
    if scenario.beta < np.inf:
        return TemperedStudent(scenario, levels, penalty)
    if isinstance(penalty, Lasso) and scenario.coordinates.basis is None:
        return LassoStudent(scenario, levels, penalty)
    return SampledStudent(scenario, levels, penalty)
