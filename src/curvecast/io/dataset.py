"""A data file to features and labels. This is the one place that knows the formats."""

from collections.abc import Sequence
from pathlib import Path

from curvecast.errors import InputError
from curvecast.io.archive import read_archive
from curvecast.io.labelled import LabelledFile, without_duplicates

__all__ = ["LabelledFile", "read_dataset"]

_REMEDY_FOR_UNREAD = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV."),
    **dict.fromkeys((".parquet", ".json", ".jsonl"), "Export the table as CSV."),
    **dict.fromkeys((".gz", ".zip"), "Unpack it first."),
    ".npy": "Save features and labels together with numpy.savez(file, X=X, y=y).",
}


def read_dataset(
    path: Path,
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    unlabelled: Path | None = None,
    drop_duplicates: bool = False,
    scale: bool = True,
) -> LabelledFile:
    """Read an .npz archive or a table, as docs/files.md describes."""
    is_archive = _suffix(path) == ".npz"
    if unlabelled is not None and (_suffix(unlabelled) == ".npz") != is_archive:
        kind = "an .npz archive" if is_archive else "a table"
        raise InputError(f"{path} is {kind}, so --unlabelled must be too, but it is {unlabelled}.")
    if is_archive:
        data = read_archive(path, target, drop, unlabelled)
    else:
        # Imported here because pandas and scikit-learn take seconds to load.
        from curvecast.io.delimited import read_delimited
        from curvecast.io.features import prepare_table

        table = read_delimited(path)
        extra = None if unlabelled is None else read_delimited(unlabelled)
        data = prepare_table(table, target, drop, extra, scale=scale)
    return without_duplicates(data) if drop_duplicates else data


def _suffix(path: Path) -> str:
    suffix = path.suffix.lower()
    if remedy := _REMEDY_FOR_UNREAD.get(suffix):
        raise InputError(f"{path}: curvecast does not read data from {suffix} files. {remedy}")
    return suffix
