"""Columns that a model cannot use, such as dates and identifiers."""

from collections.abc import Hashable

from curvecast.data.audit.finding import Finding, the_columns
from curvecast.data.audit.state import Audit
from curvecast.words import capitalised


def check_unused(audit: Audit) -> Audit:
    if audit.columns is None:
        return audit
    by_kind: dict[str, list[Hashable]] = {}
    for name, kind in audit.columns.kinds.items():
        # A user's own model may read text or dates, but a row's number tells it nothing true.
        is_its_own = audit.policy.prepares_itself and audit.rows.X[name].dtype.kind not in "iuf"
        if not (kind.is_feature or is_its_own or name in audit.left_out):
            by_kind.setdefault(f"as {kind.value}", []).append(name)
    for reason, names in by_kind.items():
        was = "was" if len(names) == 1 else "were"
        finding = Finding(
            kind="unused",
            text=f"{capitalised(the_columns(names))} {was} left out {reason}",
            rank="note",
            columns=tuple(map(str, names)),
        )
        audit = audit.without(names, reason).found(finding)
    return audit
