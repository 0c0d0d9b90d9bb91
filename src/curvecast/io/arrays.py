"""A matrix from a file, to features and labels. It is used as given."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.arrays import Mask
from curvecast.data.tables.names import counted, find_name, fold, listed
from curvecast.errors import InputError
from curvecast.io.labelled import LabelColumn, LabelledFile
from curvecast.io.limits import require_shape
from curvecast.io.missing import missing_by_column, warn_of_codes
from curvecast.io.source import Source

_SCREENED_ROWS = 2000
_MOST_SCREENED_COLUMNS = 300
"""Wider arrays hold pixels or embeddings, which have no codes."""


@dataclass(frozen=True)
class Arrays:
    source: Source
    X: Any
    """Dense or sparse."""
    y: NDArray[Any] | None = None
    feature_names: NDArray[Any] | None = None
    keys: tuple[str, ...] = ()
    open_ended: bool = False
    """Whether the file leaves its width unsaid, and whether its columns count from 0 or 1."""

    def features(self) -> Any:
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

    def own_labels(self) -> LabelColumn:
        if self.y is None:
            raise InputError(
                f"{self.source} lacks y; it holds {listed(self.keys) or 'one array'}.\n"
                "Give the labels with --labels FILE, or save both with numpy.savez(file, X=X, y=y)."
            )
        return as_labels(self.source, self.y)


def as_labels(source: Source, y: Any) -> LabelColumn:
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
    if y.dtype.kind in "iuf":
        warn_of_codes({"y": y[present].astype(float)}, "add --missing {code}")
    return LabelColumn("y", y[present], present)


def _present(y: NDArray[Any], source: Source) -> Mask:
    if not source.missing:
        return y != "" if y.dtype.kind == "U" else ~np.isnan(y)
    from curvecast.data.tables.missing import markers_by_column

    markers = markers_by_column(missing_by_column(source.missing, ["y"]), ["y"])["y"]
    if y.dtype.kind == "U":
        return np.array([fold(label) not in markers.words for label in y.tolist()])
    return ~np.isnan(markers.blanked(y.astype(float)))


def prepare_arrays(
    arrays: Arrays, labels: LabelColumn, drop: Sequence[str], extra: Arrays | None
) -> LabelledFile:
    X, *unlabelled = _of_one_width([arrays, extra] if extra else [arrays])
    labels.require_rows(arrays.source, X.shape[0])
    shape = f"{counted(X.shape[0], 'row')} of {counted(X.shape[1], 'feature')}"
    notes = [f"Read {shape}, used as given.", *labels.notes]
    if arrays.source.missing:
        notes.append("Applied --missing to the labels alone.")
    if extra:
        count = counted(unlabelled[0].shape[0], "unlabelled row")
        notes.append(f"Read {count} from {extra.source}.")
    if not labels.present.all():
        unlabelled.insert(0, X[~labels.present])
        X = X[labels.present]
        notes += labels.notes_on_missing()
    if drop:
        names = _feature_names(arrays, X.shape[1])
        dropped = list(dict.fromkeys(find_name(name, names, "--drop") for name in drop))
        kept = ~np.isin(names, dropped)
        if not kept.any():
            raise InputError(f"{arrays.source}: --drop leaves no features. Drop fewer.")
        X = X[:, kept]
        unlabelled = [rows[:, kept] for rows in unlabelled]
        notes.append(f"Left out on request: {listed(dropped)}.")
    _warn_of_coded_features(X)
    image = arrays.X.shape[1:] if arrays.X.ndim > 2 else None
    return LabelledFile(X, labels.values, labels.name, tuple(notes), _stacked(unlabelled), image)


def _warn_of_coded_features(X: Any) -> None:
    if sparse.issparse(X) or X.shape[1] > _MOST_SCREENED_COLUMNS:
        return
    sample = np.array(X[:: max(len(X) // _SCREENED_ROWS, 1)], float)
    if np.isfinite(sample).all():  # Otherwise it is about to be refused.
        columns = {f"X[:, {place}]": column for place, column in enumerate(sample.T)}
        warn_of_codes(columns, "replace it, or save the data as a table and add --missing {code}")


def _stacked(matrices: Sequence[Any]) -> Any:
    """None if there are none, and no copy of a single one."""
    if len(matrices) < 2:
        return matrices[0] if matrices else None
    return sparse.vstack(matrices) if any(map(sparse.issparse, matrices)) else np.vstack(matrices)


def _of_one_width(files: Sequence[Arrays]) -> list[Any]:
    matrices = [file.features() for file in files]
    widths = [X.shape[1] for X in matrices]
    if all(file.open_ended for file in files):
        for X in matrices:
            X.resize(X.shape[0], max(widths))
        from_zero = max(widths) == 1 or any((X.indices == 0).any() for X in matrices)
        return matrices if from_zero else [X[:, 1:] for X in matrices]
    if widths[0] != widths[-1]:
        raise InputError(
            f"{files[-1].source} has {counted(widths[-1], 'feature')} but the labelled file has "
            f"{widths[0]}. Give --unlabelled the same features."
        )
    return matrices


def _feature_names(arrays: Arrays, width: int) -> list[str]:
    names = arrays.feature_names
    if names is None or names.shape != (width,):
        raise InputError(
            f"{arrays.source}: --drop needs an array feature_names of dtype str, with "
            f"{counted(width, 'name')}. Add it to an .npz archive, or leave out --drop."
        )
    return [
        name.decode(errors="replace") if isinstance(name, bytes) else str(name) for name in names
    ]
