"""What every command prints: results to standard output, and all else to standard error."""

import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console, RenderableType

from curvecast.errors import CurvecastWarning, InputError
from curvecast.report.text import inert


def say(text: str = "", *, aside: bool = False) -> None:
    typer.echo(inert(text), err=aside)


def show(table: RenderableType) -> None:
    # Into a file or a pipe, a table keeps its natural width.
    Console(highlight=False, width=None if sys.stdout.isatty() else 240).print(table)


def print_json(record: dict[str, Any]) -> None:
    from curvecast.report.records import with_nulls

    typer.echo(json.dumps(with_nulls(record), allow_nan=False))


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
