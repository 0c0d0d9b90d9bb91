"""A call that makes an estimator, which can be run, printed as code, and kept in JSON."""

import inspect
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from curvecast.errors import InputError

_TRUSTED_MODULES = re.compile(r"sklearn(\.[a-z]\w*)+|curvecast(\.features)?")
"""A file may name no others, so that loading one runs no stranger's code."""


class NotPlainError(Exception):
    """Names a part of a model that is neither data nor an estimator of a trusted module."""


@dataclass(frozen=True)
class Call:
    module: str
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, estimator: Any) -> "Call":
        """With those of its arguments that are not the defaults."""
        kind = type(estimator)
        module = _public_module(kind)
        if getattr(estimator, "_sklearn_output_config", None):
            raise NotPlainError(f"the set_output of {kind.__name__}")
        defaults = inspect.signature(kind).parameters
        arguments = {
            name: value
            for name, value in estimator.get_params(deep=False).items()
            if name not in defaults or repr(value) != repr(defaults[name].default)
        }
        return cls(module, kind.__name__, arguments)

    def made(self) -> Any:
        from sklearn.base import BaseEstimator

        try:
            is_trusted = _TRUSTED_MODULES.fullmatch(self.module)
            kind = getattr(import_module(self.module), self.name) if is_trusted else None
            if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
                raise TypeError("it is no estimator of scikit-learn or curvecast")
            return kind(**{name: made(value) for name, value in self.arguments.items()})
        except (ImportError, AttributeError, TypeError) as error:
            raise InputError(f"Cannot make {self.module}.{self.name}: {error}.") from None


def made(value: Any) -> Any:
    """With a new, unfitted estimator for each `Call` or estimator in it."""
    from sklearn.base import clone

    if isinstance(value, Call):
        return value.made()
    if type(value) in (list, tuple):
        return type(value)(map(made, value))
    if type(value) is dict:
        return {key: made(item) for key, item in value.items()}
    return clone(value, safe=False)


def _public_module(kind: type) -> str:
    parts = kind.__module__.split(".")
    if _TRUSTED_MODULES.match(kind.__module__):
        parents = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
        for module in ("curvecast", "curvecast.features") if parts[0] == "curvecast" else parents:
            is_home = getattr(import_module(module), kind.__name__, None) is kind
            if is_home and _TRUSTED_MODULES.fullmatch(module):
                return module
    raise NotPlainError(f"the {kind.__name__}")


def encoded(value: Any) -> Any:
    """In JSON's types. An object with one key says which of Python's it stands for."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value) is list:
        return [encoded(item) for item in value]
    if type(value) is tuple:
        return {"tuple": encoded(list(value))}
    if type(value) is dict:
        return {"dict": encoded([list(pair) for pair in value.items()])}
    if type(value) is np.ndarray:
        return {"array": encoded(value.tolist())}
    if isinstance(value, type) or not (isinstance(value, Call) or hasattr(value, "get_params")):
        raise NotPlainError(f"the {getattr(value, '__name__', type(value).__name__)}")
    call = value if isinstance(value, Call) else Call.of(value)
    arguments = {name: encoded(item) for name, item in call.arguments.items()}
    return {"call": {"module": call.module, "name": call.name, "arguments": arguments}}


def decoded(value: Any) -> Any:
    """An estimator comes back as its `Call`."""
    match value:
        case list():
            return [decoded(item) for item in value]
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(decoded(items))
        case {"dict": pairs}:
            return dict(decoded(pairs))
        case {"array": items}:
            return np.array(decoded(items))
        case {"call": {"module": module, "name": name, "arguments": arguments}}:
            return Call(module, name, {key: decoded(item) for key, item in arguments.items()})
    return value
