"""Parquet: one file, or a folder of parts as Spark, Dask and pyarrow write it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.arrays import Indices, Mask
from curvecast.data.tables.names import counted
from curvecast.errors import InputError
from curvecast.io import limits
from curvecast.io.folders import files_in, is_part, is_writers_own
from curvecast.io.formats.arrow import pyarrow, table_from_arrow
from curvecast.io.source import Source
from curvecast.io.tables.table import Table
from curvecast.resources import free_memory, optional, require_memory

_KIND_OF_FOLDER = "a folder of Parquet parts"
_COPIES = 3
_MOST_SAMPLED_ROWS = 20_000
_SHARE_OF_MEMORY = 0.25
"""For a sample, and for the row groups that are being read at any time."""
_WHOLE_SHARE_OF_MEMORY = 0.4
"""Arrow keeps its own copy while the table is prepared, and the forecast needs room too."""


class _Group(NamedTuple):
    """A row group, which can be read alone."""

    fragment: Any
    rows: range
    """Their positions in the whole table."""
    values: int
    """A column of lists counts once among the columns, but holds many values."""
    size: int
    """In bytes, once decompressed."""

    @property
    def memory(self) -> float:
        cells = limits.table_memory(len(self.rows), self.values // len(self.rows))
        return max(_COPIES * self.size, cells)

    def among(self, rows: Indices) -> Indices:
        """Those of these rising positions that are its own."""
        return rows[slice(*np.searchsorted(rows, [self.rows.start, self.rows.stop]))]


@dataclass(frozen=True)
class _Parts:
    source: Source
    schema: Any
    groups: list[_Group]

    def read(self, rows: Indices | None = None, columns: list[str] | None = None) -> Table:
        """All rows, or those at these rising positions."""
        pieces = []
        with self.source.naming_damage(_KIND_OF_FOLDER, pyarrow().ArrowException):
            for group in self.groups:
                own = None if rows is None else group.among(rows)
                if own is None or len(own):
                    # Each of Arrow's threads would keep memory of its own.
                    piece = group.fragment.to_table(self.schema, columns, use_threads=False)
                    pieces.append(piece if own is None else piece.take(own - group.rows.start))
            return table_from_arrow(self.source, pyarrow().concat_tables(pieces), rows)


@dataclass(frozen=True, kw_only=True)
class Sample(Table):
    """Random rows of a table that does not fit in memory."""

    parts: _Parts

    @property
    def rows(self) -> int:
        return self.parts.groups[-1].rows.stop

    def with_all_rows_of(self, name: str) -> Table:
        # The name may have been tidied, or be that of a list's entry.
        fields = [each for each in self.parts.schema.names if name.startswith(each.strip())]
        limits.require_table(self.source, self.rows, len(fields))
        return self.parts.read(columns=fields)

    def lazy(self, parse: Callable[[Table], pd.DataFrame], chosen: Mask) -> Any:
        """A Dask frame of the `chosen` of all rows, read and parsed a row group at a time."""
        frames = optional("dask.dataframe", "dask")
        groups = self.parts.groups
        # Each thread holds a row group. The setting is the process's, since they are read later.
        fitting = _SHARE_OF_MEMORY * free_memory() / max(group.memory for group in groups)
        workers = int(np.clip(fitting, 1, os.cpu_count() or 1))
        optional("dask", "dask").config.set(num_workers=workers)
        rows = np.flatnonzero(chosen)
        batches = [own for group in groups if len(own := group.among(rows))]
        empty = parse(self)[:0]
        parts = self.parts  # The tasks need not carry the sample.
        return frames.from_map(
            lambda batch: parse(parts.read(batch)).reindex(columns=empty.columns),
            batches,
            meta=empty,
            divisions=[*(int(batch[0]) for batch in batches), int(rows[-1])],
        )


def read_parquet(source: Source) -> Table:
    if source.is_folder:
        return _read_folder(source)
    with source.binary("a Parquet file", pyarrow().ArrowException) as stream:
        file = pyarrow("dataset").ParquetFileFormat().make_fragment(stream)
        groups = _groups(source, [file])
        size = sum(group.size for group in groups)
        limits.require_bytes(source, size, _COPIES * size)
        limits.require_table(source, *_shape(groups))
        return table_from_arrow(source, pyarrow("parquet").ParquetFile(stream).read())


def _read_folder(source: Source) -> Table:
    """The whole table if it fits in memory, and otherwise a `Sample`."""
    with source.naming_damage(_KIND_OF_FOLDER, pyarrow().ArrowException):
        parts = _survey(source)
    rows, columns = _shape(parts.groups)
    limits.require_shape(source, rows, columns, is_table=True)
    needed = sum(group.memory for group in parts.groups)
    size = sum(group.size for group in parts.groups)
    if needed <= _WHOLE_SHARE_OF_MEMORY * free_memory() and size <= limits.MOST_BYTES:
        return parts.read()
    largest = max(group.memory for group in parts.groups)
    require_memory(largest, f"The largest row group of {source}", "Save it in smaller parts.")
    fitting = int(_SHARE_OF_MEMORY * free_memory() / needed * rows)
    count = max(min(fitting, _MOST_SAMPLED_ROWS, rows), 1)
    source.note(f"The rows stay on disk. A sample of {count:,} shows which columns hold numbers.")
    # At random, since even steps could keep time with a pattern in the rows.
    chosen = np.sort(np.random.default_rng(0).choice(rows, count, replace=False))
    return Sample(**vars(parts.read(chosen)), parts=parts)


def _groups(source: Source, files: list[Any]) -> list[_Group]:
    """Those that have rows, from the files' footers alone."""
    groups = []
    start = 0
    for file in files:
        for number, fragment in enumerate(file.split_by_row_group()):
            noted = file.metadata.row_group(number)
            values = sum(noted.column(k).num_values for k in range(noted.num_columns))
            if rows := range(start, start + noted.num_rows):
                groups.append(_Group(fragment, rows, values, noted.total_byte_size))
                start = rows.stop
    if not groups:
        raise InputError(f"{source} has no rows of data. Export it again.")
    return groups


