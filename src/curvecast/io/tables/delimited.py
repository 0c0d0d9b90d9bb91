"""Delimited text (CSV, TSV and the like) to a table."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

import pandas as pd
from clevercsv import Sniffer

from curvecast.errors import InputError
from curvecast.io.limits import require_table
from curvecast.io.names import counted, distinct
from curvecast.io.source import Source
from curvecast.io.tables.footer import Row, closing_remarks, ends_in_sums, labelled_totals
from curvecast.io.tables.header import ROWS_NEEDED, find_start
from curvecast.io.tables.parsing import decimal_mark, parse_rows
from curvecast.io.tables.table import Table

# Sniffing a whole wide file takes minutes.
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 60, 30_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')
_TRIMMED = {"skipinitialspace": True}


def table_from_text(source: Source, text: str, separators: str = ",;\t| ") -> Table:
    require_table(source, text.count("\n"), 1)
    separator = source.separator
    if declared := _SEPARATOR_LINE.match(text):  # Excel's own hint.
        separator, text = separator or declared[1], text[declared.end() - 1 :]
    # Fixed-width exports pad with NULs, and a pasted table may keep its code fence.
    lines = text.replace("\0", "").split("\n")
    lines = ["" if line.startswith("```") else line.strip(" ") for line in lines]
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    dialect = _sniff(source, lines, separator, separators)
    rows = _locate_rows(source, lines, dialect)
    # On a tie the wider rows win, since titles are narrower than their tables.
    widths = Counter(row.width for row in rows)
    width = max(widths, key=lambda width: (widths[width], width))
    require_table(source, len(rows), width)

    head = list(csv.reader((row.text for row in rows[:ROWS_NEEDED]), **dialect))
    start, has_header = find_start(head, width)
    has_header = has_header if source.header is None else source.header
    body = rows[start + has_header :]
    notes = []
    if start:
        notes.append(f"Skipped the text above line {rows[start].line}.")
    if not has_header:
        notes.append("Found no header, so the columns are named 1, 2, 3 and so on (see --header).")
    if remarks := closing_remarks(body, width, dialect):
        notes.append(f"Skipped the comment from line {body[-remarks].line} on.")
        del body[-remarks:]
    if body and labelled_totals(body, dialect):
        notes.append(f"Skipped the totals on line {body.pop().line}.")
    if not body:
        raise InputError(f"{source} has a header but no rows of data. Export it again.")
    for row in body:
        if row.width != width:
            raise InputError(
                f"{source}, line {row.line}: {counted(row.width, 'field')}, where other rows have "
                f"{width}.\nComplete or delete the row, and quote any text that holds "
                f"{dialect['delimiter']!r}; or name another --separator."
            )
    decimal = source.decimal or decimal_mark(head[start + has_header :])
    cells = _parsed(source, body, dialect, decimal)
    if ends_in_sums(cells):
        notes.append(f"Skipped line {body.pop().line}, which holds the columns' sums.")
        cells = _parsed(source, body, dialect, decimal)  # Its label may have made a column text.
    header = [name.strip() for name in head[start]] if has_header else []
    if header[:1] == ["#"] and len(header) > width:  # as numpy.savetxt writes it
        del header[0]
    if header and len(header) == width - 1 and _labels_rows(cells):  # as R's write.table does
        header.insert(0, "")
        notes.append("The header is one name short, so the first column counts as row labels.")
    cells = _named(cells, header, f"{source}, line {rows[start].line}")
    return Table(source, cells, has_header, tuple(notes), dialect["delimiter"], decimal)


def _parsed(
    source: Source, body: Sequence[Row], dialect: dict[str, Any], decimal: str | None
) -> pd.DataFrame:
    try:
        cells = parse_rows([row.text for row in body], dialect, decimal)
    except pd.errors.ParserError:
        # An open quote on any earlier row was met while locating the rows.
        raise _open_quote(source, body[-1].line) from None
    cells.index = pd.Index([row.line for row in body])
    return cells


def _sniff(
    source: Source, lines: Sequence[str], separator: str | None, likely: str
) -> dict[str, Any]:
    """The separator and quoting, as options that both the csv module and pandas take."""
    head = "\n".join(islice((line for line in lines if line.strip()), _SNIFFED_LINES))
    if not head:
        raise InputError(f"{source} is empty. Save or export it again.")
    if len(head) > _SNIFFED_CHARACTERS:
        head = head[:_SNIFFED_CHARACTERS].rsplit("\n", 1)[0]
    if separator:
        return {"delimiter": separator, "quotechar": '"', "escapechar": None, **_TRIMMED}
    found = Sniffer().sniff(head, delimiters=likely)
    if found is None:
        raise InputError(f"{source}: cannot tell what separates the columns. Name the --separator.")
    return {
        "delimiter": found.delimiter or ",",
        # The first quoted field may lie beyond the head.
        "quotechar": found.quotechar or '"',
        "escapechar": "\\" if found.escapechar == "\\" else None,
        **_TRIMMED,
    }


def _locate_rows(source: Source, lines: Sequence[str], dialect: dict[str, Any]) -> list[Row]:
    """The rows that are not blank. pandas reports no line numbers, and pads short rows unseen."""
    rows, done, separator, quote = [], 0, dialect["delimiter"], dialect["quotechar"]
    counts_tell = separator != " " and not dialect["escapechar"]
    try:
        while done < len(lines):
            text, taken = lines[done], 1
            if counts_tell and quote not in text:  # Far quicker than splitting.
                width, content = text.count(separator) + 1, text.lstrip(f"{separator} \t\xa0")
            else:
                reader = csv.reader(map(lines.__getitem__, range(done, len(lines))), **dialect)
                cells, taken = next(reader), reader.line_num
                text, width = "\n".join(lines[done : done + taken]), len(cells)
                content = "".join(cells).strip()
                if taken > 1 and text.count(quote) % 2 and not dialect["escapechar"]:
                    raise csv.Error
            if content:
                rows.append(Row(done + 1, text, width))
            done += taken
    except csv.Error:
        raise _open_quote(source, done + 1) from None
    if not rows:
        raise InputError(f"{source} holds nothing but separators. Save or export it again.")
    return rows


def _open_quote(source: Source, line: int) -> InputError:
    return InputError(
        f"{source}, line {line}: a quote opens but does not close. Close or remove it."
    )


def _labels_rows(cells: pd.DataFrame) -> bool:
    """Whether the first column holds distinct names or integers, and the last is no mere gap."""
    first = cells.iloc[:, 0].astype(str)
    is_measured = first.str.fullmatch(r"-?\d*[.,]\d+").any()
    return first.is_unique and not is_measured and not (cells.iloc[:, -1] == "").all()


def _named(cells: pd.DataFrame, header: list[str], place: str) -> pd.DataFrame:
    """Give each column a name of its own. Trailing separators make no columns."""
    while header and not header[-1] and len(header) > cells.shape[1]:
        header.pop()
    while not any(header[cells.shape[1] - 1 :]) and (cells.iloc[:, -1] == "").all():
        cells = cells.iloc[:, :-1]
        del header[cells.shape[1] :]
    if not header:
        return cells.set_axis([str(number + 1) for number in range(cells.shape[1])], axis=1)
    if len(header) != cells.shape[1]:
        raise InputError(
            f"{place}: the header has {counted(len(header), 'name')}, but the rows have "
            f"{counted(cells.shape[1], 'field')}.\nName every column, row labels included, "
            "and quote any value that holds the separator."
        )
    return cells.set_axis(distinct(header), axis=1)
