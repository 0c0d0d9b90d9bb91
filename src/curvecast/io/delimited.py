"""Delimited text (CSV, TSV and the like) to a table."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from io import StringIO
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from clevercsv import Sniffer

from curvecast.errors import InputError
from curvecast.io.files import read_text
from curvecast.io.header import ROWS_NEEDED, find_start
from curvecast.io.names import counted, fold
from curvecast.io.table import Table

# Sniffing a whole wide file takes minutes.
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 60, 30_000
_TOTALS = re.compile(r"(grand )?totals?:?|sum:?")
_COMMA_IN_NUMBER = re.compile(r"\d,\d")


class _Row(NamedTuple):
    line: int
    text: str
    width: int
    has_comma_in_number: bool


def read_delimited(path: Path) -> Table:
    # Fixed-width exports pad with NULs, and a pasted table may keep its code fence.
    text = read_text(path).replace("\0", "")
    lines = ["" if line.startswith("```") else line.strip(" ") for line in text.split("\n")]
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    dialect = _sniff(path, lines)
    rows = _locate_rows(path, lines, dialect)
    # On a tie the wider rows win, since titles are narrower than their tables.
    widths = Counter(row.width for row in rows)
    width = max(widths, key=lambda width: (widths[width], width))

    head = list(csv.reader((row.text for row in rows[:ROWS_NEEDED]), **dialect))
    start, has_header = find_start(head, width)
    body = rows[start + has_header :]
    notes = []
    if start:
        notes.append(f"Skipped the text above line {rows[start].line}.")
    if not has_header:
        notes.append("Found no header, so the columns are named 1, 2, 3 and so on.")
    if comments := _closing_comments(body, width):
        notes.append(f"Skipped the comment from line {body[-comments].line} on.")
        del body[-comments:]
    if body and _ends_in_totals(body, dialect):
        notes.append(f"Skipped the totals on line {body.pop().line}.")
    if not body:
        raise InputError(f"{path} has a header but no rows of data. Export it again.")
    for row in body:
        if row.width != width:
            raise InputError(
                f"{path}, line {row.line}: {counted(row.width, 'field')}, where other rows have "
                f"{width}.\nComplete or delete the row, and quote any text that holds "
                f"{dialect['delimiter']!r}."
            )
    try:
        cells = _parse(body, dialect)
    except pd.errors.ParserError:
        # An open quote on any earlier row was met while locating the rows.
        raise _open_quote(path, body[-1].line) from None
    header = [name.strip() for name in head[start]] if has_header else []
    if header[:1] == ["#"] and len(header) > width:  # as numpy.savetxt writes it
        del header[0]
    if header and len(header) == width - 1 and _labels_rows(cells):  # as R's write.table does
        header.insert(0, "")
        notes.append("The header is one name short, so the first column counts as row labels.")
    cells = _named(cells, header, f"{path}, line {rows[start].line}")
    return Table(path, cells, has_header, tuple(notes), dialect["delimiter"])


def _sniff(path: Path, lines: Sequence[str]) -> dict[str, Any]:
    """The separator and quoting, as options that both the csv module and pandas take."""
    head = "\n".join([line for line in lines if line.strip()][:_SNIFFED_LINES])
    if not head:
        raise InputError(f"{path} is empty. Save or export it again.")
    if len(head) > _SNIFFED_CHARACTERS:
        head = head[:_SNIFFED_CHARACTERS].rsplit("\n", 1)[0]
    found = Sniffer().sniff(head, delimiters=",;\t| ")
    if found is None:
        raise InputError(f"{path}: cannot tell what separates the columns. Save it again as CSV.")
    return {
        "delimiter": found.delimiter or ",",
        # The first quoted field may lie beyond the head.
        "quotechar": found.quotechar or '"',
        "escapechar": "\\" if found.escapechar == "\\" else None,
        "skipinitialspace": True,
    }


def _locate_rows(path: Path, lines: Sequence[str], dialect: dict[str, Any]) -> list[_Row]:
    """The rows that are not blank. pandas reports no line numbers, and pads short rows unseen."""
    rows, done = [], 0
    reader = csv.reader(lines, **dialect)
    try:
        for cells in reader:
            text, content = "\n".join(lines[done : reader.line_num]), " ".join(cells)
            if "\n" in text and text.count(dialect["quotechar"]) % 2 and not dialect["escapechar"]:
                raise csv.Error
            if content.strip():
                rows.append(
                    _Row(done + 1, text, len(cells), bool(_COMMA_IN_NUMBER.search(content)))
                )
            done = reader.line_num
    except csv.Error:
        raise _open_quote(path, done + 1) from None
    if not rows:
        raise InputError(f"{path} holds nothing but separators. Save or export it again.")
    return rows


def _open_quote(path: Path, line: int) -> InputError:
    return InputError(f"{path}, line {line}: a quote opens but does not close. Close or remove it.")


def _closing_comments(body: Sequence[_Row], width: int) -> int:
    """How many of the last rows are comments. Data may start with # too, as in #1 or #ff0000."""
    comments = takewhile(
        lambda row: row.text.startswith("# " if row.width == width else "#"), reversed(body)
    )
    return sum(1 for _ in comments) if body and not body[0].text.startswith("#") else 0


def _labels_rows(cells: pd.DataFrame) -> bool:
    """Whether the first column holds distinct names or integers, and the last is no mere gap."""
    first = cells.iloc[:, 0].astype(str)
    is_measured = first.str.fullmatch(r"-?\d*[.,]\d+").any()
    return first.is_unique and not is_measured and not (cells.iloc[:, -1] == "").all()


def _ends_in_totals(body: Sequence[_Row], dialect: dict[str, Any]) -> bool:
    label = next(
        fold(cell) for cell in next(csv.reader([body[-1].text], **dialect)) if cell.strip()
    )
    # A word that earlier rows use too is a category's level.
    return bool(_TOTALS.fullmatch(label)) and not any(
        label in row.text.lower() for row in body[:-1]
    )


def _parse(body: Sequence[_Row], dialect: dict[str, Any]) -> pd.DataFrame:
    cells: pd.DataFrame = pd.read_csv(
        StringIO("\n".join(row.text for row in body)),
        header=None,
        # Beside decimal commas 1.234 may be 1234, so every number must stay text for now.
        dtype=str if any(row.has_comma_in_number for row in body) else None,
        na_filter=False,
        low_memory=False,
        **dialect,
    )
    return cells.set_axis([row.line for row in body])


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
    names: dict[str, None] = {}
    for number, name in enumerate(header, start=1):
        name = name or f"unnamed {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return cells.set_axis(list(names), axis=1)
