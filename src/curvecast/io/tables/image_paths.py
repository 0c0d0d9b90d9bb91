"""A table's columns that hold the paths of images."""

import os
from dataclasses import replace
from pathlib import Path

from curvecast.data.tables.names import IMAGE_NAME
from curvecast.io.tables.table import Table

_CELLS_TRIED = 200


def with_image_paths(table: Table) -> Table:
    """Relative paths become absolute, where most exist beside the file or in the working folder."""
    changed = {}
    for name, column in table.frame.select_dtypes(exclude=["number", "datetime"]).items():
        filled = column[column != ""]
        tried = list(map(str, filled.iloc[:: len(filled) // _CELLS_TRIED + 1]))
        for folder in (table.source.path.absolute().parent, Path.cwd()):
            paths = [_located(cell, folder) for cell in tried if IMAGE_NAME.fullmatch(cell.strip())]
            if 2 * sum(map(os.path.isfile, paths)) >= max(len(tried), 1):
                changed[str(name)] = [_located(str(cell), folder) for cell in column]
                break
    return replace(table, frame=table.frame.assign(**changed)) if changed else table


def _located(cell: str, folder: Path) -> str:
    if "://" in cell or Path(cell).is_absolute() or not IMAGE_NAME.fullmatch(cell.strip()):
        return cell
    return str(folder / cell.strip().replace("\\", "/"))
