"""A folder of Parquet parts, as Spark, Dask and pyarrow write it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.arrays import Indices
from curvecast.errors import InputError
from curvecast.io.limits import MOST_BYTES, require_shape, require_table, table_memory
from curvecast.io.source import Source
from curvecast.io.tables.table import Table
from curvecast.io.tables.typed import frame_from_arrow, table_from_arrow, table_from_frame
from curvecast.resources import free_memory, optional, require_memory

_PART_NAME = re.compile(r"(?i).*\.(parquet|pq|parq)|part[-_\d][^.]*")
_MOST_SAMPLED_ROWS = 20_000
_SAMPLES_SHARE_OF_MEMORY = 0.25
_WHOLE_SHARE_OF_MEMORY = 0.4
"""Arrow keeps its own copy while the table is prepared, and the forecast needs room too."""


class GroupSize(NamedTuple):
    rows: int
    values: int
    """A column of lists counts once among the columns, but holds many values."""
    size: int
    """In bytes, once decompressed."""

    @property
    def memory(self) -> float:
        return max(3.0 * self.size, table_memory(self.rows, self.values // max(self.rows, 1)))


def measure_group(group: Any) -> GroupSize:
    values = sum(group.column(k).num_values for k in range(group.num_columns))
    return GroupSize(group.num_rows, values, group.total_byte_size)


@dataclass(frozen=True)
class Parts:
    """The folder's row groups, each of which can be read alone."""

    source: Source
    schema: Any
    groups: list[Any]
    sizes: list[GroupSize]

    @property
    def rows(self) -> int:
        return sum(size.rows for size in self.sizes)

    @property
    def starts(self) -> list[int]:
        return list(accumulate((size.rows for size in self.sizes[:-1]), initial=0))

    def group(self, number: int) -> Table:
        stored = self._stored(number)
        return table_from_frame(self.source, frame_from_arrow(stored), self.starts[number] + 1)

    def column(self, name: str) -> Table:
        # The name may have been tidied, or be that of a list's entry.
        fields = [each for each in self.schema.names if name.startswith(each.strip())]
        require_table(self.source, self.rows, len(fields))
        return self.joined([self._stored(k, fields) for k in range(len(self.groups))])

    def whole(self) -> Table:
        return self.joined([self._stored(number) for number in range(len(self.groups))])

    def sample(self, rows: Indices) -> Table:
        """The rows must be in order. They keep their numbers in the index."""
        chosen = np.split(rows, np.searchsorted(rows, self.starts[1:]))
        pieces = [
            self._stored(number).take(own - start)
            for number, (own, start) in enumerate(zip(chosen, self.starts, strict=True))
            if len(own)
        ]
        table = self.joined(pieces)
        return replace(table, frame=table.frame.set_axis(pd.Index(rows + 1)), parts=self)

    def joined(self, pieces: list[Any]) -> Table:
        with _naming_damage(self.source):
            return table_from_arrow(
                self.source, optional("pyarrow", "parquet").concat_tables(pieces)
            )

    def _stored(self, number: int, columns: list[str] | None = None) -> Any:
        with _naming_damage(self.source):
            # Each of Arrow's threads would keep memory of its own.
            return self.groups[number].to_table(self.schema, columns, use_threads=False)


def read_parts(source: Source) -> Table:
    """The whole table if it fits in memory, and otherwise a sample that knows its `parts`."""
    parts = _survey(source)
    if not parts.rows:
        raise InputError(f"{source} has no rows of data. Export it again.")
    columns = sum(size.values for size in parts.sizes) // parts.rows
    require_shape(source, parts.rows, columns, is_table=True)
    needed = sum(size.memory for size in parts.sizes)
    fits = needed <= _WHOLE_SHARE_OF_MEMORY * free_memory()
    if fits and sum(size.size for size in parts.sizes) <= MOST_BYTES:
        return parts.whole()
    largest = max(size.memory for size in parts.sizes)
    require_memory(largest, f"The largest row group of {source}", "Save it in smaller parts.")
    fitting = int(_SAMPLES_SHARE_OF_MEMORY * free_memory() / needed * parts.rows)
    count = max(min(fitting, _MOST_SAMPLED_ROWS, parts.rows), 1)
    # At random, since even steps could keep time with a pattern in the rows.
    return parts.sample(np.sort(np.random.default_rng(0).choice(parts.rows, count, replace=False)))


def _survey(source: Source) -> Parts:
    """From the files' footers alone."""
    arrow = optional("pyarrow", "parquet")
    datasets = optional("pyarrow.dataset", "parquet")
    with _naming_damage(source):
        dataset = datasets.dataset(
            _part_files(source), partitioning="hive", partition_base_dir=str(source.path)
        )
        files = list(dataset.get_fragments())
        stored = [file.physical_schema for file in files]
        for file, schema in zip(files, stored, strict=True):
            if set(schema.names) != set(stored[0].names):
                raise InputError(
                    f"{file.path} has other columns than {files[0].path}. Keep only the parts of "
                    "one table in the folder."
                )
        # A gap in one part may have made floats of a column of integers.
        own = arrow.unify_schemas(stored, promote_options="permissive")
        groups = []
        sizes = []
        for file in files:
            for number, group in enumerate(file.split_by_row_group()):
                if (size := measure_group(file.metadata.row_group(number))).rows:
                    groups.append(group)
                    sizes.append(size)
    # The columns in the folders' names come first, unless pandas noted their place.
    fields = [*(each for each in dataset.schema if each.name not in own.names), *own]
    noted = [column["field_name"] for column in (own.pandas_metadata or {}).get("columns", [])]
    places = {name: place for place, name in enumerate(noted)}
    fields.sort(key=lambda each: places.get(each.name, -1))
    return Parts(source, arrow.schema(fields, own.metadata), groups, sizes)


def _part_files(source: Source) -> list[str]:
    """Part 2 comes before part 10, or a file of labels would be paired with the wrong rows."""
    found = [
        str(path)
        for path in source.path.rglob("*")
        if _PART_NAME.fullmatch(path.name)
        and path.is_file()
        # Writers keep their own records under such names.
        and not any(name.startswith((".", "_")) for name in path.relative_to(source.path).parts)
    ]
    if not found:
        raise InputError(f"{source} is a directory with no Parquet files. Name a file in it.")
    if (source.path / "_delta_log").exists():
        raise InputError(
            f"{source} is a Delta table, whose parts may hold deleted rows. Export it as Parquet."
        )
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), path))


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (optional("pyarrow", "parquet").ArrowException, OSError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")[:300]
        raise InputError(
            f"{source} is damaged, or is not a folder of Parquet parts ({cause}).\n"
            "Save it again, or name a file in it."
        ) from None
