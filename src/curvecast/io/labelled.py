"""What every reader of data returns, and the steps that the readers share."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray
from scipy import sparse

from curvecast.arrays import Mask
from curvecast.errors import InputError
from curvecast.io.names import counted
from curvecast.io.source import Source


@dataclass(frozen=True)
class Labels:
    name: str
    values: NDArray[Any]
    """Of the rows that have one: numbers in their own units, or text."""
    present: Mask
    source: Source | None = None
    """Their own file, if they have one."""
    notes: tuple[str, ...] = ()

    def require_rows(self, features: Source, rows: int) -> None:
        if len(self.present) != rows:
            raise InputError(
                f"{features}: X has {counted(rows, 'row')}, but {self.source or 'y'} has "
                f"{counted(len(self.present), 'label')}.\n"
                "Give one label for each row, with ? or NaN where it is unknown."
            )

    def note_on_missing(self) -> str:
        count = counted(int((~self.present).sum()), "row")
        return f"Set aside {count} without a label as unlabelled."


@dataclass(frozen=True)
class LabelledFile:
    """The contents of a data file, ready for a linear model."""

    X: Any
    """Dense or sparse."""
    y: NDArray[Any]
    target: str
    notes: tuple[str, ...]
    """What was read, left out, imputed and encoded, a sentence each."""
    unlabelled: Any
    """Rows without a label, prepared like `X`, or None."""
    image_shape: tuple[int, ...] | None = None
    """What each row was flattened from."""

    @property
    def title(self) -> str:
        return f"Predicting {'column ' * self.target.isdigit()}{self.target}"


def without_duplicates(views: list[LabelledFile]) -> list[LabelledFile]:
    """Keep the first of the rows that agree in the label, and in the features of every file."""
    first: dict[tuple[Any, ...], int] = {}
    for index, label in enumerate(views[0].y.tolist()):
        first.setdefault((label, *(_row_key(view.X, index) for view in views)), index)
    kept, count = list(first.values()), len(views[0].y)
    if len(kept) == count:
        return views
    note = f"Dropped {counted(count - len(kept), 'duplicate row')}."
    return [
        replace(each, X=each.X[kept], y=each.y[kept], notes=(*each.notes, note)) for each in views
    ]


def _row_key(X: Any, row: int) -> bytes:
    if sparse.issparse(X):
        part = slice(*X.indptr[row : row + 2])
        stored = X.data[part] != 0
        return X.indices[part][stored].tobytes() + X.data[part][stored].tobytes()
    # Adding zero turns -0.0, whose bytes differ, into 0.0.
    return (X[row] + 0).tobytes()
