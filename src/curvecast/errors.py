"""The exceptions and warnings that curvecast raises."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class InputError(ValueError):
    """An argument or a file that cannot be used. The message names the cause and the remedy."""


class MissingExtraError(InputError, ImportError):
    """An optional library is not installed. The message has the command that installs it."""


class NotConvergedError(ArithmeticError):
    """An iteration stalled, diverged or ran out of digits. Users see a `ConvergenceWarning`."""


class CurvecastWarning(UserWarning):
    """A result that needs care: a guess was made, or the input strains the method."""


class ConvergenceWarning(CurvecastWarning):
    """Some points of a curve did not converge. They are NaN, and marked in `converged`."""


class FlatteryWarning(CurvecastWarning):
    """The rows make a model look better than it will be on new ones. Answers lead with it."""

    def __init__(self, finding: str, remedy: str = "") -> None:
        super().__init__(finding, remedy)  # Both, so that it pickles.
        self.finding = finding
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.finding} {self.remedy}".strip()


_HELD: ContextVar[list[CurvecastWarning] | None] = ContextVar("held", default=None)


@contextmanager
def holding_warnings() -> Iterator[list[CurvecastWarning]]:
    """Collect the package's own warnings instead. Unlike a filter, this touches no other thread."""
    held: list[CurvecastWarning] = []
    token = _HELD.set(held)
    try:
        yield held
    finally:
        _HELD.reset(token)


def warn(
    message: str | CurvecastWarning, category: type[CurvecastWarning] = CurvecastWarning
) -> None:
    """Warn at the caller's own line, however deep in the package the cause was found."""
    warning = category(message) if isinstance(message, str) else message
    if (held := _HELD.get()) is not None:
        held.append(warning)
        return
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("curvecast."):
        frame = frame.f_back
        level = level + 1
    warnings.warn(warning, stacklevel=level)
