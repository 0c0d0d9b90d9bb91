"""Rows that repeat one another, exactly or nearly, too often to be chance.

A held-out row whose copy is trained on flatters a model. Copies agree in the label too.
"""

from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices, Mask, numbered
from curvecast.data.audit.coincidence import most_chance_matches
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.nearness import NEIGHBOURS, marks_of, places_of
from curvecast.data.audit.state import Audit, spaced
from curvecast.data.dense import can_stream
from curvecast.data.rows import rows_of

_LEAST_SHARE = 0.02
_LEAST_COPIES = 4
_SCREENED_COLUMNS = 12


def check_copies(audit: Audit) -> Audit:
    """Rows on disk or on a cluster are left to `with_copies_of`, which needs no pass of its own."""
    if audit.policy.drop_duplicates:
        audit = _without_equal_rows(audit)
    if can_stream(audit.rows.X) or _differ_in_a_few_columns(audit):
        return audit
    X = _as_numbers(audit)
    if X is None:
        return audit
    return _without_copies(audit, X, places_of(X))


def _differ_in_a_few_columns(audit: Audit) -> bool:
    """Copies agree in any few columns, which clears most data at a fraction of the cost."""
    names = audit.number_names
    if len(names) <= 2 * _SCREENED_COLUMNS or len(audit.tested):
        return False
    places = places_of(audit.numbers(audit.trained, spaced(names, _SCREENED_COLUMNS)))
    return bool(len(places) - len(np.unique(places)) < _LEAST_COPIES)


def with_copies_of(audit: Audit, fingerprints: Floats) -> Audit:
    """For streamed rows, from a number for each that equal rows share."""
    if len(audit.tested) or len(audit.trained) < len(audit.targets):
        return audit
    return _without_copies(audit, audit.rows.X, numbered(fingerprints))


def _without_equal_rows(audit: Audit) -> Audit:
    from curvecast.data.tables.duplicates import first_of_equal

    labels = numbered(_labels(audit, audit.targets[audit.trained]))
    reading = {"categorical": audit.rows.categorical, "missing": audit.rows.missing}
    X = rows_of(audit.rows.X, audit.trained)
    kept = audit.trained[first_of_equal(X, labels, list(audit.left_out), **reading)]
    if len(kept) == len(labels):
        return audit
    text = f"Of equal rows only the first was kept, which drops {len(labels) - len(kept):,}"
    return audit.found(Finding(kind="copies", text=text, rank="note"), trained=kept)


def _without_copies(audit: Audit, X: Any, places: Indices) -> Audit:
    """X and `places` have the training rows, and then any test rows."""
    count = len(audit.trained)
    kinds = _kinds(audit, places)
    sizes = np.bincount(kinds)
    # A row that repeats far more often than most others is a common case.
    is_common = sizes > max(NEIGHBOURS, 3 * np.median(sizes))
    first = np.unique(kinds, return_index=True)[1][kinds]
    is_copy = ~is_common[kinds] & (first < np.minimum(np.arange(len(kinds)), count))
    own, tested = np.split(is_copy, [count])
    if audit.groups is not None:  # Copies within a group are held out together.
        groups = audit.groups[audit.trained]
        own &= groups != groups[first[:count]]
    if not (_are_many(own) or _are_many(tested)):
        return audit
    pairs = np.sum((sizes * (sizes - 1))[~is_common])
    # Two texts or images are never equal by chance.
    if not audit.items and pairs < most_chance_matches(X) * len(kinds) ** 2:
        return audit
    if _are_many(own):
        finding = Finding(
            kind="copies",
            text=f"{own.sum():,} of {count:,} rows are duplicates of another row, or nearly, label "
            "included, so they do not count as labels",
            remedy="to train on them, name the rows that belong together with --group (in Python, "
            "groups=)",
        )
        audit = audit.found(finding, trained=audit.trained[~own])
    if not tested.any():
        return audit
    text = f"{tested.sum():,} of the {len(tested):,} test rows are duplicates of training rows"
    return audit.scoring_only(audit.tested[~tested], Finding(kind="copies", text=text))


