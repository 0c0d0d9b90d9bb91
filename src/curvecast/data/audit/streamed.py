"""A Dask frame that does not fit in memory: audited on a sample, and encoded part by part."""

from dataclasses import replace
from typing import Any

import numpy as np

from curvecast.arrays import Indices
from curvecast.data.audit.finding import Finding
from curvecast.data.audit.run import audited
from curvecast.data.audit.state import Audit, Policy, Streamed
from curvecast.data.containers import normalised
from curvecast.data.labels import as_targets, require_label_for_each
from curvecast.data.rows import Rows, rows_of
from curvecast.errors import InputError, holding_warnings
from curvecast.resources import optional

_SAMPLED_ROWS = 20_000
_OF_ROWS = ("groups", "copies", "time")


def audited_by_sample(rows: Rows, task_name: str, policy: Policy) -> Audit:
    """What is decided about columns holds for all the rows. What it sees in rows is only said."""
    needs_rows = rows.groups is not None or policy.drop_duplicates or policy.prepares_itself
    if needs_rows or not (policy.is_linear and (policy.time is None or policy.time == "auto")):
        raise InputError(
            "Groups, times, feature maps, kernels, other models and dropping duplicates need the "
            "rows in memory, where they do not fit. Leave those out, or use fewer rows."
        )
    lengths, chosen, frame = _sample(rows.X, len(rows.y))
    weights = rows.sample_weight
    labels = np.asarray(rows.y)
    task, targets = as_targets(labels, task_name)
    some = replace(
        rows,
        X=frame,
        y=labels[chosen],
        sample_weight=None if weights is None else rows_of(np.asarray(weights), chosen),
    )
    with holding_warnings():
        sample = audited(normalised(some, needs_numbers=True), task.name, policy)
    return replace(
        sample,
        findings=tuple(map(_for_all_rows, sample.findings)),
        streamed=Streamed(rows.X, lengths, task, targets, weights),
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
        arrays.from_delayed(transform(part), (length, width), meta=np.empty((0, 0)))
        for part, length in zip(streamed.frame.to_delayed(), streamed.lengths, strict=True)
        if length
    ]
    return arrays.concatenate(blocks)


def _for_all_rows(finding: Finding) -> Finding:
    if finding.kind not in _OF_ROWS:
        return finding
    seen = finding.text.rpartition(", so ")[0]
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
