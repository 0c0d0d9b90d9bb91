"""--drop-duplicates: the first of the rows that agree in the label and in every feature."""

from dataclasses import replace
from typing import Any

from scipy import sparse

from curvecast.data.tables.names import counted
from curvecast.io.labelled import LabelledFile


def without_duplicates(files: list[LabelledFile]) -> list[LabelledFile]:
    """The files hold the same samples. Rows must agree in the features of all of them."""
    for file in files:
        file.require_in_memory("--drop-duplicates")
    first: dict[tuple[Any, ...], int] = {}
    for index, label in enumerate(files[0].y.tolist()):
        first.setdefault((label, *(_row_key(file.X, index) for file in files)), index)
    kept = list(first.values())
    dropped = len(files[0].y) - len(kept)
    if not dropped:
        return files
    note = f"Dropped {counted(dropped, 'duplicate row')}."
    return [
        replace(
            file,
            X=file.X[kept],
            y=file.y[kept],
            frame=None if file.frame is None else file.frame.iloc[kept],
            sample_weight=None if file.sample_weight is None else file.sample_weight[kept],
            groups=None if file.groups is None else file.groups[kept],
            notes=(*file.notes, note),
        )
        for file in files
    ]


def _row_key(X: Any, row: int) -> bytes:
    if sparse.issparse(X):
        part = slice(*X.indptr[row : row + 2])
        stored = X.data[part] != 0
        return X.indices[part][stored].tobytes() + X.data[part][stored].tobytes()
    # Adding zero turns -0.0, whose bytes differ, into 0.0.
    return (X[row] + 0).tobytes()