def _are_many(is_copy: Mask) -> bool:
    return bool(is_copy.sum() >= max(_LEAST_SHARE * len(is_copy), _LEAST_COPIES))


def _labels(audit: Audit, targets: Floats) -> Floats:
    """One number for each row. Several outputs are mixed unevenly, since their sum may be fixed."""
    labels = audit.task.plain_labels(targets).reshape(len(targets), -1)
    return labels @ np.random.default_rng(0).uniform(1, 2, labels.shape[1])


def _kinds(audit: Audit, places: Indices) -> Indices:
    """A number for each row, which rows share if they have one place and one label."""
    targets = audit.targets[audit.trained]
    if len(places) > len(targets):
        assert audit.test_targets is not None
        targets = np.vstack([targets, audit.test_targets[audit.tested]])
    labels = _labels(audit, targets)
    order = np.lexsort((labels, places))
    # Real labels count as equal if they are close for their spread.
    reach = 0 if audit.task.is_classification else 1e-3 * labels.std()
    is_new = (np.diff(places[order]) != 0) | (np.diff(labels[order]) > reach)
    kinds = np.empty(len(order), np.intp)
    kinds[order] = np.r_[0, np.cumsum(is_new)]
    return kinds


def _as_numbers(audit: Audit) -> Any:
    """The training and then the test rows, as a matrix. None if they are of no known kind."""
    is_whole = len(audit.trained) == len(audit.targets)
    parts = [audit.rows.X if is_whole else rows_of(audit.rows.X, audit.trained)]
    if len(audit.tested):
        parts.append(rows_of(audit.rows.test[0], audit.tested))
    if audit.is_table:
        return _of_frames(audit, parts)
    if any(map(sparse.issparse, parts)):
        are_alike = len({np.shape(each)[1:] for each in parts}) == 1
        stacked = sparse.vstack(list(map(sparse.csr_array, parts[: 1 + are_alike])), format="csr")
        return stacked if np.isfinite(stacked.data).all() else None
    if all(isinstance(each, str) for part in parts for each in part):
        return marks_of([each for part in parts for each in part], are_images=False)
    if not all(isinstance(each, np.ndarray) and each.dtype.kind in "biuf" for each in parts):
        return None
    matrices = [
        each.reshape(len(each), -1) for each in parts if each.shape[1:] == parts[0].shape[1:]
    ]
    return matrices[0] if len(matrices) == 1 else np.vstack(matrices)


def _of_frames(audit: Audit, frames: list[Any]) -> Floats | None:
    """A level becomes its number."""
    import pandas as pd

    from curvecast.data.tables.columns import read_columns

    assert audit.columns
    columns = audit.columns
    rows: Any = slice(None) if len(audit.trained) == len(audit.targets) else audit.trained
    names = [name for name, kind in columns.kinds.items() if kind.is_feature]
    names = [name for name in names if name not in audit.left_out]
    if len(frames) > 1 and set(names) <= set(getattr(frames[1], "columns", ())):
        frame = pd.concat([each[names] for each in frames], ignore_index=True)
        declared = {"categorical": list(audit.levels), "missing": audit.rows.missing}
        mapped = {name: audit.policy.item_map(columns.kinds[name]) for name in audit.items}
        columns = read_columns(frame, mapped=mapped, **declared)
        rows = slice(None)
    numbers = [each[rows] for name, each in columns.numbers.items() if name not in audit.left_out]
    levels = [pd.factorize(columns.levels[name][rows])[0] for name in audit.levels]
    marks = [
        marks_of(columns.items[name][rows], are_images=columns.kinds[name].name == "IMAGE")
        for name in audit.items
    ]
    parts = numbers + levels + [column for each in marks for column in each.T]
    return np.array(parts, float).T if parts else None
