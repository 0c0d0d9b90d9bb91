"""--group and --weight: what is said of each row, and is no feature."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats, Mask
from curvecast.data.tables.names import find_name
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays
from curvecast.io.labelled import LabelColumn, LabelledFile
from curvecast.io.npz import open_archive

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table


def aside_columns(
    table: "Table", wanted: Mapping[str, str], target: str | None, *, has_labels: bool
) -> dict[str, str]:
    """For each flag, its column. A table that `has_labels` from another file holds no target."""
    columns = {flag: table.find(name, flag) for flag, name in wanted.items()}
    if has_labels or not columns:
        return columns
    targets = table.possible_targets()[-1:] if target is None else [table.find(target, "--target")]
    for flag, name in columns.items():
        if name in targets:
            raise InputError(f"{flag} names the target, {name!r}. Choose another with --target.")
    return columns


def with_aside_columns(
    prepared: LabelledFile, table: "Table", columns: Mapping[str, str]
) -> LabelledFile:
    for flag, name in columns.items():
        prepared.require_in_memory(flag)
        assert prepared.frame is not None
        labelled = replace(table, frame=prepared.frame[[name]])
        if flag == "--group":
            prepared = replace(prepared, groups=_groups(labelled, name))
        else:
            prepared = replace(prepared, sample_weight=_weights(labelled, name))
        role = flag.removeprefix("--")
        prepared = replace(
            prepared, notes=(*prepared.notes, f"Took {name!r} as each row's {role}.")
        )
    return prepared


def _groups(table: "Table", name: str) -> NDArray[Any]:
    from curvecast.data.tables.frames import as_text, distinct_cells

    codes, cells = distinct_cells(table.frame[name])
    names = np.array([as_text(cell).strip() for cell in cells])[codes]
    _require_each(table, names != "", f"the --group column {name!r} is empty", "Fill it in")
    return names


def _weights(table: "Table", name: str) -> Floats:
    with table.placing_errors():
        weights = table.number_reader().read_unless_text(name)
    if weights is None:
        raise InputError(f"--weight {name!r} holds words. Name a column of numbers.")
    finding = f"the --weight column {name!r} is empty or negative"
    _require_each(table, weights >= 0, finding, "Give it a weight of zero or more")
    return weights


def _require_each(table: "Table", holds: Mask, finding: str, remedy: str) -> None:
    if not holds.all():
        row = table.frame.index[int(holds.argmin())]
        raise table.error_at(row, finding, f"{remedy}, or delete the row.")


def with_aside_arrays(
    prepared: LabelledFile, arrays: Arrays, labels: LabelColumn, wanted: Mapping[str, str]
) -> LabelledFile:
    """Each is an array of its own, in the same archive."""
    for flag, name in wanted.items():
        if not arrays.keys:
            raise InputError(
                f"{arrays.source} has no names, so {flag} cannot find {name!r}. Save it beside X "
                "in an .npz archive."
            )
        key = find_name(name, arrays.keys, flag, "saved array")
        with open_archive(arrays.source) as archive:
            values = archive[key]
        if values.shape != labels.present.shape:
            raise InputError(
                f"{flag} {key!r} has the shape {values.shape}. Save one value for each of the "
                f"{len(labels.present):,} rows."
            )
        if flag == "--group":
            prepared = replace(prepared, groups=values[labels.present])
        else:
            prepared = replace(prepared, sample_weight=values[labels.present])
    return prepared
