"""Columns that give the target away, which new rows will not have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curvecast.arrays import Floats, Indices
from curvecast.errors import warn

_SAMPLED_ROWS, _FEWEST_ROWS, _PAIRED_COLUMNS, _MOST_CLASSES = 1000, 20, 500, 100
_EXPLAINED = 0.999


def warn_of_leaks(
    numbers: Mapping[str, Floats],
    categories: Mapping[str, NDArray[Any]],
    rows: Indices,
    y: NDArray[Any],
    target: str,
) -> None:
    """y holds the labels of the columns' `rows`."""
    # Shuffled, so that the order of the file shows no pattern of its own.
    chosen = np.random.default_rng(0).permutation(len(y))[:_SAMPLED_ROWS]
    rows, y = rows[chosen], y[chosen]
    codes, classes = pd.factorize(y)
    if len(y) < _FEWEST_ROWS or len(classes) < 2:
        return
    names, found = list(numbers), []
    values = np.array([numbers[name][rows] for name in names]).reshape(len(names), len(y))
    if len(classes) <= min(_MOST_CLASSES, len(y) / 5):
        levels = {name: pd.factorize(column[rows])[0] for name, column in categories.items()}
        columns = [(name, values[k], len(classes)) for k, name in enumerate(names)]
        columns += [(name, column, column.max() + 1) for name, column in levels.items()]
        found = [name for name, column, runs in columns if _sorts_classes(codes, column, runs)][:1]
    if not found and names and y.dtype.kind == "f":
        found = [names[index] for index in _determining(values, y)]
    if found:
        one = len(found) == 1
        warn(
            f"The column{'' if one else 's'} {' and '.join(map(repr, found))} "
            f"{'gives' if one else 'together give'} the target {target!r} away. Unless new rows "
            f"will have {'it' if one else 'them'} before their label, leave "
            f"{'it' if one else 'them'} out with --drop."
        )


def _sorts_classes(codes: Indices, column: NDArray[Any], runs: int) -> bool:
    """Whether sorting by the column leaves the classes in about `runs` runs, far below chance."""
    by_chance = len(codes) * (1 - np.sum((np.bincount(codes) / len(codes)) ** 2))
    changes = np.count_nonzero(np.diff(codes[np.argsort(column)]))
    return bool(changes < runs + 0.01 * by_chance < by_chance / 4)


def _determining(values: Floats, y: Floats) -> list[int]:
    """One column that the target rises or falls with, or two that it is a sum or product of."""
    with np.errstate(all="ignore"):
        scales = [(values, y), (np.log(values), np.log(y))]
        views = [(_standard(columns), _standard(target[None])[0]) for columns, target in scales]
        likely = np.argsort(-np.abs(views[0][0] @ views[0][1]))[:_PAIRED_COLUMNS]
        ranks = _standard(pd.DataFrame(np.c_[values[likely[:20]].T, y]).rank().to_numpy().T)
        for columns, target in [(ranks[:-1], ranks[-1]), (views[0][0][likely], views[0][1])]:
            if (explained := (columns @ target) ** 2).max() > _EXPLAINED:
                return [int(likely[explained.argmax()])]
        for columns, target in views:
            alone, shared = columns[likely] @ target, columns[likely] @ columns[likely].T
            added = (alone - shared * alone[:, None]) ** 2 / np.maximum(1 - shared**2, 1e-9)
            if (explained := alone[:, None] ** 2 + added).max() > _EXPLAINED:
                return sorted(likely[list(divmod(explained.argmax(), len(likely)))].tolist())
    return []


def _standard(columns: Floats) -> Floats:
    """Each row centred and of unit length. What is missing or constant is zero."""
    known = np.isfinite(columns)
    centred = np.where(known, columns, 0)
    centred = known * (centred - (centred.sum(axis=1) / known.sum(axis=1))[:, None])
    return np.nan_to_num(centred / np.linalg.norm(centred, axis=1, keepdims=True))
