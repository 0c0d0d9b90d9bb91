"""Rows in any of the containers that users have, to the few that the package knows."""

from collections.abc import Hashable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.checks import as_array, as_numeric, with_dense_chunks
from curvecast.data.at_random import as_at_random, find_mark
from curvecast.data.dense import can_stream
from curvecast.data.labels import require_label_for_each, warn_if_indexes_disagree
from curvecast.data.rows import PURPOSES, Rows, rows_of
from curvecast.data.scored_rows import as_test_pair
from curvecast.data.several_labels import as_columns
from curvecast.data.tables.names import find_names
from curvecast.errors import InputError
from curvecast.resources import free_memory, require_memory

_FRAME_SHARE_OF_MEMORY = 0.4
_BYTES_A_CELL = 40


def normalised(rows: Rows, *, needs_numbers: bool) -> Rows:
    """X becomes a pandas frame, an array or a sparse matrix, unless a user's own model takes it.

    What is too large for memory stays a Dask array or a Dask frame.
    """
    y = _plain(rows.y)
    X = _container("X", rows.X, needs_numbers, stays_lazy=_stays_lazy(rows, y))
    if (rows.drop or rows.categorical or rows.missing is not None) and not is_frame(X):
        X = _as_table(X)
    if is_lazy_frame(X):
        return replace(rows, X=X, y=as_columns(y))
    given_y, y = y, as_columns(y)
    require_label_for_each(_count("X", X), _count("y", y))
    rows = replace(rows, X=X, y=y, drop=find_columns("drop", rows.drop, X))
    rows = replace(rows, categorical=find_columns("categorical", rows.categorical, X))
    rows = replace(rows, missing=_as_missing(rows))
    if is_frame(X) and (mark := find_mark(X.columns)) is not None:
        rows = _used_for(rows, mark, PURPOSES["at_random"])
        rows = rows if rows.at_random is not None else replace(rows, at_random=mark)
    for name in PURPOSES:
        rows = _with_aside(rows, name)
    rows = replace(rows, at_random=as_at_random(rows.at_random, _count("y", y)))
    warn_if_indexes_disagree(X, given_y)
    if rows.unlabelled is not None:
        rows = replace(rows, unlabelled=_as_pool(X, _plain(rows.unlabelled)))
    if rows.test is None:
        return rows
    test_X, test_y = as_test_pair(rows.test)
    test_X = _beside(X, "test", _container("test", test_X, needs_numbers, stays_lazy=False))
    test_y = _plain(test_y)
    require_label_for_each(_count("test", test_X), _count("test's y", test_y), "test's X")
    warn_if_indexes_disagree(test_X, test_y, "test[1]")
    return replace(rows, test=_random_part(test_X, as_columns(test_y, like=y)))


def _random_part(X: Any, y: Any) -> tuple[Any, Any]:
    """Of test rows that are a batch, or hold one."""
    mark = find_mark(X.columns) if is_frame(X) else None
    if mark is None or (mask := as_at_random(X[mark], len(X))) is None:
        return X, y
    return rows_of(X, np.flatnonzero(mask)), rows_of(y, np.flatnonzero(mask))


def is_frame(X: Any) -> bool:
    return hasattr(X, "select_dtypes")


def is_lazy_frame(X: Any) -> bool:
    return is_frame(X) and hasattr(X, "map_partitions")


def find_columns(argument: str, wanted: Any, X: Any) -> tuple[Hashable, ...]:
    """As the frame spells them. An array's columns are 0, 1, 2 and so on."""
    if wanted is None or not np.size(np.array(wanted, object)):
        return ()
    if not is_frame(X) and len(getattr(X, "shape", ())) != 2:
        raise InputError(f"{argument} names columns, but X has none. Pass a frame.")
    return find_names(argument, wanted, X.columns if is_frame(X) else range(X.shape[1]))


def _plain(values: Any) -> Any:
    """A frame or a series of any library becomes pandas'."""
    if values is None or isinstance(values, np.ndarray | list | tuple) or sparse.issparse(values):
        return values
    if hasattr(values, "map_partitions"):
        return values.compute()
    from curvecast.data.tables.frames import to_pandas

    return to_pandas(values)


def _stays_lazy(rows: Rows, y: Any) -> bool:
    """A reader gives a Dask frame only where it has found that the rows do not fit."""
    if not is_lazy_frame(rows.X):
        return False
    needed = _BYTES_A_CELL * _count("y", y) * len(rows.X.columns)
    return rows.origin is not None or needed > _FRAME_SHARE_OF_MEMORY * free_memory()


