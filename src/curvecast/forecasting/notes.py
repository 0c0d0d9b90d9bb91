"""What was read, and what became of each column."""

from dataclasses import replace
from pathlib import PurePath

from curvecast.data.audit.state import Audit
from curvecast.data.rows import Rows
from curvecast.data.tables.names import listed
from curvecast.forecasting.rare_class import rare_share
from curvecast.forecasting.study import Study
from curvecast.results.curve import Curve
from curvecast.words import inert


def described(study: Study, curve: Curve) -> Curve:
    """With all that is said about its rows."""
    return replace(
        curve,
        findings=study.findings,
        notes=tuple(notes_on(study)),
        roles=roles_of(study.audit),
        rare_share=rare_share(study.problem.data),
        subject=subject_of(study.audit.rows),
        named_model=study.options["named_model"],
    )


def notes_on(study: Study) -> list[str]:
    audit = study.audit
    data = study.problem.data
    origin = audit.rows.origin
    notes = list(origin.notes if origin else ())
    by_reason: dict[str, list[str]] = {}
    for name, reason in audit.left_out.items():
        by_reason.setdefault(reason, []).append(str(name))
    notes += [
        f"Left out {reason}: {listed(names, len(names))}." for reason, names in by_reason.items()
    ]
    for step in data.steps:
        # The encoder was only told what to leave out, and does not know why.
        notes += [each for each in getattr(step, "notes_", ()) if not each.startswith("Left out")]
    if study.options["feature_map"] is not None:
        notes.append(f"Mapped the rows to {data.given.shape[1]:,} features, by {data.steps[-1]!r}.")
    if data.unused:
        notes.append(f"Fitted softmax to a random {len(data):,} of the rows, in memory.")
    return list(map(inert, notes))


def roles_of(audit: Audit) -> dict[str, str]:
    if audit.columns is None:
        return {}
    return {
        str(name): f"left out {audit.left_out[name]}" if name in audit.left_out else kind.value
        for name, kind in audit.columns.kinds.items()
    }


def subject_of(rows: Rows, source: str = "") -> str:
    """What is predicted, as a title says it. By default the `source` is any file's name."""
    origin = rows.origin
    target = str(origin.target if origin else getattr(rows.y, "name", None) or "")
    if origin and origin.path != "-":
        source = source or PurePath(origin.path).name
    if not (target or source):
        return ""
    what = f"column {target}" if target.isdigit() else target or "the labels"
    return f"Predicting {what} from {source}" if source else f"Predicting {what}"
