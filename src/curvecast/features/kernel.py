"""The features on which a linear model is a kernel machine."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from curvecast.arrays import Floats
from curvecast.data.dense import as_features, gram_features
from curvecast.data.kernels import Kernel
from curvecast.errors import InputError


class KernelFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Features whose inner products with those of the fitted rows are exactly the kernel.

    Args:
        kernel: A name that `kernel_matrix` knows. With "precomputed", X has a column for each
            fitted row.
        gamma: As in `kernel_matrix`.
    """

    def __init__(self, kernel: str = "rbf", *, gamma: float | None = None) -> None:
        self.kernel = kernel
        self.gamma = gamma

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = _dense(X)
        self.n_features_in_ = rows.shape[1]
        is_gram = self.kernel == "precomputed"
        self.kernel_ = None if is_gram else Kernel.of(self.kernel, rows, self.gamma)
        features = gram_features("X", self._products(rows))
        self.projection_ = features / np.sum(features**2, axis=0)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        rows = _dense(X)
        if rows.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {rows.shape[1]:,} columns, but {self.n_features_in_:,} were fitted."
            )
        return self._products(rows) @ self.projection_

    def _products(self, rows: Floats) -> Floats:
        return rows if self.kernel_ is None else self.kernel_.against(rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def _dense(X: Any) -> Floats:
    return as_features(X.toarray() if sparse.issparse(X) else X).astype(float)
