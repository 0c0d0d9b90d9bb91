"""--test: a file of rows to score on, prepared as the training rows were."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from curvecast.data.tables.names import counted, find_name, fold
from curvecast.errors import InputError
from curvecast.io.arrays import Arrays, prepare_arrays
from curvecast.io.formats import read_file
from curvecast.io.labelled import LabelledFile
from curvecast.io.source import Source

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table


def with_test_rows(
    prepared: LabelledFile, training: "Table | Arrays", source: Source, drop: Sequence[str]
) -> LabelledFile:
    """The file holds its own labels."""
    content = read_file(source)
    if isinstance(content, Arrays) and isinstance(training, Arrays):
        X, y = _of_arrays(prepared, training, content, drop)
    elif not isinstance(content, Arrays) and not isinstance(training, Arrays):
        X, y = _of_table(prepared, training, content)
    else:
        kind = "an array" if isinstance(training, Arrays) else "a table"
        raise InputError(f"{training.source} is {kind}, so --test must be too. {source} is not.")
    note = f"Read {counted(len(y), 'labelled row')} to score on from {source}."
    return replace(prepared, test=(X, _spelt_as(prepared.y, y)), notes=(*prepared.notes, note))


def _of_arrays(
    prepared: LabelledFile, training: Arrays, content: Arrays, drop: Sequence[str]
) -> tuple[Any, NDArray[Any]]:
    if content.y is None:
        raise InputError(f"--test {content.source} lacks y. Save X and y in one .npz archive.")
    width = prepared.X.shape[1]
    if training.open_ended and content.open_ended:
        # Both count their columns as the training file does. Any beyond it would get no weight.
        first = int(training.X.shape[1] > 1 and not (training.X.indices == 0).any())
        X = content.features().copy()
        X.resize(X.shape[0], first + width)
        content = replace(content, X=X[:, first:], open_ended=False)
    if content.feature_names is None:
        content = replace(content, feature_names=training.feature_names)
    rows = prepare_arrays(content, content.own_labels(), drop, None)
    if rows.X.shape[1] != width:
        raise InputError(
            f"{content.source} has {counted(rows.X.shape[1], 'feature')} but the training file "
            f"has {width:,}. Give --test the same features."
        )
    return rows.X, rows.y


def _of_table(
    prepared: LabelledFile, training: "Table", table: "Table"
) -> tuple[Any, NDArray[Any]]:
    from curvecast.io.tables.target import read_target

    encoder = prepared.encoder
    assert encoder
    if table.parts:
        raise InputError(f"--test {table.source} does not fit in memory. Use a sample of it.")
    if not table.has_header and len(table.names) == len(training.names):
        table = replace(table, frame=table.frame.set_axis(training.names, axis=1))
    target = find_name(prepared.target, table.names, f"--test {table.source}: the target")
    if prepared.y.dtype.kind == "U":
        table = replace(table, categorical=(*table.categorical, target))
    labels = read_target(table, table.number_reader(), target)
    needed = [str(name) for name, kind in encoder.kinds_.items() if kind in ("number", "category")]
    found = [find_name(name, table.names, f"--test {table.source}: the feature") for name in needed]
    with table.placing_errors():
        X = encoder.transform(table.frame.loc[labels.present, found].set_axis(needed, axis=1))
    return X, labels.values


def _spelt_as(known: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
    """One file's Yes is another's yes."""
    if known.dtype.kind != "U" or labels.dtype.kind != "U":
        return labels
    spelling = {fold(label): label for label in np.unique(known).tolist()}
    spelling |= {label: label for label in np.unique(known).tolist()}
    return np.array(
        [spelling.get(label) or spelling.get(fold(label), label) for label in labels.tolist()]
    )
