"""What every reader of data returns."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Indices, Mask
from curvecast.data.tables.names import counted
from curvecast.errors import InputError
from curvecast.io.source import Source

if TYPE_CHECKING:
    import pandas as pd

    from curvecast.data.tables.encoder import TableEncoder


@dataclass(frozen=True)
class LabelColumn:
    name: str
    values: NDArray[Any]
    """Of the rows that have one: numbers in their own units, or text."""
    present: Mask
    source: Source | None = None
    """Their own file, if they have one."""
    notes: tuple[str, ...] = ()
    key: str | None = None
    """The column of the features' table by which the labels were matched to its rows."""

    def at(self, rows: Indices) -> "LabelColumn":
        """The labels of these rows. Row -1 has none."""
        present = self.present[rows] & (rows >= 0)
        places = np.cumsum(self.present) - 1
        return replace(self, values=self.values[places[rows[present]]], present=present)

    def require_rows(self, features: Source, rows: int) -> None:
        if len(self.present) != rows:
            raise InputError(
                f"{features}: X has {counted(rows, 'row')}, but {self.source or 'y'} has "
                f"{counted(len(self.present), 'label')}.\n"
                "Give one label for each row, with ? or NaN where it is unknown."
            )

    def notes_on_missing(self) -> list[str]:
        if self.present.all():
            return []
        count = counted(int((~self.present).sum()), "row")
        return [f"Set aside {count} without a label as unlabelled."]


@dataclass(frozen=True)
class LabelledFile:
    """The contents of a data file, ready for a linear model."""

    X: Any
    """Dense or sparse, or a Dask array if it stays on disk."""
    y: NDArray[Any]
    target: str
    notes: tuple[str, ...]
    """What was read, left out, imputed and encoded, a sentence each."""
    unlabelled: Any
    """Rows without a label, prepared like `X`, or None."""
    image_shape: tuple[int, ...] | None = None
    """What each row was flattened from."""
    frame: "pd.DataFrame | None" = None
    """A table's cells for the rows of `X`, without the target. Its index holds their lines."""
    encoder: "TableEncoder | None" = None
    """Fitted. It turns `frame` into `X`, as that is before any feature map."""
    sample_weight: NDArray[Any] | None = None
    groups: NDArray[Any] | None = None
    test: tuple[Any, NDArray[Any]] | None = None
    """Rows to score on, prepared like `X`, and their labels."""

    def require_in_memory(self, flag: str) -> None:
        if hasattr(self.X, "to_delayed"):
            raise InputError(
                f"{flag} needs the rows in memory, where they do not fit. Leave it out, or use "
                "fewer of the folder's parts."
            )

    @property
    def title(self) -> str:
        if self.target.isdigit():
            return f"Predicting column {self.target}"
        return f"Predicting {self.target}"
