"""What a labelling tool records about the act of labelling. New rows will have none of it."""

from collections.abc import Iterable
from typing import Any

from curvecast.data.audit.finding import Finding, option, the_columns
from curvecast.data.audit.state import Audit
from curvecast.words import capitalised

_OWN_FIELDS = {
    "annotator",
    "annotation_id",
    "annotator_id",
    "completed_by",
    "_input_hash",
    "_task_hash",
    "_annotator_id",
    "_session_id",
    "_view_id",
}
_SHARED_FIELDS = {"agreement", "lead_time", "created_at", "updated_at", "_timestamp"}
"""These count only beside the others: a booking has a lead time too."""


def tool_fields(names: Iterable[Any]) -> list[Any]:
    """Those of a table's columns that record the act of labelling."""
    spellings = {name: str(name).lower().replace(" ", "_") for name in names}
    known = _OWN_FIELDS | _SHARED_FIELDS if _OWN_FIELDS & set(spellings.values()) else ()
    return [name for name, spelling in spellings.items() if spelling in known]


def check_tool_fields(audit: Audit) -> Audit:
    settled = (*audit.policy.keep, *audit.left_out)
    fields = tool_fields(audit.columns.kinds if audit.columns else ())
    names = [name for name in fields if name not in settled]
    if not names:
        return audit
    finding = Finding(
        kind="tool_fields",
        text=f"{capitalised(the_columns(names))} came from the labelling tool, not from the items, "
        f"and {'were' if len(names) > 1 else 'was'} left out",
        remedy=f"to keep one, add {option('keep', names[:1])}",
        columns=tuple(map(str, names)),
    )
    return audit.without(names, "as a labelling tool's fields").found(finding)
