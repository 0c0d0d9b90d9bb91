"""The curvecast command."""

import atexit
import errno
import gc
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
app.command()(forecast)
app.command("next")(next_rows)
for command in (compare, extrapolate, solve, demo):
    app.command()(command)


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
    """Forecast how many more labels a model needs, which rows, and which model."""


def main() -> None:
    # Arrow's own allocator reserves a gigabyte, which counts against a cap on memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # The libraries make millions of objects as they load, and next to no garbage.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    allow_any_encoding()
    try:
        app(prog_name="curvecast")
    except OSError as error:
        if error.errno != errno.ENOSPC:  # typer prints the help itself, perhaps to a full disk.
            raise
        silence(sys.stdout)
        say(f"Error: Cannot write to standard output: {error.strerror}.", aside=True)
        sys.exit(2)
