"""Features and labels from a NumPy .npz archive, used as given."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.errors import InputError
from curvecast.io.files import read_arrays, require_keys
from curvecast.io.labelled import LabelledFile
from curvecast.io.names import counted, find_column, fold, listed


def read_archive(
    path: Path, target: str | None, drop: Sequence[str], unlabelled: Path | None
) -> LabelledFile:
    if target is not None and fold(target) != "y":
        raise InputError(f"{path}: the target of an .npz file is its array y. Leave out --target.")
    arrays, keys = read_arrays(path, ("X", "y"))
    require_keys(path, ("X", "y"), keys, "Save it with numpy.savez(file, X=X, y=y).")
    X = _checked_features(path, arrays["X"])
    y = _checked_labels(path, arrays["y"], len(X))
    notes = [f"Read {counted(len(X), 'row')} of {counted(X.shape[1], 'feature')}, used as given."]

    spare = []
    if y.dtype.kind == "f" and (missing := np.isnan(y)).any():
        if missing.all():
            raise InputError(f"{path}: every label in y is NaN. Label some rows.")
        spare.append(X[missing])
        X, y = X[~missing], y[~missing]
        notes.append(f"Set aside {counted(len(spare[0]), 'row')} without a label as unlabelled.")
    if unlabelled is not None:
        spare.append(_read_unlabelled(unlabelled, X.shape[1]))
        notes.append(f"Read {counted(len(spare[-1]), 'unlabelled row')} from {unlabelled.name}.")
    if drop:
        names = _feature_names(path, X.shape[1])
        dropped = list(dict.fromkeys(find_column(name, names, "--drop") for name in drop))
        kept = ~np.isin(names, dropped)
        if not kept.any():
            raise InputError(f"{path}: --drop leaves no features. Drop fewer.")
        X, spare = X[:, kept], [rows[:, kept] for rows in spare]
        notes.append(f"Left out on request: {listed(dropped)}.")
    if len(spare) > 1:
        spare = [np.concatenate(spare)]
    shape = arrays["X"].shape[1:] if arrays["X"].ndim > 2 else None
    return LabelledFile(X, y, "y", tuple(notes), spare[0] if spare else None, shape)


def _checked_features(path: Path, X: NDArray[Any]) -> NDArray[Any]:
    if X.dtype.kind not in "biuf":
        raise InputError(f"{path}: X has dtype {X.dtype}. Save it as real numbers.")
    if X.ndim < 2 or X.size == 0:
        raise InputError(
            f"{path}: X has shape {X.shape}. Save it with a row for each sample "
            "and a column for each feature."
        )
    return X.reshape(len(X), -1)


def _checked_labels(path: Path, y: NDArray[Any], rows: int) -> NDArray[Any]:
    if y.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"{path}: X has {counted(rows, 'row')} but y has shape {y.shape}. "
            "Save one label for each row."
        )
    if y.dtype.kind not in "biufSU":
        raise InputError(f"{path}: y has dtype {y.dtype}. Save it as real numbers or text.")
    y = y.reshape(rows)
    if y.dtype.kind == "f" and np.isinf(y).any():
        raise InputError(
            f"{path}: y[{np.isinf(y).argmax()}] is infinite. Correct it, or make it NaN if unknown."
        )
    return np.strings.decode(y, "utf-8", "backslashreplace") if y.dtype.kind == "S" else y


def _read_unlabelled(path: Path, width: int) -> NDArray[Any]:
    arrays, keys = read_arrays(path, ("X",))
    require_keys(path, ("X",), keys, "Save it with numpy.savez(file, X=X).")
    X = _checked_features(path, arrays["X"])
    if X.shape[1] != width:
        raise InputError(
            f"{path} has {counted(X.shape[1], 'feature')} but the labelled file has {width}. "
            "Give --unlabelled the same features."
        )
    return X


def _feature_names(path: Path, width: int) -> list[str]:
    names = read_arrays(path, ("feature_names",))[0].get("feature_names")
    if names is None or names.shape != (width,):
        raise InputError(
            f"{path}: --drop needs an array feature_names with {counted(width, 'name')}, "
            "one for each column of X. Add it, or leave out --drop."
        )
    return [
        name.decode(errors="replace") if isinstance(name, bytes) else str(name) for name in names
    ]
