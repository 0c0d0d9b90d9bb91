"""A folder of images with a subfolder for each class, as a table of their paths."""

import pandas as pd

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
    skipped = 0
    for parts in files_in(source.path):
        if IMAGE_NAME.fullmatch(parts[-1]) and not any(part.startswith(".") for part in parts):
            images.append(parts)
            limits.require_images(source, len(images))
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
    return Table(source, pd.DataFrame({"image": paths, "label": classes}), categorical=("label",))


def _require_classes(source: Source, folders: set[str]) -> None:
    if not folders:
        raise InputError(f"{source} has no subfolders. Put each class's images in one of its own.")
    if set(map(str.lower, folders)) <= _SPLITS:
        training = max(sorted(folders), key=lambda name: name.lower().startswith("train"))
        raise InputError(
            f"The subfolders of {source} are splits, not classes. Name {source.path / training}, "
            "and give any other with --test."
        )
