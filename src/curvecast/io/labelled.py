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


def without_duplicates(data: LabelledFile) -> LabelledFile:
    """Keep the first of the rows that agree in every feature and in the label."""
    first: dict[tuple[bytes, Any], int] = {}
    for index, (row, label) in enumerate(zip(data.X, data.y.tolist(), strict=True)):
        # Adding zero turns -0.0, whose bytes differ, into 0.0.
        first.setdefault(((row + 0).tobytes(), label), index)
    kept = list(first.values())
    if len(kept) == len(data.y):
        return data
    note = f"Dropped {counted(len(data.y) - len(kept), 'duplicate row')}."
    return replace(data, X=data.X[kept], y=data.y[kept], notes=(*data.notes, note))
