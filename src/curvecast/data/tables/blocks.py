"""The two blocks of an encoded table: its numbers, and a 0/1 feature for each level.

Each is fitted on the `training` rows alone, and encodes all the rows, as (rows, features).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import gen_batches

from curvecast.arrays import Floats, Mask
from curvecast.data.tables.frames import Name
from curvecast.data.tables.levels import RowLevels
from curvecast.data.tables.names import counted, listed
from curvecast.resources import require_memory

_MOST_LEVELS = 100
_CACHED_VALUES = 500_000


class NumberBlock:
    """A gap gets its column's median. With `scale`, each column is then standardised."""

    def __init__(self, *, scale: bool) -> None:
        self.scale = scale
        self.names: list[Name] = []
        self.notes: list[str] = []

    def fit_transform(self, columns: Mapping[Name, Floats], training: Mask) -> Floats:
        self.names = list(columns)
        self.medians = np.zeros(len(columns))
        self.means = np.zeros(len(columns))
        self.deviations = np.ones(len(columns))
        gaps = np.zeros(len(columns), int)
        values = _as_matrix(columns)
        # A few columns at a time stay in the cache.
        for part in gen_batches(len(columns), max(_CACHED_VALUES // len(values), 1)):
            block = values[:, part]
            self.medians[part] = _medians(chosen_rows(block, training))
            if (missing := np.isnan(block)).any():
                gaps[part] = missing.sum(axis=0)
                np.copyto(block, self.medians[part], where=missing)
            if self.scale:
                self.means[part], self.deviations[part] = _standardise(block, training)

        if self.scale:
            self.notes.append(f"Standardised {counted(len(columns), 'numeric column')}.")
        if gaps.any():
            count = counted(gaps.sum(), "missing number")
            where = listed(name for name, own in zip(columns, gaps, strict=True) if own)
            self.notes.append(f"Imputed {count} by the median, in {where}.")
        return values

    def transform(self, columns: Mapping[Name, Floats]) -> Floats:
        values = _as_matrix(columns)
        np.copyto(values, self.medians, where=np.isnan(values))
        values -= self.means
        values /= self.deviations
        return values

    def feature_names(self, spelling: Mapping[Name, str]) -> list[str]:
        return [spelling[name] for name in self.names]


class LevelBlock:
    """Missing is a level. Rare levels are pooled, and an unseen one joins them or is all zeros."""

    def __init__(self) -> None:
        self.names: list[Name] = []
        self.notes: list[str] = []

    def fit_transform(
        self, columns: Mapping[Name, RowLevels], training: Mask, remedy: str
    ) -> Floats:
        """`remedy` is the advice for a block that would not fit in memory."""
        self.names = list(columns)
        levels = _as_matrix(columns)
        self.one_hot = OneHotEncoder(
            # A level is rare below 1% of the rows, but one row always is, and ten never are.
            min_frequency=int(np.clip(training.sum() // 100, 2, 10)),
            max_categories=_MOST_LEVELS,
            handle_unknown="infrequent_if_exist",
            sparse_output=False,
        )
        # Whatever scikit-learn's global setting is.
        self.one_hot.set_output(transform="default").fit(chosen_rows(levels, training))
        self.width = len(self.one_hot.get_feature_names_out())
        self.notes.append(f"One-hot encoded {listed(columns)} as {counted(self.width, 'feature')}.")
        if pooled := sum(len(pool) for pool in self._pools() if len(pool) > 1):
            self.notes.append(f"Pooled {pooled} rare levels.")
        if gaps := int((levels == "").sum()):
            count = counted(gaps, "missing category value")
            self.notes.append(f"Gave {count} a level of their own.")
        return self._encoded(levels, remedy)

    def transform(self, columns: Mapping[Name, RowLevels]) -> Floats:
        return self._encoded(_as_matrix(columns), "Transform fewer rows at a time.")

    def feature_names(self, spelling: Mapping[Name, str]) -> list[str]:
        if not self.names:
            return []
        found = []
        for name, seen, pool in zip(
            self.names, self.one_hot.categories_, self._pools(), strict=True
        ):
            levels = [level or "(missing)" for level in seen if level not in pool]
            if pool:
                levels.append("(rare)")
            found += [f"{spelling[name]}={level}" for level in levels]
        return found

    def _pools(self) -> list[set[str]]:
        pools = self.one_hot.infrequent_categories_
        return [set() if pool is None else set(pool) for pool in pools]

    def _encoded(self, levels: NDArray[np.object_], remedy: str) -> Floats:
        work = f"One-hot encoding {len(levels):,} rows as {self.width:,} features"
        require_memory(16 * len(levels) * self.width, work, remedy)
        return self.one_hot.transform(levels)


def chosen_rows(rows: Any, chosen: Mask) -> Any:
    """Without a copy, if all are chosen."""
    return rows if chosen.all() else rows[chosen]


def _as_matrix(columns: Mapping[Name, NDArray[Any]]) -> NDArray[Any]:
    # Column by column in memory, as they come: that spares a slow transposition.
    return np.array(list(columns.values())).T


def _standardise(block: Floats, training: Mask) -> tuple[Floats, Floats]:
    """In place, as `StandardScaler` does, in half its passes. It returns means and deviations."""
    means = chosen_rows(block, training).mean(axis=0)
    block -= means
    deviations = np.sqrt(np.square(chosen_rows(block, training)).mean(axis=0))
    # All that varies in a constant column is the round-off of its mean.
    deviations[deviations <= training.sum() * np.finfo(float).eps * np.abs(means)] = 1
    block /= deviations
    return means, deviations


def _medians(block: Floats) -> Floats:
    """Of each column's values, or 0 if it has none. Any column may have a gap in later rows."""
    # One partition is several times quicker than np.median, and a wide table feels that.
    middle = len(block) // 2
    ordered = np.partition(block, middle, axis=0)
    medians = ordered[middle].copy()
    if len(block) % 2 == 0:
        medians = (ordered[:middle].max(axis=0) + medians) / 2
    for index in np.flatnonzero(np.isnan(block).any(axis=0)):
        present = block[~np.isnan(block[:, index]), index]
        medians[index] = np.median(present) if len(present) else 0
    return medians
