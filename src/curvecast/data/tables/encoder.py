"""The preparation of a table for a linear model, as a scikit-learn transformer."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from curvecast.arrays import Floats, Mask
from curvecast.checks import as_flag
from curvecast.data.tables.blocks import LevelBlock, NumberBlock
from curvecast.data.tables.frames import Name, as_frame
from curvecast.data.tables.kinds import Kind
from curvecast.data.tables.names import counted, find_name, listed
from curvecast.data.tables.numerals import NumberReader
from curvecast.data.tables.schema import FeatureColumns, Schema, infer_schema, notes_on_merged
from curvecast.data.tables.vectors import expand_as_fitted, expand_vectors
from curvecast.errors import InputError, warn

_FEWER_COLUMNS = "Name some columns in drop, or use fewer rows."


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A frame or an array of numbers, text and gaps, to features for a linear model.

    Numbers, also those written as text, come first: imputed by the median, and standardised.
    A column of lists, such as embeddings, makes a number of each entry. Categories follow, one-hot,
    with rare levels pooled. Dates, row numbers, identifiers and free text are left out. `transform`
    finds a frame's columns by name, and an array's by position.

    Args:
        drop: Columns to leave out. An array's are named 0, 1, 2 and so on.
        categorical: Columns that are categories, whatever they hold, as a `Categorical` always is.
        scale: Whether to standardise the numbers.
        decimal: "." or ",", for a column of text that reads both ways, as 1,234 does.
        missing: The values that mean missing, such as [-999], or a dict of them by column. Among
            words they replace the usual markers, so [] keeps "NA" as a level.

    Attributes:
        kinds_: What each column was taken for: "number", "category", "row_number", "identifier",
            "date", "empty", "constant" or "dropped".
        notes_: What `fit` left out, merged, imputed and encoded, a sentence each.
    """

    def __init__(
        self,
        *,
        drop: Sequence[Hashable] = (),
        categorical: Sequence[Hashable] = (),
        scale: bool = True,
        decimal: str | None = None,
        missing: Any = None,
    ) -> None:
        self.drop = drop
        self.categorical = categorical
        self.scale = scale
        self.decimal = decimal
        self.missing = missing

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        as_flag("scale", self.scale)
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal must be ".", "," or None, but it is {self.decimal!r}.')
        frame = as_frame(X)
        if frame.empty:
            # In scikit-learn's words, which its checks look for.
            lacking = "feature(s)" if len(frame) else "sample(s)"
            raise InputError(
                f"X has 0 {lacking} (shape={frame.shape}) while a minimum of 1 is required."
            )
        names = frame.columns.tolist()
        drop = _find_columns("drop", self.drop, names)
        categorical = _find_columns("categorical", self.categorical, names)
        if isinstance(self.missing, Mapping) and (unknown := set(self.missing) - set(names)):
            raise InputError(f"missing names {listed(unknown)}, but X has {listed(names)}.")
        frame, entries, faults = expand_vectors(frame, kept={*drop, *categorical})
        reader = NumberReader(frame, self.decimal, missing=self._missing_with(entries))
        schema, columns = infer_schema(reader, frame.columns.tolist(), drop, categorical)
        for name, reason in faults.items():
            if not schema.kinds[name].is_feature:
                warn(f"The lists in {name!r} make no features: {reason}. Mend them, or drop it.")
        if not schema.features:
            left_out = " ".join(schema.notes_on_left_out())
            raise InputError(
                f"X has no features. {left_out}\nGive it a column of numbers or categories."
            )
        return self._fit_columns(
            schema, columns, np.ones(len(frame), bool), _FEWER_COLUMNS, entries
        )

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        frame = self._under_fitted_names(X)
        if not len(frame):
            return np.empty((0, len(self.get_feature_names_out())))
        if self._entries:
            frame = expand_as_fitted(frame, Counter(self._entries.values()))
        missing = self._missing_with(self._entries)
        reader = NumberReader(frame, self._mark, notations=self._schema.notations, missing=missing)
        numbers, levels = self._schema.read(reader)
        parts = []
        if numbers:
            parts.append(self._numbers.transform(numbers))
        if levels:
            parts.append(self._levels.transform(levels))
        return _side_by_side(parts)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """A column of numbers keeps its name. A level's is as in town=oslo, or town=(rare)."""
        check_is_fitted(self)
        names = list(self.kinds_)
        if input_features is None:
            input_features = [f"x{name}" for name in names] if self._is_nameless() else names
        elif len(input_features) != len(names) or (
            hasattr(self, "feature_names_in_") and list(input_features) != names
        ):
            raise InputError(f"input_features must name the fitted columns: {listed(names)}.")
        spelling = dict(zip(names, map(str, input_features), strict=True))
        for entry, name in self._entries.items():
            spelling[entry] = spelling[name] + str(entry).removeprefix(str(name))
        found = [*self._numbers.feature_names(spelling), *self._levels.feature_names(spelling)]
        return np.array(found, dtype=object)

    def _fit_columns(
        self,
        schema: Schema,
        columns: FeatureColumns,
        training: Mask,
        remedy: str,
        entries: Mapping[Name, Name],
    ) -> Floats:
        """`entries` maps the columns that came from a column of lists to that one."""
        self._numbers = NumberBlock(scale=self.scale)
        self._levels = LevelBlock()
        parts = []
        if columns.numbers:
            parts.append(self._numbers.fit_transform(columns.numbers, training))
        if columns.levels:
            parts.append(self._levels.fit_transform(columns.levels, training, remedy))

        self._schema = schema
        # New rows may be too few to show their decimal mark.
        marks = {notation.mark for notation in schema.notations.values() if notation.mark}
        self._mark = self.decimal or (marks.pop() if len(marks) == 1 else None)
        self._entries = entries
        self.kinds_: dict[Name, str] = {}
        for name, kind in schema.kinds.items():
            if name in entries:
                self.kinds_[entries[name]] = Kind.NUMBER.name.lower()
            else:
                self.kinds_[name] = kind.name.lower()
        self.notes_ = (
            *schema.notes_on_left_out(),
            *notes_on_merged(schema.merged),
            *self._numbers.notes,
            *self._levels.notes,
        )
        self.n_features_in_ = len(self.kinds_)
        if all(isinstance(name, str) for name in self.kinds_):
            self.feature_names_in_ = np.array(list(self.kinds_), dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return _side_by_side(parts)

    def _missing_with(self, entries: Mapping[Name, Name]) -> Any:
        """`missing`, where what it says of a column of lists holds for each entry."""
        if not isinstance(self.missing, Mapping):
            return self.missing
        return {**self.missing, **{each: self.missing.get(name) for each, name in entries.items()}}

    def _is_nameless(self) -> bool:
        return list(self.kinds_) == list(range(self.n_features_in_))

    def _under_fitted_names(self, X: Any) -> pd.DataFrame:
        frame = as_frame(X)
        if isinstance(X, pd.DataFrame):
            needed = dict.fromkeys(self._entries.get(name, name) for name in self._schema.features)
            absent = [name for name in needed if name not in frame.columns]
            if not absent:
                return frame
            if not self._is_nameless():
                raise InputError(
                    f"X lacks {counted(len(absent), 'fitted column')}: {listed(absent)}.\n"
                    f"Its columns are: {listed(frame.columns, most=40)}."
                )
        if frame.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frame.shape[1]} features, but TableEncoder is expecting "
                f"{self.n_features_in_} features as input. Give it the columns that were fitted."
            )
        return frame.set_axis(list(self.kinds_), axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def encode_columns(
    encoder: TableEncoder, schema: Schema, columns: FeatureColumns, training: Mask, remedy: str
) -> tuple[Floats, list[str]]:
    """`fit_transform` for a caller who has read the columns, and fits only on `training` rows.

    It returns the features of all the rows, and the notes on their encoding. `remedy` is the advice
    for features that would not fit in memory.
    """
    features = encoder._fit_columns(schema, columns, training, remedy, {})
    return features, [*encoder._numbers.notes, *encoder._levels.notes]


def encoder_for(schema: Schema, *, scale: bool, decimal: str | None, missing: Any) -> TableEncoder:
    """Its arguments spell out the schema, since other rows could be judged otherwise.

    Row numbers, for one, no longer count up once some rows are set aside.
    """
    left_out = [name for name, kind in schema.kinds.items() if not kind.is_feature]
    categorical = schema.names_of(Kind.CATEGORY)
    if isinstance(missing, Mapping):
        missing = {name: values for name, values in missing.items() if name in schema.kinds}
    return TableEncoder(
        drop=tuple(left_out),
        categorical=tuple(categorical),
        scale=scale,
        decimal=decimal,
        missing=missing,
    )


def _find_columns(argument: str, wanted: Any, names: Sequence[Name]) -> list[Name]:
    if wanted is None:
        return []
    if isinstance(wanted, str) or not isinstance(wanted, Iterable):
        wanted = [wanted]
    by_text = {str(name): name for name in names}
    texts = (
        text if text in by_text else find_name(text, list(by_text), argument)
        for text in map(str, wanted)
    )
    return [by_text[text] for text in dict.fromkeys(texts)]


def _side_by_side(parts: Sequence[Floats]) -> Floats:
    return np.hstack(parts) if len(parts) > 1 else parts[0]
