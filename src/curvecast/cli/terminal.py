"""What every command prints: results to standard output, and all else to standard error."""

import codecs
import os
import shutil
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TextIO

import typer
from rich.console import Console

import curvecast as cc

_PLAIN_SPELLINGS = {"−": "-", "–": "-", "─": "-", "²": "^2", "±": "+/-", "…": "...", "×": "x"}


def say(text: str = "", *, aside: bool = False, stressed: bool = False) -> None:
    """A reader that has left, as `head` does, is no failure: the files are still to be written."""
    if stressed and sys.stdout.isatty() and "NO_COLOR" not in os.environ:
        text = typer.style(text, bold=True)
    try:
        typer.echo(text, err=aside, color=True)
    except OSError as error:
        silence(sys.stderr if aside else sys.stdout)
        if not aside and not isinstance(error, BrokenPipeError):
            raise cc.InputError(f"Cannot write to standard output: {error.strerror}.") from None


def print_notes(
    notes: Sequence[str], roles: Mapping[str, str], *, aside: bool, about: str | None = None
) -> None:
    prefix = "" if about is None else f"{about if about.isprintable() else ascii(about)}: "
    for line in (*notes, *(f"Column {name!r}: {role}." for name, role in roles.items())):
        say(prefix + line, aside=aside)


def print_result(result: "cc.Curve | cc.Plan | cc.Comparison") -> None:
    if answer := result.answer:
        say()
        for place, sentence in enumerate(answer.sentences()):
            say(sentence, stressed=place <= len(answer.leads))
    say()
    # Into a file or a pipe, a table keeps its natural width.
    say(
        result.tables(shutil.get_terminal_size().columns)
        if sys.stdout.isatty()
        else result.tables()
    )


def command_line() -> list[str]:
    return ["curvecast", *sys.argv[1:]]


def waiting(description: str) -> Any:
    """A spinner, on a terminal. The libraries that the work needs load while it turns."""
    console = Console(stderr=True)
    return console.status(description) if console.is_terminal else nullcontext()


def allow_any_encoding() -> None:
    """Where the output's encoding lacks a character, it gets a plain spelling, or its code."""

    def respelt(error: Any) -> tuple[str, int]:
        lacking = error.object[error.start : error.end]
        return "".join(
            _PLAIN_SPELLINGS.get(each) or ascii(each)[1:-1] for each in lacking
        ), error.end

    codecs.register_error("curvecast", respelt)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="curvecast")


def silence(stream: TextIO) -> None:
    """What it still holds would fail again at exit."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


@contextmanager
def plain_messages() -> Iterator[None]:
    """Warnings become single lines, said once. Bad input exits with 2."""
    said: set[str] = set()

    def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in said:
            said.add(str(message))
            say(f"Warning: {message}", aside=True)

    with warnings.catch_warnings():
        warnings.simplefilter("always", cc.CurvecastWarning)
        warnings.simplefilter("ignore", cc.FindingWarning)  # The answer says those.
        warnings.showwarning = show_warning
        try:
            yield
        except cc.InputError as error:
            say(f"Error: {error}", aside=True)
            raise typer.Exit(2) from None
        except MemoryError:
            say(
                "Error: This needs more memory than is free. Use fewer rows or columns.", aside=True
            )
            raise typer.Exit(2) from None
