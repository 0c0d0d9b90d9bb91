"""Which unlabelled rows to label next."""

from dataclasses import replace
from typing import Any, cast

from curvecast.checks import as_count
from curvecast.data.audit.state import Audit
from curvecast.data.containers import is_frame
from curvecast.data.rows import Form, Rows
from curvecast.errors import FindingWarning, InputError, warn
from curvecast.forecasting.auditing import audit_of, one_penalty
from curvecast.forecasting.choosing.chooser import Chooser
from curvecast.forecasting.choosing.model import gives_scores
from curvecast.forecasting.choosing.pool import Pool
from curvecast.forecasting.notes import notes_on
from curvecast.forecasting.options import DEFAULTS, Options, checked
from curvecast.forecasting.preparing import can_score
from curvecast.forecasting.study import Study
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.results.batch import Batch

MOST_ROWS = 100_000


@with_options(DEFAULTS)
def next_rows(
    X: Any,
    y: Any = None,
    unlabelled: Any = None,
    count: int | None = None,
    at_random: Any = None,
    **given: Any,
) -> Batch:
    """The `count` unlabelled rows whose labels should teach the model most.

    A fifth of them are drawn at random. Once they are labelled, pass `Batch.at_random`, after True
    for each earlier random row, as `at_random` to any forecast and to the next round.

    `unlabelled` has the columns of X. The rows that `read` gave bring their own. The options are
    those of `Forecaster`.
    """
    count = as_count("count", count)
    if count > MOST_ROWS:
        raise InputError(f"count is {count:,}, but a batch has at most {MOST_ROWS:,} rows.")
    options = checked(cast(Options, given | {"unlabelled": unlabelled, "at_random": at_random}))
    if isinstance(X, Rows) and unlabelled is not None:
        X = replace(X, form=None)
    with reporting(options["progress"], "Choosing rows") as advance:
        audit = _with_usable_marks(audit_of(X, y, options))
        _require_pool(audit, count)
        study = Study(audit, options, [])
        for finding in audit.findings:
            if finding.is_warning:
                warn(str(finding), FindingWarning)
        chooser = Chooser(audit, study.problem, one_penalty(options))
        rows, is_random = chooser.batch(count, advance)
    form = audit.rows.form or _form_of(audit.rows)
    return Batch(
        rows=rows,
        at_random=is_random,
        pool=len(Pool(audit)),
        is_by_doubt=gives_scores(study.problem),
        findings=audit.findings,
        notes=tuple(notes_on(study)),
        cells=form.cells(rows),
        labels=tuple(form.labels),
        separator=form.separator,
        origin=audit.rows.origin,
    )


def _with_usable_marks(audit: Audit) -> Audit:
    """Rows can be chosen for a model that has too few random ones to be scored."""
    marks = audit.rows.at_random
    if marks is None or can_score(audit.targets[audit.trained[marks[audit.trained]]]):
        return audit
    return replace(audit, rows=replace(audit.rows, at_random=None))


def _require_pool(audit: Audit, count: int) -> None:
    size = 0 if audit.rows.unlabelled is None else len(Pool(audit))
    if not size:
        raise InputError(
            "There are no unlabelled rows to choose from. Add rows with an empty label to the "
            "file, or give --unlabelled FILE (in Python, unlabelled)."
        )
    if count > size:
        raise InputError(f"count is {count:,}, but there are only {size:,} unlabelled rows.")
    if audit.streamed:
        raise InputError("To choose rows, the labelled ones must fit in memory. Use fewer.")


def _form_of(rows: Rows) -> Form:
    """An array's rows go by their positions."""

    def cells(positions: Any) -> Any:
        import pandas as pd

        if is_frame(rows.unlabelled):
            return rows.unlabelled.iloc[positions]
        return pd.DataFrame({"row": positions})

    return Form(cells, list(getattr(rows.y, "columns", [rows.label_name])))
