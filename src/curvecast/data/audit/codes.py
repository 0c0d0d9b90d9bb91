"""Numbers that stand for a missing value, as −999 does."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from curvecast.arrays import Floats, is_among
from curvecast.data.audit.finding import Finding, the_columns
from curvecast.data.audit.state import Audit, is_matrix
from curvecast.words import as_typed, joined

_NINES = [10**digits - short for digits in range(3, 10) for short in (1, 2, 3)]
LONG_CODES = np.array(
    [*_NINES, *(-each for each in _NINES), -99, -666, -777, -888, -99.9, -99.99, -999.9, 999.9]
)
"""These are seldom readings, so one of them is enough."""
_USUAL_CODES = np.r_[LONG_CODES, -98, -97, -9, -8, -7, -1, 97, 98, 99]
_FAR = 5
"""How many times the range of the readings any other code lies beyond them."""
_FEWEST_READINGS = 10
_FEWEST_DISTINCT = 4
_SCREENED_ROWS = 256
_MOST_ARRAY_COLUMNS = 300
"""Wider arrays hold pixels or embeddings, which have no codes."""
_MOST_ARRAY_ROWS = 20_000
IF_READINGS = "if it is a true reading, add --missing '' (in Python, missing=[])"


def check_missing_codes(audit: Audit) -> Audit:
    names = [name for name in audit.number_names if name not in audit.policy.keep]
    if not audit.is_table and len(names) > _MOST_ARRAY_COLUMNS:
        return audit
    taken = {}
    doubted = []
    for name, numbers in _suspects(audit, names).items():
        # Where the user has named what is missing, nothing more is guessed.
        codes = usual_codes(numbers) if named_for(audit.rows.missing, name) is None else ()
        if codes and audit.is_table:
            taken[name] = codes
        elif codes or _has_stray(numbers):
            doubted.append(name)
    if taken:
        audit = _with_gaps(audit, taken)
    if not doubted:
        return audit
    finding = Finding(
        kind="missing_code",
        text=f"A value lies far outside all the others in {the_columns(doubted)}, and was used as "
        "given",
        remedy="if it means missing, name it with --missing (in Python, missing=)",
        acts=False,
        columns=tuple(map(str, doubted)),
    )
    return audit.found(finding)


def usual_codes(numbers: Floats) -> tuple[float, ...]:
    """The customary codes among the numbers that lie well outside the range of the rest."""
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    is_long = is_among(values, LONG_CODES)
    is_candidate = is_long | (is_among(values, _USUAL_CODES) & (counts > 1))
    readings = values[~is_candidate]
    if len(readings) < 2 or counts[~is_candidate].sum() < _FEWEST_READINGS:
        return ()
    # A short code may be the end of the readings' own range, as −1 is of −1, 0 and 1.
    distances = np.maximum(readings[0] - values, values - readings[-1])
    is_far = distances > np.where(is_long, 1, _FAR) * np.ptp(readings)
    if _is_mostly_one_value(counts[~is_candidate]):
        # Such a column, like a capital gain, has a long tail that 99999 may cap.
        is_far &= values < 0
    is_impossible = is_long & (values < 0) & (readings[0] >= 0)
    return tuple(values[is_candidate & (is_far | is_impossible)].tolist())


def _has_stray(numbers: Floats) -> bool:
    """Whether a value of any kind recurs far outside the range of the rest."""
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    if len(values) <= _FEWEST_DISTINCT:
        return False
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        # A column that is mostly zero is sparse, and not mostly missing.
        is_sparse = values[end] == 0 and 2 * counts[end] > counts.sum()
        others = counts[rest]
        are_readings = others.sum() >= _FEWEST_READINGS and not _is_mostly_one_value(others)
        is_far = np.ptp(values) > (_FAR + 1) * np.ptp(values[rest])
        if counts[end] > 1 and is_far and are_readings and not is_sparse:
            return True
    return False


def _is_mostly_one_value(counts: Any) -> bool:
    return bool(counts.max() > 0.75 * counts.sum())


@np.errstate(all="ignore")
def _suspects(audit: Audit, names: list[Hashable]) -> dict[Hashable, Floats]:
    """The columns whose ends call for a closer look, with their test and unlabelled rows."""
    if not names:
        return {}
    if audit.columns is None:
        step = max(len(audit.targets) // _MOST_ARRAY_ROWS, 1)
        own = dict(zip(names, audit.numbers(slice(None, None, step), names).T, strict=True))
    else:
        own = {name: audit.columns.numbers[name] for name in names}
    others = [audit.rows.test and audit.rows.test[0], audit.rows.unlabelled]
    whole = {name: _followed_by(numbers, name, others, audit) for name, numbers in own.items()}
    ends = np.array([(np.fmin.reduce(each), np.fmax.reduce(each)) for each in whole.values()])
    sample = np.sort(audit.numbers(audit.sample(_SCREENED_ROWS), names), axis=0)
    # The range of a sample without its ends' own values bounds that of the readings from below.
    inner = np.where((sample > ends[:, 0]) & (sample < ends[:, 1]), sample, np.nan)
    inner_range = np.fmax.reduce(inner) - np.fmin.reduce(inner)
    is_stretched = np.ptp(ends, axis=1) > (_FAR + 1) * inner_range
    is_suspect = is_stretched | is_among(ends, _USUAL_CODES).any(axis=1)
    return {name: whole[name] for name, each in zip(names, is_suspect, strict=True) if each}


def _followed_by(numbers: Floats, name: Any, others: list[Any], audit: Audit) -> Floats:
    parts = []
    for rows in others:
        if (
            audit.is_table
            and name in getattr(rows, "columns", ())
            and rows[name].dtype.kind in "iuf"
        ):
            parts.append(rows[name].to_numpy(float, na_value=np.nan))
        elif is_matrix(audit.rows.X) and is_matrix(rows) and name < rows.shape[1]:
            parts.append(rows[:_MOST_ARRAY_ROWS, name])
    return np.concatenate([numbers, *parts]) if parts else numbers


def named_for(missing: Any, name: Hashable) -> Any:
    """The values that the user has named as missing in this column, or None."""
    return missing.get(name) if isinstance(missing, Mapping) else missing


def _with_gaps(audit: Audit, taken: dict[Hashable, tuple[float, ...]]) -> Audit:
    assert audit.columns
    numbers = dict(audit.columns.numbers)
    for name, codes in taken.items():
        numbers[name] = np.where(np.isin(numbers[name], codes), np.nan, numbers[name])
    every_code = sorted({code for codes in taken.values() for code in codes})
    finding = Finding(
        kind="missing_code",
        text=f"The code {spelt(every_code)} lies far outside the range of {the_columns(taken)}, "
        "so it was taken to mean missing",
        remedy=IF_READINGS,
        columns=tuple(map(str, taken)),
    )
    return audit.found(finding, columns=replace(audit.columns, numbers=numbers), codes=taken)


def spelt(codes: Iterable[float]) -> str:
    return joined((as_typed(round(code, 2)).replace(",", "") for code in codes), "or")
