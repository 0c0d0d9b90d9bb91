"""A table that does not fit in memory, as a Dask array that reads it a row group at a time."""

import os
from collections import Counter
from dataclasses import replace

import numpy as np

from curvecast.arrays import Floats, Mask
from curvecast.data.tables.encoder import TableEncoder
from curvecast.errors import InputError
from curvecast.io.labelled import LabelColumn, LabelledFile
from curvecast.io.tables.table import Table
from curvecast.resources import free_memory, optional, require_memory

_GROUPS_SHARE_OF_MEMORY = 0.25


def with_all_rows(prepared: LabelledFile, sample: Table, labels: LabelColumn) -> LabelledFile:
    """Prepared as the sample was. `labels` are those of all the rows."""
    dask = optional("dask", "dask")
    arrays = optional("dask.array", "dask")
    parts = sample.parts
    assert parts is not None
    width = prepared.X.shape[1]
    largest = max(size.memory + 16.0 * size.rows * width for size in parts.sizes)
    require_memory(largest, f"The largest row group of {parts.source}", "Save it in smaller parts.")
    # Each thread holds a row group. The setting is the process's, since X is read much later.
    fitting = int(_GROUPS_SHARE_OF_MEMORY * free_memory() / largest)
    dask.config.set(num_workers=max(min(fitting, os.cpu_count() or 1), 1))

    shared = [dask.delayed(each, traverse=False) for each in (sample, prepared.encoder)]
    chunks = []
    for number, present in enumerate(np.split(labels.present, parts.starts[1:])):
        if present.any():
            chunk = dask.delayed(_encoded)(*shared, number, present)
            shape = (int(present.sum()), width)
            chunks.append(arrays.from_delayed(chunk, shape, meta=np.empty((0, 0))))
    note = (
        f"The rows stay on disk. Kinds, medians, scales and levels come from {len(prepared.y):,} "
        "of them, as do the counts of gaps."
    )
    X = arrays.concatenate(chunks)
    return replace(prepared, X=X, y=labels.values, frame=None, notes=(*prepared.notes, note))


def _encoded(sample: Table, encoder: TableEncoder, number: int, present: Mask) -> Floats:
    assert sample.parts is not None
    group = sample.parts.group(number)
    widths = Counter(sample.entries.values())
    own_widths = Counter(group.entries.values())
    used = {name for entry, name in sample.entries.items() if encoder.kinds_.get(entry) == "number"}
    for name in used:
        # A group whose lists are all missing has no entries.
        if name in group.unused_lists or own_widths[name] not in (0, widths[name]):
            rows = group.frame.index
            raise InputError(
                f"{sample.source}, rows {rows[0]} to {rows[-1]}: not every list in {name!r} has "
                f"{widths[name]:,} numbers. Give them one length, or --drop the column."
            )
    with group.placing_errors():
        return encoder.transform(group.frame[present].reindex(columns=list(encoder.kinds_)))
