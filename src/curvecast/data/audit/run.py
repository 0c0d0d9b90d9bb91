"""The audit: every check, in order, on the rows as the user gave them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from curvecast.arrays import Floats
from curvecast.checks import as_array
from curvecast.data.annotations import as_groups, as_sample_weight
from curvecast.data.audit.codes import check_missing_codes, without_coded_labels
from curvecast.data.audit.copies import check_copies
from curvecast.data.audit.drift import check_drift
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.identifiers import check_identifiers
from curvecast.data.audit.leaks import check_leaks
from curvecast.data.audit.state import Audit, Policy, is_matrix, spaced
from curvecast.data.audit.tool_fields import check_tool_fields
from curvecast.data.audit.units import check_units
from curvecast.data.audit.unused import check_unused
from curvecast.data.labels import as_targets
from curvecast.data.rows import Rows
from curvecast.data.scored_rows import as_test_targets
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
)
"""Each sees what those before it have left: a leak would hide drift, and an identifier a leak."""

_SHOWN_COLUMNS = 50


def audited(rows: Rows, task_name: str, policy: Policy) -> Audit:
    """`rows` come from `as_rows`."""
    audit = _unchecked(rows, task_name, policy)
    for check in CHECKS:
        audit = check(audit)
    return audit


def _unchecked(rows: Rows, task_name: str, policy: Policy) -> Audit:
    findings: tuple[Finding, ...] = ()
    labels = _numeric_labels(rows.y)
    # Times and a Gram matrix's columns would have to lose the same rows.
    can_lose_rows = np.ndim(policy.time) == 0 and not policy.is_gram
    if labels is not None and rows.missing is None and can_lose_rows:
        rows, findings = without_coded_labels(rows, labels)
    columns = _columns_of(rows, policy)
    task, targets = as_targets(
        rows.y, task_name, lambda chosen: _some_numbers(rows, columns, chosen)
    )
    test_targets = None if rows.test is None else as_test_targets(rows.test[1], task)
    everyone = np.arange(len(targets))
    return Audit(
        rows=replace(rows, sample_weight=as_sample_weight(rows.sample_weight, len(targets))),
        policy=policy,
        task=task,
        targets=targets,
        test_targets=test_targets,
        columns=columns,
        groups=as_groups(rows.groups, len(targets)),
        trained=everyone,
        later=everyone[:0],
        tested=np.arange(0 if test_targets is None else len(test_targets)),
        left_out=dict.fromkeys(rows.drop, "on request"),
        findings=findings,
    )


def _numeric_labels(y: Any) -> Floats | None:
    try:
        labels = as_array("y", y)
    except ValueError:  # The labels' own check names the cause.
        return None
    return labels.astype(float) if labels.ndim == 1 and labels.dtype.kind in "iuf" else None


def _columns_of(rows: Rows, policy: Policy) -> "Columns | None":
    if not hasattr(rows.X, "select_dtypes") or policy.is_gram:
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
