"""What every command prints: results to standard output, and all else to standard error."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import typer
from rich.console import Console, RenderableType

from curvecast.data.tables.names import inert
from curvecast.errors import CurvecastWarning, InputError


def say(text: str = "", *, aside: bool = False, stressed: bool = False) -> None:
    is_bold = stressed and sys.stdout.isatty() and "NO_COLOR" not in os.environ
    _print(typer.style(inert(text), bold=True) if is_bold else inert(text), aside=aside)


def show(table: RenderableType) -> None:
    # Into a file or a pipe, a table keeps its natural width.
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 240)
    with console.capture() as drawn:
        console.print(table)
    _print(drawn.get().removesuffix("\n"))


def print_json(record: dict[str, Any]) -> None:
    from curvecast.results.records import as_json

    _print(as_json(record))


def _print(text: str, *, aside: bool = False) -> None:
    """A reader that has left, as `head` does, is no failure: the files are still to be written."""
    try:
        typer.echo(text, err=aside, color=True)
    except OSError as error:
        silence(sys.stderr if aside else sys.stdout)
        if not aside and not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from None


def silence(stream: TextIO) -> None:
    """What it still holds would fail again at exit."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


@contextmanager
def plain_messages() -> Iterator[list[str]]:
    """Warnings become single lines, said once and listed. Bad input exits with 2."""
    said: list[str] = []

    def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in said:
            said.append(str(message))
            say(f"Warning: {message}", aside=True)

    with warnings.catch_warnings():
        warnings.simplefilter("always", CurvecastWarning)
        warnings.showwarning = show_warning
        try:
            yield said
        except InputError as error:
            say(f"Error: {error}", aside=True)
            raise typer.Exit(2) from None
        except MemoryError:
            say(
                "Error: This needs more memory than is free. Use fewer rows or columns.", aside=True
            )
            raise typer.Exit(2) from None
