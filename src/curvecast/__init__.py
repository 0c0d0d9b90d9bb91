"""Predict the learning curve of a linear model without training it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from curvecast.errors import ConvergenceWarning, CurvecastWarning, InputError

if TYPE_CHECKING:
    from curvecast.empirical.comparing import compare
    from curvecast.empirical.forecast import forecast
    from curvecast.empirical.planning import samples_needed
    from curvecast.model.spectrum import Spectrum
    from curvecast.results.comparison import Comparison
    from curvecast.results.curve import Curve
    from curvecast.results.plan import Plan
    from curvecast.theory.solve import solve
    from curvecast.training.measure import measure
    from curvecast.training.simulate import simulate

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "ConvergenceWarning",
    "Curve",
    "CurvecastWarning",
    "InputError",
    "Plan",
    "Spectrum",
    "compare",
    "forecast",
    "measure",
    "samples_needed",
    "simulate",
    "solve",
]

# Loaded at first use, so that `curvecast --help` does not wait for SciPy.
_HOMES = {
    "Comparison": "results.comparison",
    "Curve": "results.curve",
    "Plan": "results.plan",
    "Spectrum": "model.spectrum",
    "compare": "empirical.comparing",
    "forecast": "empirical.forecast",
    "measure": "training.measure",
    "samples_needed": "empirical.planning",
    "simulate": "training.simulate",
    "solve": "theory.solve",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'curvecast' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"curvecast.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
