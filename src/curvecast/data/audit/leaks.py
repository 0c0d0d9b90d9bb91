"""Columns that give the target away, which new rows will not have."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curvecast.arrays import Floats, Indices
from curvecast.data.tables.frames import Name
from curvecast.data.tables.schema import FeatureColumns

_SAMPLED_ROWS = 1000
_FEWEST_ROWS = 20
_RANKED_COLUMNS = 20
_PAIRED_COLUMNS = 500
_MOST_CLASSES = 100
# The share of the target's variance that only a leak explains.
_EXPLAINED = 0.999


def find_leak(columns: FeatureColumns, rows: Indices, y: NDArray[Any]) -> list[Name]:
    """One column, two that leak together, or none. y holds the labels of the columns' `rows`."""
    # Shuffled, so that the order of the rows shows no pattern of its own.
    chosen = np.random.default_rng(0).permutation(len(y))[:_SAMPLED_ROWS]
    rows = rows[chosen]
    y = y[chosen]
    codes, classes = pd.factorize(y)
    if len(y) < _FEWEST_ROWS or len(classes) < 2:
        return []
    numbers = {name: column[rows] for name, column in columns.numbers.items()}
    if len(classes) <= min(_MOST_CLASSES, len(y) / 5):
        for name, column in numbers.items():
            if _sorts_classes(codes, column, len(classes)):
                return [name]
        for name, levels in columns.levels.items():
            level_codes, distinct = pd.factorize(levels[rows])
            if _sorts_classes(codes, level_codes, len(distinct)):
                return [name]
    if not numbers or y.dtype.kind != "f":
        return []
    names = list(numbers)
    return [names[index] for index in _determining(np.array(list(numbers.values())), y)]


def _sorts_classes(codes: Indices, column: NDArray[Any], runs: int) -> bool:
    """Whether sorting by the column leaves the classes in about `runs` runs, far below chance."""
    by_chance = len(codes) * (1 - np.sum((np.bincount(codes) / len(codes)) ** 2))
    changes = np.count_nonzero(np.diff(codes[np.argsort(column)]))
    return bool(changes < runs + 0.01 * by_chance < by_chance / 4)


def _determining(values: Floats, y: Floats) -> list[int]:
    """One column that the target rises or falls with, or two that it is a sum or product of.

    `values` is (columns, rows).
    """
    with np.errstate(all="ignore"):
        likely = np.argsort(-np.abs(_standard(values) @ _standard(y)))[:_PAIRED_COLUMNS]
        candidates = values[likely]
        plain = (_standard(candidates), _standard(y))
        # A product is a sum of logarithms.
        logs = (_standard(np.log(candidates)), _standard(np.log(y)))
        ranks = pd.DataFrame(np.c_[candidates[:_RANKED_COLUMNS].T, y]).rank().to_numpy().T
        for columns, target in [(_standard(ranks[:-1]), _standard(ranks[-1])), plain]:
            explained: Floats = (columns @ target) ** 2
            if explained.max() > _EXPLAINED:
                return [int(likely[explained.argmax()])]
        for columns, target in [plain, logs]:
            explained = _explained_by_pairs(columns, target)
            if explained.max() > _EXPLAINED:
                pair = np.unravel_index(explained.argmax(), explained.shape)
                return sorted(int(likely[index]) for index in pair)
    return []


def _explained_by_pairs(columns: Floats, target: Floats) -> Floats:
    """The R² of each pair of standard columns: the first's own, and what the second adds."""
    alone = columns @ target
    shared = columns @ columns.T
    added = (alone - shared * alone[:, None]) ** 2 / np.maximum(1 - shared**2, 1e-9)
    return alone[:, None] ** 2 + added


def _standard(values: Floats) -> Floats:
    """Centred and of unit length along the last axis. What is missing or constant is zero."""
    known = np.isfinite(values)
    sums = np.where(known, values, 0).sum(axis=-1, keepdims=True)
    centred = np.where(known, values - sums / known.sum(axis=-1, keepdims=True), 0)
    return np.nan_to_num(centred / np.linalg.norm(centred, axis=-1, keepdims=True))
