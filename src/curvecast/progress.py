"""A progress bar, on a terminal's standard error or in a notebook."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING

from curvecast.errors import InputError

if TYPE_CHECKING:
    from curvecast.arrays import Progress

_CURRENT: ContextVar["Progress"] = ContextVar("progress")


@contextmanager
def reporting(progress: "Progress | bool | None", description: str) -> Iterator["Progress"]:
    """The caller's own callback, the bar for True, or else silence."""
    is_flag = not getattr(progress, "ndim", 0) and progress in (None, False, True)
    if not (callable(progress) or is_flag):
        raise InputError(
            f"progress must be True, or a function of (done, in all), but it is {progress!r}."
        )
    if not progress:
        yield _silent
        return
    with nullcontext(progress) if callable(progress) else progress_bar(description) as advance:
        token = _CURRENT.set(advance)
        try:
            yield advance
        finally:
            _CURRENT.reset(token)


def current_progress() -> "Progress":
    """That of the work under way, for a transformer, whose `fit` cannot be given one."""
    return _CURRENT.get(_silent)


def _silent(done: int, total: int) -> None:
    pass


@contextmanager
def progress_bar(description: str) -> Iterator["Progress"]:
    """It moves from the start, though the amount of work is not known yet, and then vanishes."""
    from rich.console import Console
    from rich.progress import Progress as Bar
    from rich.progress import TimeElapsedColumn

    console = Console(stderr=True)
    if console.is_jupyter:
        yield from _notebook_bar(description)
        return
    columns = *Bar.get_default_columns()[:3], TimeElapsedColumn()
    hidden = not console.is_terminal
    with Bar(
        *columns, console=console, transient=True, disable=hidden, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=None)
        bar.refresh()
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _notebook_bar(description: str) -> Iterator["Progress"]:
    """The browser's own, since rich's needs ipywidgets. Without a value, it moves by itself."""
    display = import_module("IPython.display")

    def bar(attributes: str) -> object:
        return display.HTML(f"<label>{description} <progress {attributes}></progress></label>")

    shown = display.display(bar(""), display_id=True)
    try:
        yield lambda done, total: shown.update(bar(f'value="{done}" max="{total}"'))
    finally:
        shown.update(display.HTML(""))
