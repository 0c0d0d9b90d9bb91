"""Rows as a user gives them, with all that is said about them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from curvecast.arrays import Indices
from curvecast.errors import CurvecastWarning

PURPOSES = {
    "groups": "the groups",
    "sample_weight": "the weights",
    "at_random": "the mark of the random rows",
}
"""What a column is used for, by the option that names it."""


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The file that rows were read from."""

    path: str
    """As it was typed. Standard input is "-"."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """Those of `read` that give the same labelled rows again."""
    target: str = "y"
    notes: tuple[str, ...] = ()
    """What was read, skipped and guessed, a sentence each. None quotes a cell."""
    warnings: tuple[CurvecastWarning, ...] = ()
    other_paths: tuple[str, ...] = ()
    """Those of the labels, the test rows and the unlabelled rows."""


class BatchLayout(NamedTuple):
    """How a table's unlabelled rows are written down, for someone to label them."""

    cells: Callable[[Indices], Any]
    """From positions among those rows to a frame of their cells, as they stand in the file."""
    labels: Sequence[str]
    """The columns to fill in."""
    separator: str = ","
    encoding: str = "utf-8"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rows:
    """What `read` gives. `Forecaster` takes it in place of X and y, and of the options below."""

    X: Any
    """The labelled rows: a table's columns as a frame, or an array as it was saved."""
    y: Any
    sample_weight: Any = None
    groups: Any = None
    at_random: Any = None
    """Which rows were drawn at random, if the others were chosen. It may name a column."""
    test: Any = None
    """(X, y) of rows to score on."""
    unlabelled: Any = None
    drop: Sequence[Hashable] = ()
    """Columns that are still in the frame, but are no features."""
    purposes: Mapping[Hashable, str] = field(default_factory=dict)
    """What some of those were used for, as in "the groups"."""
    categorical: Sequence[Hashable] = ()
    missing: Any = None
    """As `TableEncoder` takes it."""
    image_shape: tuple[int, ...] | None = None
    """What each row of an array was flattened from."""
    origin: Origin | None = None
    batch_layout: BatchLayout | None = None

    @property
    def label_name(self) -> Any:
        """By which a dict of missing values names the labels."""
        return getattr(self.y, "name", None) or "y"

    def only(self, chosen: Indices) -> Self:
        """With these of the labelled rows alone."""
        names = ("X", "y", "sample_weight", "groups", "at_random")
        parts = {name: getattr(self, name) for name in names}
        kept = {name: rows_of(part, chosen) for name, part in parts.items() if np.ndim(part)}
        return replace(self, **kept)

    def __repr__(self) -> str:
        return f"Rows({len(self.y):,} labelled)"


def rows_of(given: Any, rows: Indices) -> Any:
    """The rows at these positions, of an array, a frame, a list or a sparse matrix."""
    if hasattr(given, "iloc"):
        return given.iloc[rows]
    if isinstance(given, list | tuple):
        return [given[row] for row in rows]
    return (given.tocsr() if hasattr(given, "tocsr") else given)[rows]


def stacked(first: Any, second: Any) -> Any:
    """Rows of one kind, one set after the other."""
    if hasattr(first, "iloc"):
        import pandas as pd

        return pd.concat([first, second], ignore_index=True)
    if sparse.issparse(first) or sparse.issparse(second):
        return sparse.vstack([sparse.csr_array(first), sparse.csr_array(second)], format="csr")
    return [*first, *second] if isinstance(first, list | tuple) else np.concatenate([first, second])
