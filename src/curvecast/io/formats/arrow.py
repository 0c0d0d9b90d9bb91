"""Parquet and Feather, by pyarrow."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, BinaryIO

from curvecast.io.limits import require_bytes, require_table
from curvecast.io.source import Source
from curvecast.resources import optional

if TYPE_CHECKING:
    from curvecast.io.tables.table import Table

_COPIES = 3
_STREAM_START = b"\xff" * 4


def read_parquet(source: Source) -> "Table":
    parquet = optional("pyarrow.parquet", "parquet")
    from curvecast.io.tables.parts import measure_group, read_parts
    from curvecast.io.tables.typed import table_from_arrow

    if source.is_folder:
        return read_parts(source)
    with source.binary("a Parquet file", optional("pyarrow", "parquet").ArrowException) as stream:
        file = parquet.ParquetFile(stream)
        groups = [measure_group(file.metadata.row_group(k)) for k in range(file.num_row_groups)]
        size = sum(group.size for group in groups)
        require_bytes(source, size, _COPIES * size)
        rows = file.metadata.num_rows
        require_table(source, rows, sum(group.values for group in groups) // max(rows, 1))
        return table_from_arrow(source, file.read())


def read_feather(source: Source) -> "Table":
    arrow = optional("pyarrow", "parquet")
    from curvecast.io.tables.typed import table_from_arrow

    with source.binary("a Feather file", arrow.ArrowException) as stream:
        schema, unread = _open_batches(source, stream)
        # How long its lists and texts are shows only as the batches are read.
        batches = []
        size = 0
        rows = 0
        for batch in unread:
            batch.validate(full=True)  # Garbled offsets would crash the process later.
            batches.append(batch)
            size += batch.nbytes
            rows += batch.num_rows
            require_bytes(source, size, 2 * _COPIES * size, at_least=True)
            require_table(source, rows, len(schema))
        return table_from_arrow(source, arrow.Table.from_batches(batches, schema))


def _open_batches(source: Source, stream: BinaryIO) -> tuple[Any, Iterable[Any]]:
    """The schema and the batches of Arrow's file format, or of its format for streams."""
    arrow = optional("pyarrow", "parquet")
    is_stream = stream.read(len(_STREAM_START)) == _STREAM_START
    stream.seek(0)
    if is_stream:  # Hugging Face's datasets save these.
        reader = arrow.ipc.open_stream(stream)
        return reader.schema, reader
    file = arrow.ipc.open_file(stream)
    # This counts from the batches' headers, and decompresses nothing.
    fragment = optional("pyarrow.dataset", "parquet").IpcFileFormat().make_fragment(stream)
    require_table(source, fragment.count_rows(), len(file.schema))
    return file.schema, map(file.get_batch, range(file.num_record_batches))
