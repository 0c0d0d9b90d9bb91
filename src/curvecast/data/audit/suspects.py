"""Which columns tell the label by themselves, from a sample of the rows and without a model."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Floats, Indices, Mask, numbered
from curvecast.data.audit.state import Audit
from curvecast.data.likeness import standard

_SAMPLED_ROWS = 1000
_SAMPLED_VALUES = 300_000
_FEWEST_ROWS = 20
_FEW_VALUES = 10
_ROWS_A_LEVEL = 5
_RANKED_COLUMNS = 20
_SCREENED_ROWS = 150
_PAIRED_COLUMNS = 500

# For classes: shares of what chance gives.
_SCREENED_CHANGES = 0.45
_STRONG_CHANGES = 0.3
_EXACT_CHANGES = 0.01
_COPY_MISTAKES = 1 / 3
_STRONG_MISTAKES = 1 / 4
_FEW_ROWS = 0.04
"""The share of the rows in which a copy may differ. An honest vote can follow a party in 95%."""

# For real labels: shares of their variance.
_STRONG_VARIANCE = 0.9
_EXACT_VARIANCE = 0.999
_EXACT_PAIR_VARIANCE = 0.9999


class Suspects(NamedTuple):
    leaks: list[Any]
    strong: list[Any]
    are_together: bool = False


@np.errstate(all="ignore")
def suspects_in(audit: Audit) -> Suspects:
    entries = audit.columns.entries if audit.columns else {}
    names = [name for name in audit.number_names if name not in entries]
    width = len(names) + len(audit.levels)
    rows = audit.sample(max(min(_SAMPLED_ROWS, _SAMPLED_VALUES // max(width, 1)), 100))
    if len(rows) < _FEWEST_ROWS or not width:
        return Suspects([], [])
    levels = [numbered(each[rows]) for each in audit.levels.values()]
    values = np.column_stack([audit.numbers(rows, names), *levels])
    is_category = np.arange(width) >= len(names)
    if audit.task.has_several_labels:
        by_label = [
            _for_classes(values, is_category, 1 * (own > 0)) for own in audit.targets[rows].T
        ]
        found = Suspects(sorted({place for each in by_label for place in each.leaks}), [])
    elif audit.task.is_classification:
        found = _for_classes(values, is_category, audit.task.codes_of(audit.targets[rows]))
    else:
        found = _for_quantities(values, is_category, audit.targets[rows, 0])
    names += audit.levels
    leaks, strong = (
        [names[place] for place in places if names[place] not in audit.policy.keep]
        for places in (found.leaks, found.strong)
    )
    if found.are_together and len(leaks) < 2:
        return Suspects([], [])
    # Where most columns tell the label, the task is easy, and none of them stands out.
    return found._replace(
        leaks=leaks, strong=strong if 2 * len(strong) <= width or audit.items else []
    )


def _for_classes(values: Floats, is_category: Mask, codes: Indices) -> Suspects:
    """Sorted by such a column, the rows change their class far less often than by chance."""
    counts = np.bincount(codes)
    classes = int(np.count_nonzero(counts))
    by_chance = len(codes) * (1 - np.sum((counts / len(codes)) ** 2))
    if by_chance < 4 * classes:
        return Suspects([], [])
    changes = np.count_nonzero(np.diff(codes[np.argsort(values, axis=0)], axis=0), axis=0)
    guessing = len(codes) - counts.max()
    copies: list[Hashable] = []
    separators: list[Hashable] = []
    strong: list[Hashable] = []
    for place in np.flatnonzero(changes < _SCREENED_CHANGES * by_chance).tolist():
        distinct, levels = np.unique(values[:, place], return_inverse=True)
        if is_category[place] or len(distinct) <= max(_FEW_VALUES, classes + 1):
            table = np.zeros((len(distinct), len(counts)))
            np.add.at(table, (levels, codes), 1)
            mistakes = len(codes) - table.max(axis=1).sum()
            is_same_kind = len(distinct) <= classes + 1
            allowed = min(_FEW_ROWS * len(codes), _COPY_MISTAKES * guessing) if is_same_kind else 0
            if _ROWS_A_LEVEL * len(distinct) > len(codes):
                continue
            if mistakes <= max(allowed, _EXACT_CHANGES * guessing):
                copies.append(place)
            elif mistakes <= _STRONG_MISTAKES * guessing:
                strong.append(place)
        elif changes[place] < classes + _EXACT_CHANGES * by_chance:
            separators.append(place)
        elif changes[place] < _STRONG_CHANGES * by_chance:
            strong.append(place)
    width = values.shape[1]
    if separators and len(separators + strong) >= min(max(width / 2, 2), width):
        return Suspects(copies, [])  # The classes simply lie far apart.
    return Suspects(copies + separators, strong)


def _for_quantities(values: Floats, is_category: Mask, y: Floats) -> Suspects:
    """One column that the label rises or falls with, or two that it is a sum or a product of."""
    values = values.copy()
    for place in np.flatnonzero(is_category):  # A level stands for its mean label.
        levels = values[:, place].astype(int)
        sizes = np.bincount(levels)
        is_judged = 2 * _ROWS_A_LEVEL * len(sizes) <= len(y)
        values[:, place] = (np.bincount(levels, y) / sizes)[levels] if is_judged else 0
    likely = np.argsort(-_explained(values, y))[:_PAIRED_COLUMNS]
    top = likely[:_RANKED_COLUMNS]
    # Rough ranks of a few rows clear most columns. Equal values keep their shuffled order.
    rough = np.c_[values[:_SCREENED_ROWS, top], y[:_SCREENED_ROWS]].argsort(0).argsort(0) * 1.0
    top = top[(_explained(rough[:, :-1], rough[:, -1]) > 0.2) | (np.arange(len(top)) < 3)]
    ranks = np.column_stack([_ranks(each) for each in (*values[:, top].T, y)])
    by_rank = _explained(ranks[:, :-1], ranks[:, -1])
    by_line = _explained(values[:, top], y)
    # One wild row in both can hold nearly all of their variance, so the ranks must agree too.
    explained = np.where(by_rank > 0.5, np.maximum(by_rank, by_line), 0)
    is_leak = explained > _EXACT_VARIANCE
    for place in np.flatnonzero(~is_leak & (by_rank > 0.5)):
        is_leak[place] = _is_copy(values[:, top[place]], y)
    width = values.shape[1]
    if is_leak.any():
        return Suspects(sorted(top[is_leak].tolist()) if is_leak.sum() < width else [], [])
    if width > 2:
        for columns, label in ((values[:, likely], y), (np.log(values[:, likely]), np.log(y))):
            pairs = _explained_by_pairs(columns, label)
            if pairs.max() > _EXACT_PAIR_VARIANCE:
                pair = likely[list(np.unravel_index(pairs.argmax(), pairs.shape))]
                return Suspects(sorted(pair.tolist()), [], are_together=True)
    return Suspects([], sorted(top[explained > _STRONG_VARIANCE].tolist()))


def _is_copy(column: Floats, y: Floats) -> bool:
    """Whether all but a few rows lie on one line, however far off those few are."""
    values, counts = np.unique(y, return_counts=True)
    is_telling = np.isfinite(column) & (y != values[counts.argmax()])
    column = column[is_telling]
    y = y[is_telling]
    slopes = np.diff(y) / np.diff(column)
    if np.isfinite(slopes).sum() < _FEWEST_ROWS:
        return False
    offsets = y - np.median(slopes[np.isfinite(slopes)]) * column
    is_off = np.abs(offsets - np.median(offsets)) > 1e-3 * np.median(np.abs(y - np.median(y)))
    return bool(is_off.mean() <= 2 * _FEW_ROWS)


def _ranks(column: Floats) -> Floats:
    """Equal values share their mean rank, and a gap has none."""
    _, levels, counts = np.unique(column, return_inverse=True, return_counts=True)
    return np.where(np.isnan(column), np.nan, (np.cumsum(counts) - counts / 2)[levels])


def _explained(columns: Floats, y: Floats) -> Floats:
    """The share of the label's variance that each column explains."""
    return (standard(y[:, None])[:, 0] @ standard(columns) / len(y)) ** 2


def _explained_by_pairs(columns: Floats, y: Floats) -> Floats:
    """The same for each pair: the first's own share, and what the second adds."""
    if not np.isfinite(y).all():
        return np.zeros((1, 1))
    columns = standard(columns)
    alone = standard(y[:, None])[:, 0] @ columns / len(y)
    shared = columns.T @ columns / len(y)
    added = (alone - shared * alone[:, None]) ** 2 / np.maximum(1 - shared**2, 1e-9)
    return alone[:, None] ** 2 + added
