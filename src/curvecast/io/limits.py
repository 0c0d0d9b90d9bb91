"""How large a file may be. Each limit is checked before the memory is taken."""

from curvecast.errors import InputError
from curvecast.resources import require_memory

MOST_BYTES = 8 * 10**9
"""Once decompressed. A plain .npy file and a Parquet folder have none: they can stay on disk."""
MOST_ROWS = 50_000_000
MOST_TABLE_COLUMNS = 100_000
MOST_ARRAY_COLUMNS = 50_000_000
MOST_IMAGES = 200_000
_SAMPLE = "Use a random sample of the rows: the forecast reaches beyond them."


def require_bytes(file: object, count: int, memory: float, *, at_least: bool = False) -> None:
    """`at_least` says that the file was not read to its end."""
    if count > MOST_BYTES:
        over = "over " if at_least else ""
        raise InputError(
            f"{file} holds {over}{count / 1e9:,.1f} GB, and the limit is "
            f"{MOST_BYTES / 1e9:g} GB. {_SAMPLE}"
        )
    part = f"just the first {count / 1e9:,.2f} GB of " if at_least else ""
    require_memory(memory, f"Reading {part}{file}", _SAMPLE)


def require_shape(file: object, rows: int, columns: int, *, is_table: bool = False) -> None:
    most_columns = MOST_TABLE_COLUMNS if is_table else MOST_ARRAY_COLUMNS
    if rows > MOST_ROWS:
        raise InputError(f"{file} has {rows:,} rows, and the limit is {MOST_ROWS:,}. {_SAMPLE}")
    if columns > most_columns:
        remedy = "Use fewer, or save them as .npy" if is_table else "Use fewer"
        raise InputError(
            f"{file} has {columns:,} columns, and the limit is {most_columns:,}. {remedy}."
        )


def require_images(folder: object, count: int) -> None:
    if count > MOST_IMAGES:
        raise InputError(f"{folder} has more images than the limit of {MOST_IMAGES:,}. {_SAMPLE}")


def table_memory(rows: int, columns: int) -> float:
    """In bytes, to read and prepare it."""
    return rows * (250 + 28.0 * columns)


def require_table(file: object, rows: int, columns: int, *, copies: int = 1) -> None:
    require_shape(file, rows, columns, is_table=True)
    work = f"Reading the {rows:,} × {columns:,} cells of {file}"
    require_memory(copies * table_memory(rows, columns), work, _SAMPLE)
