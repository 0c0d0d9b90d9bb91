"""Features and labels as users pass them, checked and coded."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from curvecast.arrays import Floats, Indices
from curvecast.checks import as_choice, as_floats, as_numeric, require_finite
from curvecast.errors import InputError, warn
from curvecast.model.matrices import semidefinite_eigenpairs
from curvecast.resources import require_memory

_MOST_GUESSED_CLASSES, _MOST_CLASSES = 100, 2000


@dataclass(frozen=True)
class Dataset:
    X: NDArray[Any]
    """In the dtype that it came in. A forecast may leave it on disk, or as a Dask array."""
    labels: Floats
    """Real numbers, in columns for several outputs; ±1 for two classes; 0, 1, 2, … for more."""
    task: str
    dimension: float
    """The number of distinct features that vary. A kernel's is infinite."""
    classes: tuple[Any, ...] = ()

    def __len__(self) -> int:
        return len(self.X)

    @cached_property
    def targets(self) -> Floats:
        """What the scores are fitted to: the labels, or a column of ±1 for each of many classes."""
        if len(self.classes) > 2:
            return 2.0 * (self.labels[:, None] == np.arange(len(self.classes))) - 1
        return self.labels

    @cached_property
    def class_counts(self) -> Indices:
        return np.unique(self.labels, return_counts=True)[1]


