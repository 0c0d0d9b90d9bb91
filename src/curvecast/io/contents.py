"""What a file holds, where that needs no pandas: a matrix, or a label for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.arrays import Floats, Indices, Mask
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
    label_names: Sequence[str] = ()
    """Those of y's columns, if the file has any."""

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
    """For each row: a number in its own units, a text, or a row of numbers under `columns`."""
    present: Mask
    """Which of the values are labels."""
    key: str | None = None
    """The column of the features' table by which the labels were matched to its rows."""
    columns: Sequence[str] = ()
    mark: str = ""
    """What joined several labels in a cell."""
    at_random: NDArray[Any] | None = None
    """For each row, whether it was drawn at random, if the file of labels says so."""

    @classmethod
    def of_matrix(cls, source: Source, name: str, matrix: Floats, columns: Sequence[str]) -> Self:
        """A row with a NaN is unlabelled. If each of the others has a single 1, it has a class."""
        present = ~np.isnan(matrix.sum(axis=1))
        if not np.isin(matrix[present], (0, 1)).all():
            return cls(source, name, matrix, present, columns=columns)
        if len(columns) and (matrix[present].sum(axis=1) == 1).all():
            return cls(source, name, np.array(columns)[matrix.argmax(axis=1)], present)
        return cls(source, name, (matrix == 1).astype(int), present, columns=columns)

    @classmethod
    def of_array(cls, source: Source, y: Any, columns: Sequence[str] = ()) -> Self:
        is_matrix = y.ndim == 2 and y.shape[1] > 1 and y.dtype.kind in "biuf"
        if sparse.issparse(y) or y.ndim == 0 or not (is_matrix or y.shape[1:] in ((), (1,))):
            raise InputError(
                f"{source}: y has shape {y.shape}. Save one label for each row, or a dense row of "
                "0 and 1."
            )
        if y.dtype.kind not in "biufSU":
            raise InputError(f"{source}: y has dtype {y.dtype}. Save it as real numbers or text.")
        y = np.asarray(y, y.dtype.newbyteorder("=")).reshape(y.shape if is_matrix else -1)
        if y.dtype.kind == "S":
            y = np.strings.decode(y, "utf-8", "backslashreplace")
        if y.dtype.kind == "f" and np.isinf(y).any():
            row = np.isinf(y).nonzero()[0][0]
            raise InputError(f"{source}: y[{row}] is infinite. Correct it, or make it NaN.")
        present = np.asarray(_present(y, source).reshape(len(y), -1).all(axis=1))
        if not present.any():
            raise InputError(f"{source}: every label in y is missing. Label some rows.")
        if not is_matrix:
            return cls(source, "y", y, present)
        names = columns or list(map(str, range(y.shape[1])))
        return cls.of_matrix(source, "y", np.where(present[:, None], y, np.nan), names)

    @property
    def holds_classes(self) -> bool:
        """Whether they are names, rather than quantities."""
        return self.values.dtype.kind == "U" or bool(self.columns)

    @property
    def y(self) -> Any:
        """An array, or a frame if a row has several."""
        if not self.columns:
            return self.values[self.present]
        import pandas as pd  # An archive with one label a row need not wait for it.

        return pd.DataFrame(self.values[self.present], columns=list(self.columns))

    def y_like(self, training: "Labels") -> Any:
        """A test file's labels, in the spelling and the columns of the training file's."""
        if not (self.columns or training.columns):
            return _spelt_as(training.y, self.y)
        are_outputs = training.values.dtype.kind == "f"
        if not training.columns or (are_outputs and len(self.columns) != len(training.columns)):
            raise InputError(
                f"{self.source} and {training.source} differ in how many labels a row has. Give "
                "both the same kind."
            )
        import pandas as pd

        from curvecast.data.tables.frames import as_text

        y = self.y if self.columns else pd.get_dummies(self.y, dtype=int).rename(columns=as_text)
        y.columns = _spelt_as(np.array(training.columns), np.array(list(y)))
        if unknown := len(set(y) - set(training.columns)):
            self.source.note(f"Ignored {counted(unknown, 'label')} that no training row has.")
        return y.reindex(columns=list(training.columns), fill_value=0)

    def at(self, rows: Indices) -> Self:
        """The labels of these rows. Row -1 has none."""
        present = self.present[rows] & (rows >= 0)
        at_random = None if self.at_random is None else self.at_random[rows]
        return replace(self, values=self.values[rows], present=present, at_random=at_random)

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
        if self.columns:
            kind = "outputs" if self.values.dtype.kind == "f" else "labels that a row may have"
            features.note(f"The target is {len(self.columns):,} {kind}.")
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


def _spelt_as(known: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
    """The labels, with each class as `known` spells it. One file's Yes is another's yes."""
    if known.dtype.kind != "U" or labels.dtype.kind != "U":
        return labels
    classes = set(known.tolist())
    spelling = {fold(each): each for each in sorted(classes)}
    return np.array(
        [each if each in classes else spelling.get(fold(each), each) for each in labels.tolist()]
    )
