"""Predict the learning curve of a linear model without training it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from curvecast.errors import ConvergenceWarning, CurvecastWarning, InputError

if TYPE_CHECKING:
    from curvecast import features
    from curvecast.data.kernels import kernel_matrix
    from curvecast.data.tables.encoder import TableEncoder
    from curvecast.features.laziness import kernel_drift, laziness, tangent_kernel
    from curvecast.forecasting.comparing import compare
    from curvecast.forecasting.forecast import forecast
    from curvecast.forecasting.planning import samples_needed
    from curvecast.gaussian.custom_teacher import ClassChannel, LabelChannel
    from curvecast.gaussian.mixture import Mixture
    from curvecast.gaussian.random_features import RandomFeatureModel
    from curvecast.gaussian.spectrum import Spectrum
    from curvecast.io.read import read
    from curvecast.learner.custom_loss import CustomLoss
    from curvecast.learner.penalties import CustomPenalty
    from curvecast.results.comparison import Comparison
    from curvecast.results.curve import Curve
    from curvecast.results.flow import Flow
    from curvecast.results.loading import load
    from curvecast.results.plan import Plan
    from curvecast.sampling.estimate import estimate_spectrum
    from curvecast.sampling.generated import GeneratedData
    from curvecast.theory.analyses.bayes import bayes_error
    from curvecast.theory.analyses.distributions import Distributions, distributions
    from curvecast.theory.analyses.exponents import decay_exponents
    from curvecast.theory.analyses.flow import gradient_flow
    from curvecast.theory.analyses.separability import separability_threshold
    from curvecast.theory.solve import solve
    from curvecast.theory.sweep import sweep
    from curvecast.training.measure import measure
    from curvecast.training.models import LinearClassifier, LinearRegressor
    from curvecast.training.simulate import simulate

__version__ = "0.1.0"
__all__ = [
    "ClassChannel",
    "Comparison",
    "ConvergenceWarning",
    "Curve",
    "CurvecastWarning",
    "CustomLoss",
    "CustomPenalty",
    "Distributions",
    "Flow",
    "GeneratedData",
    "InputError",
    "LabelChannel",
    "LinearClassifier",
    "LinearRegressor",
    "Mixture",
    "Plan",
    "RandomFeatureModel",
    "Spectrum",
    "TableEncoder",
    "bayes_error",
    "compare",
    "decay_exponents",
    "distributions",
    "estimate_spectrum",
    "features",
    "forecast",
    "gradient_flow",
    "kernel_drift",
    "kernel_matrix",
    "laziness",
    "load",
    "measure",
    "read",
    "samples_needed",
    "separability_threshold",
    "simulate",
    "solve",
    "sweep",
    "tangent_kernel",
]

# Loaded at first use, so that `curvecast --help` does not wait for SciPy.
_HOMES = {
    "ClassChannel": "gaussian.custom_teacher",
    "Comparison": "results.comparison",
    "Curve": "results.curve",
    "CustomLoss": "learner.custom_loss",
    "CustomPenalty": "learner.penalties",
    "Distributions": "theory.analyses.distributions",
    "Flow": "results.flow",
    "GeneratedData": "sampling.generated",
    "LabelChannel": "gaussian.custom_teacher",
    "LinearClassifier": "training.models",
    "LinearRegressor": "training.models",
    "Mixture": "gaussian.mixture",
    "Plan": "results.plan",
    "RandomFeatureModel": "gaussian.random_features",
    "Spectrum": "gaussian.spectrum",
    "TableEncoder": "data.tables.encoder",
    "bayes_error": "theory.analyses.bayes",
    "compare": "forecasting.comparing",
    "decay_exponents": "theory.analyses.exponents",
    "distributions": "theory.analyses.distributions",
    "estimate_spectrum": "sampling.estimate",
    "forecast": "forecasting.forecast",
    "gradient_flow": "theory.analyses.flow",
    "kernel_drift": "features.laziness",
    "kernel_matrix": "data.kernels",
    "laziness": "features.laziness",
    "load": "results.loading",
    "measure": "training.measure",
    "read": "io.read",
    "samples_needed": "forecasting.planning",
    "separability_threshold": "theory.analyses.separability",
    "simulate": "training.simulate",
    "solve": "theory.solve",
    "sweep": "theory.sweep",
    "tangent_kernel": "features.laziness",
}


def __getattr__(name: str) -> Any:
    if name == "features":
        return import_module("curvecast.features")
    if name not in _HOMES:
        raise AttributeError(f"module 'curvecast' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"curvecast.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
