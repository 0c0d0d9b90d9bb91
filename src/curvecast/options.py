"""Keyword options that several public functions share, declared once."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def with_options(
    defaults: Mapping[str, Any],
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Fill a function's `**options` from `defaults`, and list them in its signature for `help`."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        declared = inspect.signature(function)
        own = [each for each in declared.parameters.values() if each.kind != each.VAR_KEYWORD]
        shared = {
            name: value for name, value in defaults.items() if name not in declared.parameters
        }
        known = {*shared, *(each.name for each in own)}

        @wraps(function)
        def filled(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            if unknown := [name for name in kwargs if name not in known]:
                raise TypeError(
                    f"{unknown[0]!r} is not an option of {function.__qualname__.split('.')[0]}."
                )
            return function(*args, **(shared | kwargs))  # type: ignore[arg-type]

        listed = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=value)
            for name, value in shared.items()
        ]
        filled.__signature__ = declared.replace(parameters=own + listed)  # type: ignore[attr-defined]
        return filled

    return decorate
