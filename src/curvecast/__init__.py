"""Predict the learning curve of a linear model without training it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from curvecast.errors import ConvergenceWarning, CurvecastWarning, InputError

if TYPE_CHECKING:
    from curvecast import features
    from curvecast.empirical.comparing import compare
    from curvecast.empirical.forecast import forecast
    from curvecast.empirical.planning import samples_needed
    from curvecast.features.laziness import kernel_drift, laziness, tangent_kernel
    from curvecast.model.custom_loss import CustomLoss
    from curvecast.model.custom_teacher import ClassChannel, LabelChannel
    from curvecast.model.kernels import kernel_matrix
    from curvecast.model.penalties import CustomPenalty
    from curvecast.model.random_features import RandomFeatureModel
    from curvecast.model.spectrum import Spectrum
    from curvecast.results.comparison import Comparison
    from curvecast.results.curve import Curve
    from curvecast.results.flow import Flow
    from curvecast.results.plan import Plan
    from curvecast.sampling.estimate import estimate_spectrum
    from curvecast.sampling.generated import GeneratedData
    from curvecast.theory.bayes import bayes_error
    from curvecast.theory.distributions import Distributions, distributions
    from curvecast.theory.exponents import decay_exponents
    from curvecast.theory.flow import gradient_flow
    from curvecast.theory.separability import separability_threshold
    from curvecast.theory.solve import solve
    from curvecast.theory.sweep import sweep
    from curvecast.training.measure import measure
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
    "Plan",
    "RandomFeatureModel",
    "Spectrum",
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
    "measure",
    "samples_needed",
    "separability_threshold",
    "simulate",
    "solve",
    "sweep",
    "tangent_kernel",
]

# Loaded at first use, so that `curvecast --help` does not wait for SciPy.
_HOMES = {
    "ClassChannel": "model.custom_teacher",
    "Comparison": "results.comparison",
    "Curve": "results.curve",
    "CustomLoss": "model.custom_loss",
    "CustomPenalty": "model.penalties",
    "Distributions": "theory.distributions",
    "Flow": "results.flow",
    "GeneratedData": "sampling.generated",
    "LabelChannel": "model.custom_teacher",
    "Plan": "results.plan",
    "RandomFeatureModel": "model.random_features",
    "Spectrum": "model.spectrum",
    "bayes_error": "theory.bayes",
    "compare": "empirical.comparing",
    "decay_exponents": "theory.exponents",
    "distributions": "theory.distributions",
    "estimate_spectrum": "sampling.estimate",
    "forecast": "empirical.forecast",
    "gradient_flow": "theory.flow",
    "kernel_drift": "features.laziness",
    "kernel_matrix": "model.kernels",
    "laziness": "features.laziness",
    "measure": "training.measure",
    "samples_needed": "empirical.planning",
    "separability_threshold": "theory.separability",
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
