"""What a file holds, where that needs no pandas: a matrix, or a label for each row."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.arrays import Indices, Mask
from curvecast.data.tables.names import counted, fold
from curvecast.errors import InputError
from curvecast.io.limits import require_shape
from curvecast.io.missing import missing_by_column
from curvecast.io.source import Source


@dataclass(frozen=True)
class Arrays:
    source: Source
    X: Any
    """Dense or sparse."""
    y: NDArray[Any] | None = None
    feature_names: NDArray[Any] | None = None
    keys: tuple[str, ...] = ()
    """The names of an archive's arrays."""
    open_ended: bool = False
    """Whether the file leaves its width unsaid, and whether its columns count from 0 or 1."""

    @property
    def rows(self) -> int:
        return self.matrix.shape[0]

    @cached_property
    def matrix(self) -> Any:
        """X, checked, with each sample flattened to a row."""
        X = self.X
        if X.dtype.kind not in "biuf":
            raise InputError(f"{self.source}: X has dtype {X.dtype}. Save it as real numbers.")
        if X.ndim < 2 or 0 in X.shape:
            raise InputError(
                f"{self.source}: X has shape {X.shape}. Save it with a row for each sample "
                "and a column for each feature."
            )
        require_shape(self.source, X.shape[0], prod(X.shape[1:]))
        if sparse.issparse(X):
            return sparse.csr_array(X)
        if not X.dtype.isnative:
            X = X.astype(X.dtype.newbyteorder())
        return X.reshape(len(X), -1)


@dataclass(frozen=True)
class Labels:
    source: Source
    name: str
    values: NDArray[Any]
    """One for each row: numbers in their own units, or text. Only those `present` are labels."""
    present: Mask
    key: str | None = None
    """The column of the features' table by which the labels were matched to its rows."""

    @classmethod
    def of_array(cls, source: Source, y: Any) -> Self:
        if sparse.issparse(y) or y.ndim == 0 or y.shape[1:] not in ((), (1,)):
            raise InputError(f"{source}: y has shape {y.shape}. Save one label for each row.")
        if y.dtype.kind not in "biufSU":
            raise InputError(f"{source}: y has dtype {y.dtype}. Save it as real numbers or text.")
        y = np.asarray(y, y.dtype.newbyteorder("=")).ravel()
        if y.dtype.kind == "S":
            y = np.strings.decode(y, "utf-8", "backslashreplace")
        if y.dtype.kind == "f" and np.isinf(y).any():
            raise InputError(
                f"{source}: y[{np.isinf(y).argmax()}] is infinite. Correct it, or make it NaN."
            )
        present = _present(y, source)
        if not present.any():
            raise InputError(f"{source}: every label in y is missing. Label some rows.")
        return cls(source, "y", y, present)

    @property
    def y(self) -> NDArray[Any]:
        return self.values[self.present]

    def at(self, rows: Indices) -> Self:
        """The labels of these rows. Row -1 has none."""
        return replace(self, values=self.values[rows], present=self.present[rows] & (rows >= 0))

    def require_rows(self, features: Source, rows: int) -> None:
        if len(self.present) != rows:
            raise InputError(
                f"{features}: X has {counted(rows, 'row')}, but "
                f"{'y' if self.source is features else self.source} has "
                f"{counted(len(self.present), 'label')}.\n"
                "Give one label for each row, with ? or NaN where it is unknown."
            )

    def note_use(self, features: Source) -> None:
        """Say where the labels are from, and how many rows have none."""
        if self.source is not features:
            features.note(f"Read the labels from {self.source}.")
        if count := np.count_nonzero(~self.present):
            features.note(f"Set aside {counted(int(count), 'row')} without a label as unlabelled.")


def _present(y: NDArray[Any], source: Source) -> Mask:
    if not source.missing:
        return y != "" if y.dtype.kind == "U" else ~np.isnan(y)
    from curvecast.data.tables.missing import markers_by_column  # It loads pandas.

    markers = markers_by_column(missing_by_column(source.missing, ["y"]), ["y"])["y"]
    if y.dtype.kind == "U":
        return np.array([fold(label) not in markers.words for label in y.tolist()])
    return ~np.isnan(markers.blanked(y.astype(float)))


def spelt_as(known: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
    """The labels, with each class as `known` spells it. One file's Yes is another's yes."""
    if known.dtype.kind != "U" or labels.dtype.kind != "U":
        return labels
    classes = set(known.tolist())
    spelling = {fold(each): each for each in sorted(classes)}
    return np.array(
        [each if each in classes else spelling.get(fold(each), each) for each in labels.tolist()]
    )
