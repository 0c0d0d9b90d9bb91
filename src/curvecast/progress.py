"""A progress bar on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curvecast.arrays import Progress


@contextmanager
def reporting(progress: "Progress | bool | None", description: str) -> Iterator["Progress"]:
    """The caller's own callback, silence for False, or else the bar."""
    if callable(progress):
        yield progress
    elif progress is False:
        yield lambda done, total: None
    else:
        with progress_bar(description) as advance:
            yield advance


@contextmanager
def progress_bar(description: str) -> Iterator["Progress"]:
    """It appears on a terminal, once the work has taken half a second."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    started = time.monotonic()
    hidden = not (console.is_terminal or console.is_jupyter)
    with Bar(console=console, transient=True, disable=hidden, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None, visible=False)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, visible=time.monotonic() - started > 0.5)

        yield advance
