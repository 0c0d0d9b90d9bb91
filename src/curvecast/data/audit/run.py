"""The audit: every check, in order, on the rows as the user gave them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.data.audit.codes import check_missing_codes
from curvecast.data.audit.copies import check_copies
from curvecast.data.audit.drift import check_drift
from curvecast.data.audit.identifiers import check_identifiers
from curvecast.data.audit.items import check_items
from curvecast.data.audit.label_codes import labelled_only, missing_labels
from curvecast.data.audit.leaks import check_leaks
from curvecast.data.audit.state import ON_REQUEST, Audit, Policy, is_matrix, spaced
from curvecast.data.audit.tool_fields import check_tool_fields
from curvecast.data.audit.units import check_units
from curvecast.data.audit.unused import check_unused
from curvecast.data.containers import is_frame
from curvecast.data.labels import as_targets
from curvecast.data.rows import Rows
from curvecast.data.scored_rows import as_test_targets
from curvecast.data.weights_and_groups import as_groups, as_sample_weight
from curvecast.errors import InputError

if TYPE_CHECKING:
    from curvecast.data.tables.columns import Columns

CHECKS: tuple[Callable[[Audit], Audit], ...] = (
    check_tool_fields,
    check_missing_codes,
    check_identifiers,
    check_copies,
    check_leaks,
    check_drift,
    check_unused,
    check_units,
    check_items,
)
"""Each sees what those before it have left: a leak would hide drift, and an identifier a leak."""

_SHOWN_COLUMNS = 50


def audited(rows: Rows, task_name: str, policy: Policy) -> Audit:
    """`rows` come from `normalised`."""
    audit = _unchecked(rows, task_name, policy)
    for check in CHECKS:
        audit = check(audit)
    return audit


def _unchecked(rows: Rows, task_name: str, policy: Policy) -> Audit:
    codes, findings = missing_labels(rows)
    count = len(rows.y)
    columns = _columns_of(rows, policy)
    labelled, y = labelled_only(rows.y, codes)
    task, targets = as_targets(
        y, task_name, lambda chosen: _some_numbers(rows, columns, labelled[chosen])
    )
    used = {name: f"as {purpose}" for name, purpose in rows.purposes.items()}
    tested = labelled[:0]
    test_targets = None
    if rows.test is not None:
        tested, test_y = labelled_only(rows.test[1], codes)
        test_targets = _spread(as_test_targets(test_y, task), tested, len(rows.test[1]))
    return Audit(
        rows=replace(rows, sample_weight=as_sample_weight(rows.sample_weight, count)),
        policy=policy,
        task=task,
        targets=_spread(targets, labelled, count),
        test_targets=test_targets,
        columns=columns,
        groups=as_groups(rows.groups, count),
        trained=labelled,
        later=labelled[:0],
        tested=tested,
        left_out=dict.fromkeys(rows.drop, ON_REQUEST) | used,
        missing_labels=codes,
        labelled=len(labelled),
        findings=findings,
    )


def _spread(targets: Floats, positions: Indices, count: int) -> Floats:
    """With a stand-in for each row without a label, so that rows keep their positions."""
    if len(positions) == count:
        return targets
    spread = np.resize(targets, (count, targets.shape[1]))
    spread[positions] = targets
    return spread


def _columns_of(rows: Rows, policy: Policy) -> "Columns | None":
    if not is_frame(rows.X) or policy.is_gram:
        return None
    from curvecast.data.tables.columns import read_columns

    drop = list(rows.drop)
    if policy.prepares_itself:  # It may make sense of text that is no number and no category.
        drop += [
            name for name in rows.X.select_dtypes(exclude="number") if not _is_read(rows, name)
        ]
    return read_columns(rows.X, drop=drop, categorical=rows.categorical, missing=rows.missing)


def _is_read(rows: Rows, name: Any) -> bool:
    from curvecast.data.tables.columns import read_columns

    try:
        read_columns(rows.X[[name]])
    except InputError:
        return False
    return True


def _some_numbers(rows: Rows, columns: "Columns | None", chosen: Any) -> Floats:
    if columns is not None and columns.numbers:
        names = spaced(list(columns.numbers), _SHOWN_COLUMNS)
        return np.column_stack([columns.numbers[name][chosen] for name in names])
    if is_matrix(rows.X):
        return rows.X[chosen][:, :: -(-rows.X.shape[1] // _SHOWN_COLUMNS) or 1].astype(float)
    return np.empty((len(chosen), 0))
