"""The exceptions and warnings that curvecast raises."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from curvecast.words import inert


class InputError(ValueError):
    """An argument or a file that cannot be used. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return inert(super().__str__())


class MissingExtraError(InputError, ImportError):
    """An optional library is not installed. The message has the command that installs it."""


class NotConvergedError(ArithmeticError):
    """An iteration stalled, diverged or ran out of digits. Users see a `ConvergenceWarning`."""


class CurvecastWarning(UserWarning):
    """A result that needs care: a guess was made, or the input strains the method.

    `private` is the part of the message that may quote the user's cells. No report shows it.
    """

    def __init__(self, shareable: str, private: str = "") -> None:
        super().__init__(shareable, private)  # Both, so that it pickles.
        self.shareable = shareable
        self.private = private

    def __str__(self) -> str:
        return inert(f"{self.shareable} {self.private}".strip())


class ConvergenceWarning(CurvecastWarning):
    """Some points of a curve did not converge. They are NaN, and marked in `converged`."""


class FindingWarning(CurvecastWarning):
    """One of a result's `findings`: it changed the figures, or it flatters them."""


_OWN_FRAMES = ("curvecast.", "contextlib")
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


@contextmanager
def noting_warnings(noted: list[CurvecastWarning]) -> Iterator[None]:
    """Add the package's own warnings to `noted`, and pass them on at the end."""
    held: list[CurvecastWarning] = []
    try:
        with holding_warnings() as held:
            yield
    finally:
        noted += held
        for warning in held:
            warn(warning)


def warn(
    message: str | CurvecastWarning,
    category: type[CurvecastWarning] = CurvecastWarning,
    *,
    private: str = "",
) -> None:
    """Warn at the caller's own line, however deep in the package the cause was found."""
    warning = category(message, private) if isinstance(message, str) else message
    if (held := _HELD.get()) is not None:
        held.append(warning)
        return
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_OWN_FRAMES):
        frame = frame.f_back
        level = level + 1
    warnings.warn(warning, stacklevel=level)
