"""Which unlabelled rows to label next."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from curvecast.checks import as_count
from curvecast.data.audit.state import Audit
from curvecast.data.containers import is_frame
from curvecast.data.rows import BatchLayout, Rows, rows_of
from curvecast.errors import FindingWarning, InputError, warn
from curvecast.forecasting.auditing import audit_of, one_penalty
from curvecast.forecasting.choosing.chooser import Chooser
from curvecast.forecasting.choosing.pool import Pool
from curvecast.forecasting.notes import notes_on
from curvecast.forecasting.options import DEFAULTS, Options, checked
from curvecast.forecasting.preparing import can_score
from curvecast.forecasting.study import Study
from curvecast.options import with_options
from curvecast.progress import reporting
from curvecast.report.choosing_words import batch_sentences
from curvecast.results.batch import Batch
from curvecast.results.batch_file import BatchFile

_LARGEST_BATCH = 100_000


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
    options = checked(cast(Options, given | {"unlabelled": unlabelled, "at_random": at_random}))
    with reporting(options["progress"], "Choosing rows") as advance:
        audit = audit_of(X, y, options)
        study = Study(_with_usable_marks(audit), options, [])
        count = as_count("count", count)
        pool = _checked_pool(study, count)
        findings = audit.findings
        if study.audit is audit:
            findings += tuple(each for each in study.findings_on_sampling if each.is_warning)
        for finding in findings:
            if finding.is_warning:
                warn(str(finding), FindingWarning)
        chooser = Chooser(study.audit, study.problem, pool, one_penalty(options))
        rows, is_random = chooser.batch(count, advance)
    origin = audit.rows.origin
    layout = audit.rows.batch_layout if unlabelled is None else None
    layout = layout or _layout_of(audit.rows)
    return Batch(
        rows=rows,
        at_random=is_random,
        findings=findings,
        notes=tuple(notes_on(study)),
        _sentences=batch_sentences(
            is_random,
            findings,
            is_by_doubt=study.problem.has_doubts,
            is_of_folder=bool(origin and audit.items and Path(origin.path).is_dir()),
        ),
        _cells=layout.cells(rows),
        _file=BatchFile.of(layout, origin, audit.rows.at_random),
    )


def _with_usable_marks(audit: Audit) -> Audit:
    """Rows can be chosen for a model that has too few random ones to be scored."""
    marks = audit.rows.at_random
    if marks is None or can_score(audit.targets[audit.trained[marks[audit.trained]]]):
        return audit
    return replace(audit, rows=replace(audit.rows, at_random=None))


def _checked_pool(study: Study, count: int) -> Pool:
    if count > _LARGEST_BATCH:
        raise InputError(f"count is {count:,}, but a batch has at most {_LARGEST_BATCH:,} rows.")
    if not study.pool:
        raise InputError(
            "There are no unlabelled rows to choose from. Add rows with an empty label to the "
            "file, or give --unlabelled FILE (in Python, unlabelled)."
        )
    if count > (size := len(study.pool)):
        raise InputError(f"count is {count:,}, but there are only {size:,} unlabelled rows.")
    if study.audit.streamed or study.problem.data.unused:
        raise InputError("To choose rows, the labelled ones must fit in memory. Use fewer.")
    return study.pool


def _layout_of(rows: Rows) -> BatchLayout:
    """For rows that come from no file. Those of an array go by their positions."""

    def cells(positions: Any) -> Any:
        import pandas as pd

        if is_frame(rows.unlabelled):
            return rows.unlabelled.iloc[positions]
        if isinstance(rows.unlabelled, list | tuple):
            return pd.DataFrame({"input": rows_of(rows.unlabelled, positions)}, index=positions)
        return pd.DataFrame({"row": positions})

    return BatchLayout(cells, list(getattr(rows.y, "columns", [rows.label_name])))
