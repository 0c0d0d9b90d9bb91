"""From rows as users pass them to the features of a linear model, and the same for other rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.checks import as_choice, as_numeric
from curvecast.data.features import as_features, can_stream, count_dimensions, gram_features
from curvecast.data.kernels import KERNELS, Kernel
from curvecast.errors import InputError, warn

if TYPE_CHECKING:
    from curvecast.data.tables.encoder import TableEncoder

_CODE = r"0\d+|\d{4,}"


@dataclass(frozen=True)
class Preparation:
    columns: Any
    """The numbers that the model gets: X, encoded if it is a table. They may be sparse."""
    features: NDArray[Any]
    """Dense rows with the inner products of `columns`, or with those of the kernel."""
    dimension: float
    """The number of distinct features that vary. A kernel's is infinite."""
    encoder: "TableEncoder | None"
    kernel: Kernel | None
    is_gram: bool

    @classmethod
    def of(cls, X: Any, kernel: str | None) -> Self:
        """A tall X that is not in memory is left unread, for its one pass to check."""
        if kernel is not None:
            kernel = as_choice("kernel", kernel, ["precomputed", *KERNELS])
        if kernel == "precomputed":
            return cls(X, gram_features("X", X), np.inf, None, None, is_gram=True)
        _refuse_texts(X)
        encoder = encoder_for(X)
        columns = X if encoder is None else _encoded(encoder, X)
        if kernel:
            scaled = Kernel.of(kernel, _dense("X", columns).astype(float))
            gram = scaled.against(scaled.rows + scaled.centre)
            return cls(columns, gram_features("X", gram), np.inf, encoder, scaled, is_gram=False)
        features = columns if can_stream(columns) else as_features(columns)
        columns = sparse.csr_array(columns) if sparse.issparse(columns) else features
        return cls(columns, features, count_dimensions(columns), encoder, None, is_gram=False)

    def columns_of(self, name: str, rows: Any) -> Any:
        if self.encoder is None:
            return rows
        try:
            return self.encoder.transform(rows)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    def features_of(self, name: str, columns: Any) -> NDArray[Any]:
        """Of other rows, as far as a model that is trained on X can tell them apart."""
        width = np.shape(self.columns)[1]
        if len(np.shape(columns)) == 2 and np.shape(columns)[1] != width:
            wanted = "a column for each row of X" if self.is_gram else "the columns of X"
            raise InputError(
                f"{name} must have {wanted}, {width:,}, but it has {np.shape(columns)[1]:,}."
            )
        if self.kernel:
            products = self.kernel.against(_dense(name, columns))
        elif self.is_gram:
            products = _dense(name, columns)
        elif sparse.issparse(self.columns) and width > len(self.features):
            products = _dense(name, sparse.csr_array(columns) @ self.columns.T)
        else:
            return _dense(name, columns)
        return products @ self.features / np.sum(self.features**2, axis=0)


def encoder_for(X: Any) -> "TableEncoder | None":
    """One for a frame with text, categories or gaps. Plain numbers stay as they are."""
    if not hasattr(X, "select_dtypes"):
        return None
    others = X.select_dtypes(exclude=["number", "bool"])
    codes = [name for name, column in others.items() if _holds_codes(column)]
    if not codes and not X.isna().any(axis=None) and _are_plain_numbers(others):
        return None
    from curvecast.data.tables.encoder import TableEncoder

    return TableEncoder(categorical=codes)


def _refuse_texts(X: Any) -> None:
    is_column = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    if is_column and isinstance(next(iter(X), None), str):
        raise InputError(
            "X holds a text for each row, but a linear model needs numbers. Pass embeddings, or "
            "a model that reads text: estimator=make_pipeline(TfidfVectorizer(), LinearSVC())."
        )


def _holds_codes(column: Any) -> bool:
    """Digits that were kept as text on purpose, as postcodes are."""
    from pandas.api.types import infer_dtype

    if infer_dtype(column) != "string":
        return False
    present = column.dropna()
    is_code = present.str.fullmatch(_CODE).all() and present.str.len().nunique() == 1
    return bool(is_code and 2 * present.nunique() <= len(present))


def _are_plain_numbers(frame: Any) -> bool:
    if any(str(dtype) == "category" for dtype in frame.dtypes):
        return False
    try:
        as_numeric("X", frame)
    except InputError:
        return False
    return True


def _encoded(encoder: "TableEncoder", X: Any) -> NDArray[Any]:
    features = encoder.fit_transform(X)
    kinds = encoder.kinds_.items()
    if unused := [f"{name} ({kind})" for name, kind in kinds if kind not in ("number", "category")]:
        warn(
            f"A linear model cannot use these columns, so they are left out: {', '.join(unused)}. "
            "Drop them, or encode them yourself."
        )
    return features


def _dense(name: str, rows: Any) -> NDArray[Any]:
    return as_features(rows.toarray() if sparse.issparse(rows) else rows, name)
