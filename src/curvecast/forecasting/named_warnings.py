"""Warnings and errors that say which feature sets they are about."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeAlias

from curvecast.errors import CurvecastWarning, InputError, holding_warnings, warn
from curvecast.words import joined

About: TypeAlias = Callable[[str], AbstractContextManager[list[CurvecastWarning]]]


@contextmanager
def named_warnings() -> Iterator[About]:
    """What is warned of under `about(name)` is said once at the end, with all its names."""
    names: dict[tuple[type[CurvecastWarning], str], dict[str, None]] = {}

    @contextmanager
    def about(name: str) -> Iterator[list[CurvecastWarning]]:
        with holding_warnings() as held:
            try:
                yield held
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        for warning in held:
            names.setdefault((type(warning), str(warning)), {})[name] = None

    yield about
    for (category, message), sets in names.items():
        warn(f"{joined(sets)}: {message}", category)
