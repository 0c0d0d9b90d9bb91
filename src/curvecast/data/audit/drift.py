"""Rows in time order, of which the later ones are harder to predict than random ones.

A model is used on rows that come after those it was trained on. Where that matters, it is trained
on the earlier three quarters of the rows, and scored on the last.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from curvecast.arrays import Floats, Mask, numbered
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.state import FEWEST_SCORED, Audit, Trial, spaced
from curvecast.data.likeness import standard
from curvecast.errors import InputError

_LATER_SHARE = 0.25
_LEAST_RISE = 1.15
_SURE_DEVIATIONS = 2
_SCREEN_DEVIATIONS = 1.5
_SCREENED_ROWS = 1000
_SCREENED_COLUMNS = 100
_MOST_TRIED = 3
_MOST_UNDATED = 0.1
"""A date that many rows lack is that of some event, and the rows that have it are of a kind."""
_A_TIME = re.compile(r"(?i:(?<![a-z])(date|datetime|timestamp)(?![a-z]))|[a-z]Date(?![a-z])")
_A_BIRTH = re.compile(r"birth|born|\bdob\b", re.IGNORECASE)


def check_drift(audit: Audit) -> Audit:
    if audit.policy.gives_time:
        return _by_given_time(audit, audit.policy.time)
    if audit.policy.time is None:
        return audit
    if len(audit.tested) or len(audit.trained) < FEWEST_SCORED / _LATER_SHARE:
        return audit
    for name, times in _dates(audit):
        if np.isnan(times).mean() > _MOST_UNDATED:
            continue
        ordered = _split(audit, times)
        can_screen = audit.policy.is_linear and not audit.items
        if ordered is None or (can_screen and not _may_drift(ordered)):
            continue
        later, at_random = _trials(audit, ordered)
        if later and at_random and _is_clearly_harder(later, at_random):
            finding = Finding(
                kind="time",
                text=f"Later rows, by {name}, are harder than random ones ({later.phrase}, against "
                f"{at_random.number}), so every figure is for the last {len(ordered.later):,}",
                remedy="to score on random rows, add --time none (in Python, time=None)",
                columns=(name.strip("'"),),
            )
            return ordered.found(finding, drift=1 - at_random.error / later.error)
    return audit


def _by_given_time(audit: Audit, time: Any) -> Audit:
    from curvecast.data.audit.dates import as_times

    if audit.rows.test is not None:
        raise InputError("time cannot be combined with test: each names the rows to score on.")
    is_name = np.ndim(time) == 0
    times = as_times(audit.rows.X[time] if is_name else time)
    if times is None or len(times) != len(audit.targets):
        raise InputError(
            f"time must give a date or a number for each of the {len(audit.targets):,} rows."
        )
    ordered = _split(audit, times)
    if ordered is None:
        raise InputError(
            "time leaves too few later rows to score on, or later rows of one class only, or no "
            "earlier row of some class."
        )
    later, at_random = _trials(audit, ordered)
    drift = 1 - at_random.error / later.error if later and at_random and later.error > 0 else 0
    finding = Finding(
        kind="time",
        text=f"The model is trained on earlier rows, and every figure is for the last "
        f"{len(ordered.later):,}",
        rank="note",
        columns=(str(time),) if is_name else (),
    )
    return ordered.found(finding, drift=max(drift, 0))


def _dates(audit: Audit) -> Iterator[tuple[str, Floats]]:
    """Each with its name as a sentence says it. A dropped column still shows the rows' order."""
    if audit.columns is None:
        return
    from curvecast.data.audit.dates import as_times, holds_dates

    frame = audit.rows.X
    if frame.index.dtype.kind == "M" and (times := as_times(frame.index)) is not None:
        yield "their index", times
    names = [
        name
        for name, kind in audit.columns.kinds.items()
        if kind.name == "DATE"
        or _A_TIME.search(str(name))
        or (kind.name in ("DROPPED", "CATEGORY") and holds_dates(frame[name]))
    ]
    names = [name for name in names if name not in audit.left_out or name in audit.rows.drop]
    for name in [name for name in names if not _A_BIRTH.search(str(name))][:_MOST_TRIED]:
        if (times := as_times(frame[name])) is not None:
            yield f"'{name}'", times


def _split(audit: Audit, times: Floats) -> Audit | None:
    """Between two times, so that no day is on both sides. A row without one counts as early."""
    own = np.nan_to_num(times[audit.trained], nan=-np.inf)
    starts = np.cumsum(np.unique(own, return_counts=True)[1])[:-1]
    if not len(starts):
        return None
    earlier = starts[np.abs(starts - (1 - _LATER_SHARE) * len(own)).argmin()]
    is_later = own >= np.sort(own)[earlier]
    if earlier < len(own) / 3 or is_later.sum() < min(FEWEST_SCORED, len(own) / 10) or earlier < 3:
        return None
    if audit.task.is_classification and not audit.task.has_several_labels:
        classes = audit.task.codes_of(audit.targets[audit.trained])
        if len(np.unique(classes[~is_later])) < len(audit.task.classes):
            return None
        if not np.ptp(classes[is_later]):
            return None
    later = audit.trained[is_later]
    if audit.rows.at_random is not None:
        later = later[audit.rows.at_random[later]]
        if len(later) < FEWEST_SCORED:
            return None
    if audit.groups is not None:
        # If the same groups run through all of the time, later rows are of those by nature.
        is_new = ~np.isin(audit.groups[later], audit.groups[audit.trained[~is_later]])
        later = later[is_new] if is_new.sum() >= FEWEST_SCORED else later
    return replace(audit, trained=audit.trained[~is_later], later=later)


def _trials(audit: Audit, ordered: Audit) -> tuple[Trial | None, Trial | None]:
    """On later and on random rows, with as many to train on."""
    return ordered.tried(len(ordered.trained)), audit.tried(len(ordered.trained))


def _is_clearly_harder(later: Trial, at_random: Trial) -> bool:
    noise = _SURE_DEVIATIONS * np.hypot(later.deviation, at_random.deviation)
    return bool(later.error > max(_LEAST_RISE * at_random.error, at_random.error + noise))


def _may_drift(ordered: Audit) -> bool:
    """By one ridge fit to a sample, which spares most tables two forecasts."""
    both = replace(ordered, trained=np.r_[ordered.trained, ordered.later])
    rows = both.sample(_SCREENED_ROWS)
    is_later: Mask = np.isin(rows, ordered.later)
    parts = [standard(ordered.numbers(rows, spaced(ordered.number_names, _SCREENED_COLUMNS)))]
    for levels in list(ordered.levels.values())[:_SCREENED_COLUMNS]:
        codes = numbered(levels[rows])
        parts.append(codes[:, None] == np.argsort(-np.bincount(codes))[:12])
    X = np.column_stack([*parts, np.full(len(rows), 10.0)])
    y = ordered.targets[rows] - ordered.targets[rows].mean(axis=0)
    ridge = X.shape[1] * np.eye(X.shape[1])
    moves = np.linalg.solve(X.T @ X + ridge, X.T)
    left_out = (y - X @ (moves @ y)) / (1 - np.vecdot(X, moves.T))[:, None]
    early = X[~is_later]
    weights = np.linalg.solve(early.T @ early + ridge, early.T @ y[~is_later])
    at_random = np.linalg.norm(left_out, axis=1)
    later = np.linalg.norm(y[is_later] - X[is_later] @ weights, axis=1)
    noise = at_random.std() / np.sqrt(max(len(later), 1))
    return bool(len(later) and later.mean() > at_random.mean() + _SCREEN_DEVIATIONS * noise)
