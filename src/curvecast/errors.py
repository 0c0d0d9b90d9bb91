"""The exceptions and warnings that curvecast raises."""

import sys
import warnings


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


def warn(message: str, category: type[CurvecastWarning] = CurvecastWarning) -> None:
    """Warn at the caller's own line, however deep in the package the cause was found."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("curvecast."):
        frame = frame.f_back
        level = level + 1
    warnings.warn(message, category, stacklevel=level)