def as_dataset(
    X: Any, y: Any, *, task: str, kernel: str | None = None, lazy: bool = False
) -> Dataset:
    """With `lazy`, a tall X that is not in memory is left unread, for its one pass to check."""
    task = as_choice("task", task, ["auto", "regression", "classification"])
    if kernel is None:
        features = X if lazy and _streams(X) else as_features(X)
    else:
        as_choice("kernel", kernel, ["precomputed"])
        features = gram_features("X", X)
    if len(features) < 3:
        raise InputError(f"X has {len(features)} row(s). A learning curve needs at least 3.")
    dimension = np.inf if kernel else _dimension(X if sparse.issparse(X) else features)
    if len(getattr(y, "shape", ())) == 2 and y.shape[1] > 1:
        return Dataset(features, _as_outputs(y, len(features), task), "regression", dimension)
    labels = _as_column(y, len(features), "X")
    if task == "auto":
        task = "classification" if str(getattr(y, "dtype", "")) == "category" else _guess(labels)
    if task == "regression":
        values = as_real_labels(labels, len(features))
        if np.ptp(values) == 0:
            raise InputError(f"y is {values[0]:g} in every row, so there is nothing to learn.")
        return Dataset(features, values, task, dimension)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) == 1:
        raise InputError(
            f"y has a single class, {classes.tolist()[0]!r}. Add rows of at least one other."
        )
    if len(classes) > max(len(labels) // 2, 2) or len(classes) > _MOST_CLASSES:
        raise InputError(
            f"y has {len(classes):,} classes in {len(labels):,} rows. The limit is "
            f"{_MOST_CLASSES:,}, and one for every two rows. If the labels are quantities, set "
            'task to "regression".'
        )
    work = f"Fitting {len(classes):,} classes in {len(labels):,} rows"
    require_memory(32.0 * len(classes) * len(labels), work, "Use fewer rows, or merge classes.")
    coded = 2.0 * codes - 1 if len(classes) == 2 else codes.astype(float)
    return Dataset(features, coded, task, dimension, tuple(classes.tolist()))


def as_features(X: Any, name: str = "X") -> NDArray[Any]:
    if sparse.issparse(X):
        return _dense_equivalent(name, X)
    _refuse_text_columns(name, X)
    features = as_numeric(name, X)
    if features.ndim != 2 or features.size == 0:
        raise InputError(
            f"{name} must be a matrix with a row for each sample, but its shape is "
            f"{features.shape}. For a single feature, use {name}.reshape(-1, 1)."
        )
    require_finite(name, features)
    return features


def gram_features(name: str, gram: ArrayLike) -> Floats:
    """Rows with these inner products. A linear model on them is the kernel machine."""
    eigenvalues, vectors, _ = semidefinite_eigenpairs(name, gram)
    if not eigenvalues.any():
        raise InputError(f"{name} is zero throughout, so the features carry nothing to learn.")
    return vectors[:, eigenvalues > 0] * np.sqrt(eigenvalues[eigenvalues > 0])


def as_real_labels(y: Any, rows: int, matrix_name: str = "X") -> Floats:
    return as_floats("y", _as_column(y, rows, matrix_name))


def _refuse_text_columns(name: str, X: Any) -> None:
    for column in X.columns if hasattr(X, "select_dtypes") else ():
        if X[column].ndim == 1 and X[column].dtype.kind not in "biuf":
            try:
                as_numeric(name, X[column])
            except InputError:
                raise InputError(
                    f"{name} must hold only numbers, but its column {column!r} does not. Drop it, "
                    "or encode it with pandas.get_dummies, as the command line would."
                ) from None


def _streams(X: Any) -> bool:
    if not (isinstance(X, np.memmap) or hasattr(X, "to_delayed")) or not hasattr(X, "dtype"):
        return False
    if np.isnan(X.shape).any():
        raise InputError("X has chunks of unknown size. Call X.compute_chunk_sizes() first.")
    return X.ndim == 2 and 0 < 3 * X.shape[1] < X.shape[0] and X.dtype.kind in "biuf"


def _dimension(X: Any) -> float:
    rows, columns = X.shape
    if 3 * columns < rows:  # The rank then says it better.
        return float(columns)
    mixer = np.random.default_rng(0).standard_normal(rows)
    if sparse.issparse(X):
        X = sparse.csc_array(X, dtype=float)
        varies, filled = (X.max(axis=0) != X.min(axis=0)).toarray().ravel(), (X != 0).sum(axis=0)
        prints = mixer @ X
    else:
        varies, filled = X.max(axis=0) != X.min(axis=0), np.count_nonzero(X, axis=0)
        prints = np.einsum("i,ij->j", mixer, X)
    # Chao's estimate of the rare columns that no row has filled yet.
    unseen = np.sum(filled == 1) ** 2 / (2 * np.sum(filled == 2) + 2)
    return float(len(np.unique(prints[varies])) + min(round(unseen), np.sum(filled == 0)))


def _as_outputs(y: Any, rows: int, task: str) -> Floats:
    outputs = as_floats("y", y, ndim=2)
    if len(outputs) != rows:
        raise InputError(f"X has {rows:,} rows, but y has {len(outputs):,}.")
    if task == "classification" or (task == "auto" and len(np.unique(outputs)) <= 2):
        raise InputError(
            f"y has {outputs.shape[1]} columns. For classes, pass one label a row, as "
            'y.argmax(axis=1) does. For several outputs, set task to "regression".'
        )
    if not np.ptp(outputs, axis=0).any():
        raise InputError("y is the same in every row, so there is nothing to learn.")
    return outputs


def _dense_equivalent(name: str, X: Any) -> NDArray[Any]:
    entries = sparse.coo_array(X, dtype=float)
    bad = np.flatnonzero(~np.isfinite(entries.data))
    if len(bad):
        raise InputError(
            f"{name} has {len(bad):,} NaN or infinite value(s), one at row {entries.row[bad[0]]}, "
            f"column {entries.col[bad[0]]}. Remove or replace them."
        )
    rows, columns = X.shape
    work = f"{name}, a sparse matrix of {rows:,} × {columns:,},"
    needed = 9 * rows * columns if columns <= rows else 48 * rows**2
    require_memory(needed, work, "Use fewer rows, or reduce the columns with TruncatedSVD.")
    if columns <= rows:
        return as_features(entries.toarray(), name)
    return gram_features(name, (entries @ entries.T).toarray())


def _as_column(y: Any, rows: int, matrix_name: str) -> NDArray[Any]:
    try:
        labels = np.asarray(y)
    except ValueError as error:
        raise InputError(f"y must hold one label for each row: {error}") from None
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"y must hold one label for each row, but its shape is {labels.shape}.")
    if len(labels) != rows:
        raise InputError(f"{matrix_name} has {rows:,} rows, but y has {len(labels):,} labels.")
    if labels.dtype.kind == "O":
        import pandas as pd

        missing = np.flatnonzero(pd.isna(labels))
        if len(missing):
            raise InputError(
                f"y has {len(missing):,} missing (NaN) label(s), the first at position "
                f"{missing[0]}. Remove those rows."
            )
        labels = np.array(labels.tolist())
        labels = labels.astype(str) if labels.dtype.kind == "O" else labels
    require_finite("y", labels)
    return labels


def _guess(labels: NDArray[Any]) -> str:
    values = np.unique(labels)
    if labels.dtype.kind in "bSU" or len(values) <= 2:
        return "classification"
    values = as_numeric("y", values)
    is_scattered = _MOST_GUESSED_CLASSES < len(values) <= np.ptp(values)
    if is_scattered or (values != np.round(values)).any():
        return "regression"
    codes = values[0] in (0, 1) and values[-1] < _MOST_GUESSED_CLASSES
    task, other = ("classification", "regression") if codes else ("regression", "classification")
    warn(
        f"The labels are {len(values):,} whole numbers from {values[0]:g} to {values[-1]:g}, so "
        f'{task} was assumed. Set task to "{task}" to confirm that, or to "{other}".'
    )
    return task
