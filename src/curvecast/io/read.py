"""The command's reader, for Python."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from curvecast.io.dataset import read_dataset
from curvecast.io.duplicates import without_duplicates
from curvecast.io.source import Source


class Rows(NamedTuple):
    X: Any
    """A table's cells as a frame, which `TableEncoder` prepares, or an array as it was saved."""
    y: NDArray[Any]
    sample_weight: NDArray[Any] | None
    groups: NDArray[Any] | None


def read(
    path: str | PathLike[str],
    *,
    target: str | None = None,
    labels: str | PathLike[str] | None = None,
    key: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Sequence[str] = (),
    weight: str | None = None,
    group: str | None = None,
    drop_duplicates: bool = False,
    **layout: Any,
) -> Rows:
    """The labelled rows of a file, as the command reads them. The arguments are its flags.

    The columns that `drop`, `weight` and `group` name stay in a frame, for `TableEncoder` to drop.

    Args:
        layout: format, sheet, encoding, separator, quote, escape, skip, decimal or header.
    """
    data = read_dataset(
        Source(Path(path), missing=_texts(missing), **layout),
        target=target,
        labels=None if labels is None else Path(labels),
        key=key,
        drop=_texts(drop),
        categorical=_texts(categorical),
        weight=weight,
        group=group,
    )
    data.require_in_memory("read")
    if drop_duplicates:
        (data,) = without_duplicates([data])
    X = data.X if data.frame is None else data.frame
    return Rows(X, data.y, data.sample_weight, data.groups)


def _texts(values: Any) -> tuple[str, ...]:
    is_one = isinstance(values, str | int | float)
    return tuple(map(str, [values] if is_one else values))
