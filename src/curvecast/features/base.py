"""What every feature map shares: scikit-learn's protocol, and batches."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from curvecast.checks import as_count, as_numeric
from curvecast.errors import InputError
from curvecast.numerics.device import (
    Device,
    as_any_device,
    has_float64,
    is_tensor,
    to_device,
    to_numpy,
)
from curvecast.resources import require_memory


class FeatureMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Input in float32 gives float32. Any other gives float64."""

    batch_size: int
    device: str | None
    _takes_images: ClassVar[bool] = False

    @abstractmethod
    def _prepare(self, X: Any) -> None:
        """Set the fitted attributes."""

    @abstractmethod
    def _mapping(self, device: Device, dtype: Any) -> Callable[[Any], Any]:
        """A function from a batch on that device to its features."""

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, reset=True)
        self._prepare(X)
        self._n_features_out = self._mapped(X[:1]).shape[1]
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self._mapped(self._checked(X, reset=False))

    def _mapped(self, X: Any) -> NDArray[Any]:
        device = as_any_device(self.device)
        count = X.shape[0]
        dtype = np.dtype(np.float32 if X.dtype == np.float32 else np.float64)
        working_dtype = dtype if has_float64(device) else np.dtype(np.float32)
        mapping = self._mapping(device, working_dtype)
        features = None
        for rows in gen_batches(count, as_count("batch_size", self.batch_size)):
            batch = X[rows].toarray() if sparse.issparse(X) else X[rows]
            found = to_numpy(mapping(to_device(self._cast(batch, working_dtype), device)))
            if features is None:
                work = f"A matrix of {count:,} × {found[0].size:,} features"
                require_memory(count * found[0].size * dtype.itemsize, work, "Use fewer.")
                features = np.empty((count, found[0].size), dtype)
            features[rows] = found.reshape(len(batch), -1)
        assert features is not None
        return features

    def _cast(self, batch: NDArray[Any], dtype: Any) -> NDArray[Any]:
        return batch.astype(dtype, copy=False)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        if is_tensor(X):
            X = to_numpy(X)
        elif isinstance(X, list) and np.ndim(X[:1]) > 2:
            X = as_numeric("X", X)
        if not self._takes_images and len(getattr(X, "shape", ())) > 2:
            X = np.reshape(X, (len(X), -1))
        try:
            return validate_data(self, X, reset=reset, accept_sparse="csr", allow_nd=True)
        except ValueError as error:
            raise InputError(str(error)) from None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
