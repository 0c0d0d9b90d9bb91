"""The curvecast command."""

import errno
import os
import sys
from typing import Annotated

import typer

import curvecast as cc
from curvecast.cli.compare import compare
from curvecast.cli.demo import demo
from curvecast.cli.extrapolate import extrapolate
from curvecast.cli.forecast import forecast
from curvecast.cli.next import next_rows
from curvecast.cli.solve import solve
from curvecast.cli.terminal import allow_any_encoding, say, silence

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (forecast, next_rows, compare, extrapolate, solve, demo):
    app.command("next" if command is next_rows else None)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"curvecast {cc.__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Predict a model's learning curve, and how many labels it needs."""


def main() -> None:
    # Arrow's own allocator reserves a gigabyte, which counts against a cap on memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    allow_any_encoding()
    try:
        app(prog_name="curvecast")
    except OSError as error:
        if error.errno != errno.ENOSPC:  # typer prints the help itself, perhaps to a full disk.
            raise
        silence(sys.stdout)
        say(f"Error: Cannot write to standard output: {error.strerror}.", aside=True)
        sys.exit(2)
