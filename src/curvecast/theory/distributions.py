"""Loads a `Distributions` that release e2da0a9 pickled. Nothing else imports this.

Such a pickle names this module first, and then the private classes of that release's solver.
"""

import sys
from types import ModuleType
from typing import Any

from curvecast.gaussian import teachers
from curvecast.gaussian.scenario import as_scenario
from curvecast.theory.analyses import distributions
from curvecast.theory.channels.nodes import SampleNodes
from curvecast.theory.regimes import Solver


class _StandIn:
    """For a removed class, whose attributes it holds, or a function that is never called."""


class Distributions:
    """It turns into the current class as it loads, with the same solution and a new solver."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        old = state["_solver"].scenario
        # The metric is left out, since no distribution depends on it.
        scenario = as_scenario(
            old.network or old.spectrum,
            loss=old.loss,
            teacher=old.teacher,
            noise=old.noise,
            threshold=old.threshold,
            intercept=old.intercept,
            penalty=old.penalty,
            seed=state["_solver"].seed,
        )
        vars(self).update(state, _solver=Solver(scenario))
        object.__setattr__(self, "__class__", distributions.Distributions)


_OLD_MODULES: dict[str, dict[str, Any]] = {
    "model.metrics": {
        "Metric": _StandIn,
        "_balanced_mistakes": _StandIn,
        "_misrankings": _StandIn,
        "_mistakes": _StandIn,
        "_normal_mistakes": _StandIn,
        "_normal_squares": _StandIn,
    },
    "model.scenario": {"Scenario": _StandIn},
    "model.teachers": {
        "Labels": teachers.LabelNodes,
        "LinearTeacher": teachers.LinearTeacher,
        "LogitTeacher": teachers.LogitTeacher,
        "SignTeacher": teachers.SignTeacher,
    },
    "theory.general.channels": {"Sample": SampleNodes},
    "theory.general.sampled": {"SampledStudent": _StandIn},
    "theory.general.students": {"LassoStudent": _StandIn, "RidgeStudent": _StandIn},
}

for _name, _members in _OLD_MODULES.items():
    _module = ModuleType(f"curvecast.{_name}")
    vars(_module).update(_members)
    sys.modules[_module.__name__] = _module
