"""The features of a linear model, from columns of numbers."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lstsq

from curvecast.arrays import Floats
from curvecast.data.dataset import Dataset
from curvecast.data.dense import (
    as_features,
    as_sparse,
    can_stream,
    count_dimensions,
    gram_features,
    root_of,
)
from curvecast.data.kernels import Kernel
from curvecast.data.leading_axes import Penalty, leading_features
from curvecast.errors import InputError
from curvecast.resources import require_memory


def with_features(
    data: Dataset,
    X: Any,
    *,
    kernel: str | None,
    penalty: Penalty | None = None,
) -> Dataset:
    """Any test rows get theirs too. A tall X that is not in memory is left unread.

    Given the `penalty`, a kernel may keep only its leading axes.
    """
    scaled = None
    if kernel == "precomputed":
        data = replace(data, given=X, features=gram_features("X", X), kernel=(kernel, None))
    elif kernel:
        rows = _dense("X", X).astype(float)
        scaled = Kernel.of(kernel, rows)
        data = replace(data, given=X, kernel=(kernel, scaled.gamma))
        if penalty and (leading := _with_leading_features(data, scaled, rows, penalty)):
            return leading
        require_memory(40.0 * len(rows) ** 2, "Diagonalising the kernel", "Use fewer rows.")
        gram = scaled.against(rows)
        # Test rows are projected on orthogonal columns. Any others are far quicker to get.
        features = root_of("X", gram, 0) if data.test is None else gram_features("X", gram)
        data = replace(data, features=features)
    else:
        features = X if can_stream(X) else as_features(X)
        given = sparse.csr_array(X) if sparse.issparse(X) else features
        data = replace(data, given=given, features=features, dimension=count_dimensions(given))
    if data.test is None:
        return data
    features = _test_features(data, data.test.given, scaled)
    return replace(data, test=replace(data.test, features=features, dimension=data.dimension))


def _with_leading_features(
    data: Dataset, kernel: Kernel, rows: Floats, penalty: Penalty
) -> Dataset | None:
    if data.test is not None:
        _require_width(data.test.given, rows.shape[1], "the columns of X")
        rows = np.vstack([rows, _dense("test", data.test.given)])
    if (features := leading_features(kernel, rows, penalty)) is None:
        return None
    test = data.test and replace(data.test, features=features[len(data) :])
    return replace(data, features=features[: len(data)], test=test, is_truncated=True)


def with_sparse_features(data: Dataset) -> Dataset:
    """The rows stay as they were given."""
    X = as_sparse("X", data.given)
    data = replace(data, given=X, features=X, dimension=count_dimensions(X))
    if data.test is None:
        return data
    rows = as_sparse("test", data.test.given)
    _require_width(rows, X.shape[1], "the columns of X")
    return replace(data, test=replace(data.test, given=rows, features=rows))


def _require_width(rows: Any, width: int, wanted: str) -> None:
    if len(np.shape(rows)) == 2 and np.shape(rows)[1] != width:
        raise InputError(f"test must have {wanted}, {width:,}, but it has {np.shape(rows)[1]:,}.")


def _test_features(data: Dataset, rows: Any, kernel: Kernel | None) -> NDArray[Any]:
    """As far as a model that is trained on X can tell the rows apart."""
    is_gram = data.kernel is not None and kernel is None
    width = np.shape(data.given)[1]
    _require_width(rows, width, "a column for each row of X" if is_gram else "the columns of X")
    if kernel:
        products = kernel.against(_dense("test", rows))
    elif is_gram:
        products = _dense("test", rows)
    elif sparse.issparse(data.given) and width > len(data):
        products = _dense("test", sparse.csr_array(rows) @ data.given.T)
        return lstsq(data.X, products.T, lapack_driver="gelsy")[0].T
    else:
        return _dense("test", rows)
    return products @ data.X / np.sum(data.X**2, axis=0)


def _dense(name: str, rows: Any) -> NDArray[Any]:
    return as_features(rows.toarray() if sparse.issparse(rows) else rows, name)