def _container(name: str, X: Any, needs_numbers: bool, *, stays_lazy: bool) -> Any:
    if stays_lazy or (needs_numbers and name == "X" and can_stream(X)):
        return X
    X = _plain(X)
    if is_frame(X):
        return _checked_frame(X)
    if hasattr(X, "to_delayed"):  # scikit-learn would compute it anew for each fit.
        if not np.isnan(X.nbytes):
            require_memory(2.0 * X.nbytes, f"Holding {name}", "Use a random sample of the rows.")
        return as_array(name, X)
    if sparse.issparse(X) or not needs_numbers:
        return X.detach() if hasattr(X, "detach") else X
    if getattr(X, "ndim", 1) > 1:
        return as_numeric(name, X)
    from curvecast.data.tables.frames import as_frame, is_list_of_items  # It loads pandas.

    return as_frame(X) if is_list_of_items(X) else as_numeric(name, X)


def _checked_frame(frame: Any) -> Any:
    from curvecast.data.tables.frames import as_frame

    is_numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    has_plain_names = not frame.columns.has_duplicates and frame.columns.nlevels == 1
    return as_frame(frame) if has_plain_names or not is_numeric else frame.to_numpy()


def _as_table(X: Any) -> Any:
    import pandas as pd

    if not (isinstance(X, np.ndarray) and X.ndim == 2):
        raise InputError("drop, categorical and missing need a frame or a dense matrix as X.")
    return pd.DataFrame(X)


def _as_missing(rows: Rows) -> Any:
    """A list, or a dict of lists under the frame's own spelling of its columns."""

    def listed(values: Any) -> list[Any] | None:
        return None if values is None else np.ravel(np.array(values, object)).tolist()

    if not isinstance(rows.missing, Mapping):
        return listed(list(rows.missing) if isinstance(rows.missing, Set) else rows.missing)
    spelt = {}
    for name, values in rows.missing.items():
        (own,) = [name] if name == rows.label_name else find_columns("missing", [name], rows.X)
        spelt[own] = listed(values)
    return spelt


def _with_aside(rows: Rows, argument: str) -> Rows:
    """What is said of each row may be named as a column, which is then no feature."""
    values = getattr(rows, argument)
    if isinstance(values, str):
        if not is_frame(rows.X):
            raise InputError(f"{argument} names the column {values!r}, but X is no frame.")
        (name,) = find_columns(argument, values, rows.X)
        values = rows.X[name]
        rows = _used_for(rows, name, PURPOSES[argument])
    values = _plain(values)
    warn_if_indexes_disagree(rows.X, values, argument)
    return replace(rows, **{argument: values})


def _used_for(rows: Rows, name: Hashable, purpose: str) -> Rows:
    drop = tuple(dict.fromkeys([*rows.drop, name]))
    return replace(rows, drop=drop, purposes={**rows.purposes, name: purpose})


def _as_pool(X: Any, rows: Any) -> Any:
    """In the container of X, or one like it. What is on disk or on a cluster is left unread."""
    if hasattr(rows, "compute_chunk_sizes"):
        return with_dense_chunks(rows.compute_chunk_sizes() if np.isnan(rows.size) else rows)
    if sparse.issparse(rows):
        return sparse.csr_array(rows)
    if _count("unlabelled", rows) and (is_frame(X) or isinstance(X, np.ndarray)):
        rows = _container("unlabelled", rows, getattr(X, "ndim", 0) == 2, stays_lazy=False)
    return _beside(X, "unlabelled", rows)


def _beside(X: Any, name: str, other: Any) -> Any:
    """Beside a frame, an array's columns go by position. Two frames' are matched by name later."""
    if is_frame(X) and is_frame(other) and X.shape[1] == other.shape[1] == 1:
        return other.set_axis(X.columns, axis=1)  # One may have been a list of texts.
    if not is_frame(X) or is_frame(other) or len(getattr(other, "shape", ())) != 2:
        return other
    import pandas as pd

    if sparse.issparse(other) or other.shape[1] != X.shape[1] or hasattr(other, "to_delayed"):
        return other
    return pd.DataFrame(as_array(name, other), columns=X.columns)


def _count(name: str, values: Any) -> int:
    shape = getattr(values, "shape", None)
    if isinstance(values, str | dict) or not (
        shape or (shape is None and hasattr(values, "__len__"))
    ):
        raise InputError(f"{name} must have an entry for each row, as a frame or a list does.")
    if shape and np.isnan(shape[0]):  # A Dask array, after a filter.
        return len(as_array(name, values))
    return int(shape[0]) if shape else len(values)
