"""The preparation of a table for a linear model, as a scikit-learn transformer."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from curvecast.checks import as_flag
from curvecast.data.tables import notes
from curvecast.data.tables.columns import Columns, read_columns
from curvecast.data.tables.frames import as_frame, to_pandas
from curvecast.data.tables.item_features import Pixels, Tfidf
from curvecast.data.tables.items import read_items
from curvecast.data.tables.kinds import Kind
from curvecast.data.tables.missing import markers_by_column, with_entries
from curvecast.data.tables.names import counted, find_names, listed
from curvecast.data.tables.numerals import ColumnReader
from curvecast.data.tables.steps import MOST_LEVELS, make_steps, side_by_side
from curvecast.data.tables.vectors import expand_as_fitted
from curvecast.errors import InputError, warn
from curvecast.resources import require_memory


@dataclass(eq=False, repr=False)
class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A frame or an array of numbers, text and gaps, to features for a linear model.

    Numbers, also those written as text, come first: imputed by the median, and standardised.
    A column of lists, such as embeddings, makes a number of each entry. Categories follow, one-hot,
    with rare levels pooled. Last come free text, as TF-IDF, which makes the result sparse, and the
    paths of images, as small pixels. Dates, row numbers and identifiers are left out. `transform`
    finds a frame's columns by name, and an array's by position. A frame may be pandas', polars' or
    Arrow's. A list of texts is a frame of one column.

    Args:
        drop: Columns to leave out. An array's are named 0, 1, 2 and so on.
        categorical: Columns that are categories, whatever they hold, as a `Categorical` always is.
        mapped: For any columns of texts or images, a transformer such as `TextEmbeddings`.
        scale: Whether to standardise the numbers.
        decimal: "." or ",", for a column of text that reads both ways, as 1,234 does.
        missing: The values that mean missing, such as [-999], or a dict of them by column. Among
            words they replace the usual markers, so [] keeps "NA" as a level.

    Attributes:
        kinds_: What each column was taken for: "number", "category", "text", "image",
            "row_number", "identifier", "file_name", "date", "empty", "constant" or "dropped".
        notes_: What `fit` left out, merged, took as numbers, imputed and encoded, a sentence each.
    """

    _: KW_ONLY
    drop: Sequence[Hashable] = ()
    categorical: Sequence[Hashable] = ()
    mapped: Mapping[Hashable, Any] | None = None
    scale: bool = True
    decimal: str | None = None
    missing: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        frame = as_frame(X)
        columns = self._read(frame)
        self._numbers = list(columns.numbers)
        self._levels = list(columns.levels)
        self._entries = columns.entries
        self._notations = columns.notations
        self._items = list(columns.items)
        own_maps = {Kind.TEXT: Tfidf(), Kind.IMAGE: Pixels()}
        maps = [(self.mapped or {}).get(k, own_maps[columns.kinds[k]]) for k in self._items]
        self._steps = make_steps(
            len(self._numbers), len(self._levels), maps, len(frame), scale=self.scale
        )
        width = sum(min(len(set(levels)), MOST_LEVELS) for levels in columns.levels.values())
        _require_room(len(frame), width, "Drop some columns, or use fewer rows.")
        parsed = side_by_side(
            columns.numbers.values(), [*columns.levels.values(), *columns.items.values()]
        )
        features = self._steps.fit_transform(parsed)

        self.kinds_ = {name: kind.name.lower() for name, kind in columns.kinds.items()}
        self.n_features_in_ = len(self.kinds_)
        if all(isinstance(name, str) for name in self.kinds_):
            self.feature_names_in_ = np.array(list(self.kinds_), dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self._width = features.shape[1]
        self.notes_ = self._notes(frame, columns)
        return features

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        frame = self._under_fitted_names(to_pandas(X))
        if not len(frame):
            return np.empty((0, self._width))
        _require_room(len(frame), self._width_of("levels"), "Transform fewer at a time.")
        frame = expand_as_fitted(frame, Counter(self._entries.values()))
        missing = with_entries(self.missing, self._entries)
        reader = ColumnReader(frame, self.decimal, missing, earlier=self._notations)
        numbers = [reader.numbers(frame[name]) for name in self._numbers]
        levels = [reader.levels(frame[name]) for name in self._levels]
        items = [read_items(frame[name]) for name in self._items]
        return self._steps.transform(side_by_side(numbers, levels + items))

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
        found = [spelling[name] for name in self._numbers]
        if self._levels:
            one_hot = self._steps.named_transformers_["levels"]
            found.extend(one_hot.get_feature_names_out([spelling[name] for name in self._levels]))
        for place, name in enumerate(self._items):
            found += [f"{spelling[name]}[{k}]" for k in range(self._width_of(f"items{place}"))]
        return np.array(found, dtype=object)

    def _width_of(self, step: str) -> int:
        columns = self._steps.output_indices_.get(step, slice(0, 0))
        return int(columns.stop - columns.start)

    def _read(self, frame: pd.DataFrame) -> Columns:
        """The columns to fit on, once the arguments are checked."""
        as_flag("scale", self.scale)
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal must be ".", "," or None, but it is {self.decimal!r}.')
        if frame.empty:
            # In scikit-learn's words, which its checks look for.
            lacking = "feature(s)" if len(frame) else "sample(s)"
            raise InputError(
                f"X has 0 {lacking} (shape={frame.shape}) while a minimum of 1 is required."
            )
        names = frame.columns.tolist()
        for argument, given in (("missing", self.missing), ("mapped", self.mapped)):
            if isinstance(given, Mapping) and (unknown := set(given) - set(names)):
                raise InputError(f"{argument} names {listed(unknown)}, but X has {listed(names)}.")
        columns = read_columns(
            frame,
            drop=find_names("drop", self.drop, names),
            categorical=find_names("categorical", self.categorical, names),
            mapped=self.mapped,
            missing=self.missing,
            decimal=self.decimal,
        )
        for name, reason in columns.faults.items():
            if not columns.kinds[name].is_feature:
                warn(f"The lists in {name!r} make no features: {reason}. Mend them, or drop it.")
        if not any(kind.is_feature for kind in columns.kinds.values()):
            left_out = " ".join(notes.notes_on_left_out(columns.kinds))
            raise InputError(
                f"X has no features. {left_out}\nGive it a column of numbers, categories or texts."
            )
        return columns

    def _notes(self, frame: pd.DataFrame, columns: Columns) -> tuple[str, ...]:
        worded = [name for name in frame if columns.kinds[name] in (Kind.CATEGORY, Kind.CONSTANT)]
        markers = markers_by_column(self.missing, worded)
        found = [
            *notes.notes_on_left_out(columns.kinds),
            *notes.notes_on_words((frame[name] for name in worded), markers),
            *notes.notes_on_numbers(columns, scale=self.scale),
        ]
        if self._levels:
            pools = self._steps.named_transformers_["levels"].infrequent_categories_
            pooled = sum(len(pool) for pool in pools if pool is not None and len(pool) > 1)
            features = self._width_of("levels")
            found += notes.notes_on_levels(columns, features=features, pooled=pooled)
        return tuple(found)

    def _is_nameless(self) -> bool:
        return list(self.kinds_) == list(range(self.n_features_in_))

    def _under_fitted_names(self, X: Any) -> pd.DataFrame:
        frame = as_frame(X)
        if isinstance(X, pd.DataFrame):
            needed = [name for name, kind in self.kinds_.items() if Kind[kind.upper()].is_feature]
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


def _require_room(rows: int, width: int, remedy: str) -> None:
    work = f"One-hot encoding {rows:,} rows as {width:,} features"
    require_memory(16 * rows * width, work, remedy)
