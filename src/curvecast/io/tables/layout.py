"""The table in a grid: below any title, above any footer, and with a name for each column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import pandas as pd

from curvecast.data.tables.cells import is_figure, proven_marks, read_numeral
from curvecast.data.tables.names import counted
from curvecast.errors import InputError
from curvecast.io.limits import require_table
from curvecast.io.source import Source
from curvecast.io.tables.batches import with_batches_aligned, with_batches_restored
from curvecast.io.tables.exports import unwrapped
from curvecast.io.tables.footer import closing_remarks, ends_in_sums, labelled_totals
from curvecast.io.tables.grid import Grid, Row
from curvecast.io.tables.header import ROWS_NEEDED, find_start, rows_under_header
from curvecast.io.tables.table import Table, distinct_names

_CELLS_FOR_NOTATION = 2000
_SHARE_LEFT_OFF = 0.1


def table_from_grid(source: Source, grid: Grid) -> Table:
    rows = with_batches_aligned(grid)
    # On a tie the wider rows win, since titles are narrower than their tables.
    widths = Counter(row.width for row in rows)
    width = max(widths, key=lambda width: (widths[width], width))
    require_table(source, len(rows), width)

    head = [grid.fields(row) for row in rows[:ROWS_NEEDED]]
    start, has_header = find_start(head, width)
    if source.header is not None:
        has_header = source.header
    if start:
        source.note(f"Skipped the text above line {rows[start].line}.")

    body_start = start + 1 if has_header else start
    if has_header and (more := rows_under_header(head[start], head[body_start:])):
        source.note(f"Skipped {counted(more, 'more row')} of the header.")
        body_start += more
    body = rows[body_start:]
    if has_header and (repeats := _repeats_of_header(grid, rows[start], body)):
        count = counted(len(repeats), "repeat")
        source.note(f"Skipped {count} of the header, from line {min(repeats)}.")
        body = [row for row in body if row.line not in repeats]
    decimal = source.decimal or _decimal_mark(head[body_start:])
    header = [name.strip() for name in head[start]] if has_header else []
    if header[:1] == ["#"] and len(header) > width:  # as numpy.savetxt writes it
        del header[0]
    body = _above_footer(source, grid, body, width)
    if header[-1:] != [""] and len(header) >= width and grid.separator.strip(" "):
        body = _padded(source, body, len(header), grid.separator)
        width = len(header) if body[0].width == len(header) else width
    frame = _as_frame(source, grid, body, width, decimal)

    if header and len(header) == width - 1 and _has_row_labels(frame):  # as R's write.table does
        header.insert(0, "")
        source.note("The header is one name short, so the first column counts as row labels.")
    frame = _named(frame, header, source, rows[start].line)
    lines = [row.line for row in body]
    plain = with_batches_restored(Table(source, frame, has_header, lines, grid.separator, decimal))
    table = unwrapped(plain)
    is_as_written = table.names == plain.names
    written = partial(_cells, grid, body, table.names) if is_as_written else table.frame.reindex
    return replace(table, written=written).with_lists_expanded()


def _cells(grid: Grid, body: list[Row], names: list[str], rows: Sequence[int]) -> pd.DataFrame:
    return pd.DataFrame([grid.fields(body[row])[: len(names)] for row in rows], columns=names)


def _repeats_of_header(grid: Grid, header: Row, body: Sequence[Row]) -> set[int]:
    """Their lines. Files that were joined end to end have them, perhaps with a byte order mark."""
    names = grid.fields(header)
    if all(is_figure(name) for name in names if name):  # A row of data may be 0, 1, 2 as well.
        return set()
    return {
        row.line
        for row in body
        if row.text == f"\ufeff{header.text}"
        or (row.text == header.text and grid.fields(row) == names)
    }


def _decimal_mark(head: Sequence[Sequence[str]]) -> str | None:
    """The one that the first rows prove, if they prove no other."""
    cells = islice((cell.strip() for row in head for cell in row), _CELLS_FOR_NOTATION)
    marks = proven_marks(read_numeral(cell) for cell in cells if "," in cell or "." in cell)
    return marks[0] if len(set(marks)) == 1 else None


def _above_footer(source: Source, grid: Grid, body: list[Row], width: int) -> list[Row]:
    if remarks := closing_remarks(grid, body, width):
        source.note(f"Skipped the comment from line {body[-remarks].line} on.")
        body = body[:-remarks]
    if body and labelled_totals(grid, body):
        source.note(f"Skipped the totals on line {body[-1].line}.")
        body = body[:-1]
    if not body:
        raise InputError(f"{source} has a header but no rows of data. Export it again.")
    return body


def _padded(source: Source, body: list[Row], width: int, separator: str) -> list[Row]:
    """Some programs leave off the last fields where they are empty. In few rows, it is a fault."""
    short = sum(1 < row.width < width for row in body)
    if short < max(2, _SHARE_LEFT_OFF * len(body)) or any(row.width > width for row in body):
        return body
    source.note(f"Took the last fields as empty in {short:,} rows with fewer than the header.")
    return [
        Row(line, text + separator * (width - own), width) if own > 1 else Row(line, text, own)
        for line, text, own in body
    ]


def _as_frame(
    source: Source, grid: Grid, body: list[Row], width: int, decimal: str | None
) -> pd.DataFrame:
    for row in body:
        if row.width != width:
            raise InputError(
                f"{source}, line {row.line}: {counted(row.width, 'field')}, where other rows have "
                f"{width}.\n{_remedy_for_width(row, grid.separator)}"
            )
    frame = grid.to_frame(body, decimal)
    if ends_in_sums(frame):
        source.note(f"Skipped line {body[-1].line}, which holds the columns' sums.")
        return grid.to_frame(body[:-1], decimal)  # Its label may have made a column text.
    return frame


def _remedy_for_width(row: Row, separator: str) -> str:
    if f"\\{separator}" in row.text or '\\"' in row.text:
        return "If its backslash protects the next character, add --escape backslash."
    return (
        f"Complete or delete the row, and quote any text that holds {separator!r}; or name "
        "another --separator or --quote."
    )


def _has_row_labels(frame: pd.DataFrame) -> bool:
    """Whether the first column holds distinct names or integers, and the last is no mere gap."""
    first = frame.iloc[:, 0].astype(str)
    is_measured = first.str.fullmatch(r"-?\d*[.,]\d+").any()
    return first.is_unique and not is_measured and not _ends_in_gap(frame)


def _ends_in_gap(frame: pd.DataFrame) -> bool:
    return bool((frame.iloc[:, -1] == "").all())


def _named(frame: pd.DataFrame, header: list[str], source: Source, line: int) -> pd.DataFrame:
    """Give each column a name of its own. Trailing separators make no columns."""
    while header and not header[-1] and len(header) > frame.shape[1]:
        header.pop()
    while not any(header[frame.shape[1] - 1 :]) and _ends_in_gap(frame):
        frame = frame.iloc[:, :-1]
        del header[frame.shape[1] :]
    if not header:
        return frame.set_axis([str(number + 1) for number in range(frame.shape[1])], axis=1)
    if len(header) != frame.shape[1]:
        raise InputError(
            f"{source}, line {line}: the header has {counted(len(header), 'name')}, but the rows "
            f"have {counted(frame.shape[1], 'field')}.\nName every column, row labels included, "
            f"and quote any value that holds the separator; or skip it with --skip {line}."
        )
    return frame.set_axis(distinct_names(header), axis=1)
