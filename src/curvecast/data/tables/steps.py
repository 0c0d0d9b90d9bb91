"""What scikit-learn does to a table's parsed columns: impute, scale and one-hot code them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from curvecast.arrays import Floats
from curvecast.data.tables.levels import RowLevels

MOST_LEVELS = 100
_LEVEL_NAMES = {"": "(missing)", "infrequent_sklearn": "(rare)"}


def make_steps(
    numbers: int, levels: int, maps: list[Any], rows: int, *, scale: bool
) -> ColumnTransformer:
    """For a frame with so many columns of numbers, then of levels, then one for each map."""
    imputer = SimpleImputer(strategy=_median, keep_empty_features=True, copy=False)
    scaler = StandardScaler(copy=False) if scale else "passthrough"
    one_hot = OneHotEncoder(
        # A level is rare below 1% of the rows, but one row always is, and ten never are.
        min_frequency=int(np.clip(rows // 100, 2, 10)),
        max_categories=MOST_LEVELS,
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
        feature_name_combiner=_feature_name,
    )
    parts: list[tuple[str, Any, slice | int]] = []
    if numbers:
        parts.append(("numbers", make_pipeline(imputer, scaler), slice(numbers)))
    if levels:
        parts.append(("levels", one_hot, slice(numbers, numbers + levels)))
    parts += [(f"items{k}", clone(each), numbers + levels + k) for k, each in enumerate(maps)]
    # Whatever scikit-learn's global setting is.
    return ColumnTransformer(parts, sparse_threshold=1.0, n_jobs=1).set_output(transform="default")


def side_by_side(numbers: Collection[Floats], words: Collection[RowLevels]) -> pd.DataFrame:
    """The frame that the steps take. Its columns have positions, and no names."""
    # Column by column in memory, as they come: that spares a slow transposition.
    blocks = [np.array(list(columns)).T for columns in (numbers, words) if columns]
    frames = [pd.DataFrame(block, dtype=block.dtype, copy=False) for block in blocks]
    return pd.concat(frames, axis=1, ignore_index=True)


def _median(present: Floats) -> float:
    """By one partition, which is several times quicker than NumPy's or the imputer's own."""
    if not len(present):
        return 0.0
    middle = len(present) // 2
    ordered = np.partition(present, middle)
    lower = ordered[middle] if len(present) % 2 else ordered[:middle].max()
    return float(lower / 2 + ordered[middle] / 2)


def _feature_name(column: str, level: str) -> str:
    return f"{column}={_LEVEL_NAMES.get(level, level)}"
