"""What every reader of data returns, and the steps that the readers share."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from curvecast.io.names import counted


@dataclass(frozen=True)
class LabelledFile:
    """The contents of a data file, ready for a linear model."""

    X: NDArray[Any]
    y: NDArray[Any]
    """Numbers in their own units, or text labels. No label is missing."""
    target: str
    notes: tuple[str, ...]
    """What was read, left out, imputed and encoded, a sentence each."""
    unlabelled: NDArray[Any] | None
    """Rows without a label, prepared like `X`."""
    image_shape: tuple[int, ...] | None = None
    """What each row was flattened from."""


def without_duplicates(data: LabelledFile) -> LabelledFile:
    """Keep the first of the rows that agree in every feature and in the label."""
    return without_shared_duplicates([data])[0]


def without_shared_duplicates(views: list[LabelledFile]) -> list[LabelledFile]:
    """The same for several files on the same samples. A duplicate is one in them all."""
    first: dict[tuple[Any, ...], int] = {}
    for index, label in enumerate(views[0].y.tolist()):
        # Adding zero turns -0.0, whose bytes differ, into 0.0.
        first.setdefault((label, *((view.X[index] + 0).tobytes() for view in views)), index)
    kept, count = list(first.values()), len(views[0].y)
    if len(kept) == count:
        return views
    note = f"Dropped {counted(count - len(kept), 'duplicate row')}."
    return [
        replace(each, X=each.X[kept], y=each.y[kept], notes=(*each.notes, note)) for each in views
    ]
