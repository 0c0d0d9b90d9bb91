"""Parquet and Feather, by pyarrow."""

from typing import TYPE_CHECKING

from curvecast.io.limits import require_bytes, require_table
from curvecast.io.source import Source
from curvecast.resources import optional

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

_COPIES = 3


def read_parquet(source: Source) -> "Table":
    parquet = optional("pyarrow.parquet", "parquet")
    from curvecast.io.tables.parts import measure_group, read_parts
    from curvecast.io.tables.typed import table_from_arrow

    if source.is_folder:
        return read_parts(source)
    with source.binary("a Parquet file", Exception) as stream:
        file = parquet.ParquetFile(stream)
        groups = [measure_group(file.metadata.row_group(k)) for k in range(file.num_row_groups)]
        size = sum(group.size for group in groups)
        require_bytes(source, size, _COPIES * size)
        rows = file.metadata.num_rows
        require_table(source, rows, sum(group.values for group in groups) // max(rows, 1))
        return table_from_arrow(source, file.read())


def read_feather(source: Source) -> "Table":
    arrow = optional("pyarrow", "parquet")
    dataset = optional("pyarrow.dataset", "parquet")
    from curvecast.io.tables.typed import table_from_arrow

    with source.binary("a Feather file", Exception) as stream:
        file = arrow.ipc.open_file(stream)
        # This counts from the batches' headers, and decompresses nothing.
        rows = dataset.IpcFileFormat().make_fragment(stream).count_rows()
        require_table(source, rows, len(file.schema))
        # How long its lists and texts are shows only as the batches are read.
        batches = []
        size = 0
        for number in range(file.num_record_batches):
            batches.append(file.get_batch(number))
            size += batches[-1].nbytes
            require_bytes(source, size, 2 * _COPIES * size, at_least=True)
        return table_from_arrow(source, arrow.Table.from_batches(batches, file.schema))
