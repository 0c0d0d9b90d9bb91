"""A frame for a user's own model, without what the audit left out of it."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from curvecast.data.tables.frames import as_frame


class Blanked(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Makes some columns of a frame constant, and turns missing codes into NaN.

    The columns stay in place, so that a Pipeline which names them still finds them.

    Args:
        columns: Those to make constant.
        missing: For some columns, the numbers that mean missing.
    """

    def __init__(
        self, columns: Sequence[Hashable] = (), missing: Mapping[Hashable, Any] | None = None
    ) -> None:
        self.columns = columns
        self.missing = missing

    def fit(self, X: Any, y: Any = None) -> Self:
        frame = as_frame(X)
        self.order_ = frame.columns
        self.constants_ = {name: frame[name].bfill().head(1) for name in self.columns}
        return self

    def transform(self, X: Any) -> Any:
        frame = as_frame(X).copy()
        for name, constant in self.constants_.items():
            frame[name] = constant.repeat(len(frame)).set_axis(frame.index)
        for name, codes in (self.missing or {}).items():
            frame[name] = frame[name].mask(frame[name].isin(codes))
        return frame[self.order_]
