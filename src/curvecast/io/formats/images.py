"""A folder of images with a subfolder for each class, as a table of their paths."""

import csv
from contextlib import suppress
from pathlib import Path

import pandas as pd

from curvecast.data.at_random import MARK
from curvecast.data.tables.names import IMAGE_NAME, counted
from curvecast.errors import InputError
from curvecast.io import limits
from curvecast.io.folders import files_in
from curvecast.io.source import Source
from curvecast.io.tables.table import Table

_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}


def read_images(source: Source) -> Table:
    if source.labels is not None:
        raise InputError(
            f"{source} is a folder of images, whose subfolders name the classes. In place of it "
            "and --labels, name a table of the images' paths and labels."
        )
    images = []
    batches = []
    skipped = 0
    for parts in files_in(source.path):
        if IMAGE_NAME.fullmatch(parts[-1]) and not any(part.startswith(".") for part in parts):
            images.append(parts)
            limits.require_images(source, len(images))
        elif len(parts) == 1 and (batch := _as_batch(source.path / parts[0])) is not None:
            batches.append(batch)
        else:
            skipped += 1
    if not images:
        raise InputError(
            f"{source} is a directory with no Parquet files or images. Name a file in it."
        )
    if skipped:
        source.note(f"Skipped {counted(skipped, 'file')}: hidden, or no image.")
    images.sort()
    classes = [parts[0] if len(parts) > 1 else "" for parts in images]
    if not source.is_beside:
        _require_classes(source, set(classes) - {""})
    paths = [str(source.path.absolute().joinpath(*parts)) for parts in images]
    frame = pd.DataFrame({"image": paths, "label": classes})
    if batches:
        source.note(f"Took labels and marks from {counted(len(batches), 'batch file')} in it.")
        frame = _with_batches(frame, pd.concat(batches))
    return Table(source, frame, categorical=("label",))


def _as_batch(path: Path) -> pd.DataFrame | None:
    """The rows that have been filled in."""
    if path.suffix.lower() == ".csv":
        with suppress(ValueError, csv.Error):  # It is some other table.
            rows = pd.read_csv(
                path,
                sep=None,
                engine="python",
                dtype=str,
                encoding="utf-8-sig",
                keep_default_na=False,
            )
            if list(rows) == ["image", "label", MARK]:
                return rows[rows.label != ""]
    return None


def _with_batches(frame: pd.DataFrame, batches: pd.DataFrame) -> pd.DataFrame:
    """An image that has been moved since is found by its name."""
    by_name = {Path(path).name: path for path in frame.image}
    paths = [
        path if Path(path).exists() else by_name.get(Path(path).name, path)
        for path in batches.image
    ]
    both = pd.concat([frame, batches.assign(image=paths)]).fillna("")
    return both.drop_duplicates("image", keep="last", ignore_index=True)


def _require_classes(source: Source, folders: set[str]) -> None:
    if not folders:
        raise InputError(f"{source} has no subfolders. Put each class's images in one of its own.")
    if set(map(str.lower, folders)) <= _SPLITS:
        training = max(sorted(folders), key=lambda name: name.lower().startswith("train"))
        raise InputError(
            f"The subfolders of {source} are splits, not classes. Name {source.path / training}, "
            "and give any other with --test."
        )