def _shape(groups: list[_Group]) -> tuple[int, int]:
    rows = groups[-1].rows.stop
    return rows, sum(group.values for group in groups) // rows


def _survey(source: Source) -> _Parts:
    dataset = pyarrow("dataset").dataset(
        _part_files(source), partitioning="hive", partition_base_dir=str(source.path)
    )
    files = list(dataset.get_fragments())
    stored = [file.physical_schema for file in files]
    for file, schema in zip(files, stored, strict=True):
        if set(schema.names) != set(stored[0].names):
            raise InputError(
                f"{file.path} has other columns than {files[0].path}. Keep only the parts of one "
                "table in the folder."
            )
    # A gap in one part may have made floats of a column of integers.
    own = pyarrow().unify_schemas(stored, promote_options="permissive")
    # The columns in the folders' names come first, unless pandas noted their place.
    fields = [*(each for each in dataset.schema if each.name not in own.names), *own]
    noted = [column["field_name"] for column in (own.pandas_metadata or {}).get("columns", [])]
    places = {name: place for place, name in enumerate(noted)}
    fields.sort(key=lambda each: places.get(each.name, -1))
    return _Parts(source, pyarrow().schema(fields, own.metadata), _groups(source, files))


def _part_files(source: Source) -> list[str]:
    """Part 2 comes before part 10, or a file of labels would be paired with the wrong rows."""
    files = [path for path in files_in(source.path) if not is_writers_own(path)]
    found = [str(source.path.joinpath(*path)) for path in files if is_part(path)]
    if others := len(files) - len(found):
        source.note(f"Skipped {counted(others, 'file')} not named as a Parquet part.")
    if not found:
        raise InputError(f"{source} is a directory with no Parquet files. Name a file in it.")
    if (source.path / "_delta_log").exists():
        raise InputError(
            f"{source} is a Delta table, whose parts may hold deleted rows. Export it as Parquet."
        )
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path))
