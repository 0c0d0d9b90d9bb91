"""A Dask frame that does not fit in memory: audited on a sample, and encoded part by part."""

from dataclasses import replace
from typing import Any

import numpy as np

from curvecast.arrays import Indices
from curvecast.data.at_random import find_mark
from curvecast.data.audit.finding import Finding, option, the_columns
from curvecast.data.audit.label_codes import labelled_only, missing_labels
from curvecast.data.audit.run import audited
from curvecast.data.audit.state import Audit, Policy, Streamed
from curvecast.data.containers import normalised
from curvecast.data.labels import as_targets, require_label_for_each
from curvecast.data.rows import Rows
from curvecast.data.weights_and_groups import as_sample_weight
from curvecast.errors import InputError, holding_warnings
from curvecast.resources import optional

_SAMPLED_ROWS = 20_000
_SEEN = {
    "groups": "repeated identifiers",
    "copies": "copies of rows",
    "time": "that later rows are harder than random ones",
}


def audited_by_sample(rows: Rows, task_name: str, policy: Policy) -> Audit:
    """What is decided about columns holds for all the rows. What it sees in rows is only said."""
    is_marked = rows.at_random is not None or find_mark(rows.X.columns) is not None
    needs_rows = rows.groups is not None or policy.drop_duplicates or policy.prepares_itself
    if is_marked or needs_rows or policy.gives_time or not policy.is_linear:
        raise InputError(
            "Groups, times, at_random, feature maps, kernels, other models and dropping duplicates "
            "need the rows in memory, where they do not fit. Leave those out, or use fewer rows."
        )
    lengths, chosen, frame = _sample(rows.X, len(rows.y))
    weights = as_sample_weight(rows.sample_weight, len(rows.y))
    labels = np.asarray(rows.y)
    codes, findings = missing_labels(rows)
    positions, y = labelled_only(labels, codes)
    task, targets = as_targets(y, task_name)
    has_label = np.isin(np.arange(len(labels)), positions)
    frame = frame[has_label[chosen]]
    chosen = chosen[has_label[chosen]]
    labelled = np.split(has_label, np.cumsum(lengths)[:-1])
    some = replace(
        rows,
        X=frame,
        y=labels[chosen],
        sample_weight=None if weights is None else weights[chosen],
    )
    with holding_warnings():
        sample = audited(normalised(some, needs_numbers=True), task.name, policy)
    if sample.items:
        raise InputError(
            f"Texts and images need the rows in memory, where they do not fit. Use fewer rows, "
            f"or add {option('drop', sample.items)}."
        )
    return replace(
        sample,
        findings=tuple(dict.fromkeys([*findings, *map(_for_all_rows, sample.findings)])),
        missing_labels=codes,
        labelled=len(sample.targets),
        streamed=Streamed(
            rows.X, labelled, task, targets, None if weights is None else weights[positions]
        ),
        groups=None,
        later=sample.later[:0],
        trained=np.arange(len(sample.targets)),
        drift=0.0,
    )


def encoded_lazily(streamed: Streamed, encoder: Any) -> Any:
    """A Dask array. Each of its blocks reads and encodes one partition."""
    dask = optional("dask", "dask")
    arrays = optional("dask.array", "dask")
    width = len(encoder.get_feature_names_out())
    transform = dask.delayed(encoder, traverse=False).transform
    blocks = [
        arrays.from_delayed(transform(part)[kept], (kept.sum(), width), meta=np.empty((0, 0)))
        for part, kept in zip(streamed.frame.to_delayed(), streamed.labelled, strict=True)
        if kept.any()
    ]
    return arrays.concatenate(blocks)


def _for_all_rows(finding: Finding) -> Finding:
    if not finding.is_about_rows:
        return finding
    seen = f"A sample of the rows shows {_SEEN[finding.kind]}"
    if finding.columns:
        seen += f", by {the_columns(finding.columns)}"
    remedy = "that can be allowed for only in memory, so forecast from a sample that fits there"
    return replace(finding, text=seen, remedy=remedy, rank="alarm", acts=False)


def _sample(frame: Any, count: int) -> tuple[list[int], Indices, Any]:
    """The partitions' lengths, and the positions and the rows of a random sample, in one pass."""
    import pandas as pd

    dask = optional("dask", "dask")
    share = min(_SAMPLED_ROWS / count, 1)
    tasks = [
        dask.delayed(_sample_of_part)(part, share, seed)
        for seed, part in enumerate(frame.to_delayed())
    ]
    lengths, positions, parts = zip(*dask.compute(*tasks), strict=True)
    require_label_for_each(sum(lengths), count)
    starts = np.cumsum([0, *lengths[:-1]])
    chosen = np.concatenate([own + start for own, start in zip(positions, starts, strict=True)])
    return list(lengths), chosen, pd.concat(parts)


def _sample_of_part(part: Any, share: float, seed: int) -> tuple[int, Indices, Any]:
    positions = np.flatnonzero(np.random.default_rng(seed).random(len(part)) < share)
    return len(part), positions, part.iloc[positions].copy()
