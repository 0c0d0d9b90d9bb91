"""Delimited text (CSV, TSV and the like) to a table."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd
from clevercsv import Sniffer

from curvecast.errors import InputError
from curvecast.io.limits import require_table
from curvecast.io.source import Source
from curvecast.io.tables.grid import Row
from curvecast.io.tables.layout import table_from_grid
from curvecast.io.tables.parsing import Dialect, parse_rows
from curvecast.io.tables.table import Table

# Sniffing a whole wide file takes minutes.
_SNIFFED_LINES = 60
_SNIFFED_CHARACTERS = 30_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')
_TRIMMED = {"skipinitialspace": True}


def table_from_text(source: Source, text: str, separators: str = ",;\t| ") -> Table:
    require_table(source, text.count("\n"), 1)
    separator = source.separator
    if declared := _SEPARATOR_LINE.match(text):  # Excel's own hint.
        separator = separator or declared[1]
        text = text[declared.end() - 1 :]
    # Fixed-width exports pad with NULs, and a pasted table may keep its code fence.
    lines = text.replace("\0", "").split("\n")
    lines = ["" if line.startswith("```") else line.strip(" ") for line in lines]
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    dialect = _sniff(source, lines, separator, separators)
    rows = _locate_rows(source, lines, dialect)
    return table_from_grid(source, _DelimitedText(source, rows, dialect["delimiter"], dialect))


@dataclass
class _DelimitedText:
    source: Source
    rows: list[Row]
    separator: str
    dialect: Dialect

    def fields(self, row: Row) -> list[str]:
        return next(csv.reader([row.text], **self.dialect))

    def to_frame(self, rows: Sequence[Row], decimal: str | None) -> pd.DataFrame:
        try:
            return parse_rows([row.text for row in rows], self.dialect, decimal)
        except pd.errors.ParserError:
            # An open quote on any earlier row was met while locating the rows.
            raise _open_quote(self.source, rows[-1].line) from None


def _sniff(source: Source, lines: Sequence[str], separator: str | None, likely: str) -> Dialect:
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


def _locate_rows(source: Source, lines: Sequence[str], dialect: Dialect) -> list[Row]:
    """The rows that are not blank. pandas reports no line numbers, and pads short rows unseen."""
    separator = dialect["delimiter"]
    quote = dialect["quotechar"]
    can_count = separator != " " and not dialect["escapechar"]
    rows = []
    done = 0
    try:
        while done < len(lines):
            text = lines[done]
            taken = 1
            if can_count and quote not in text:  # Far quicker than splitting.
                width = text.count(separator) + 1
                content = text.lstrip(f"{separator} \t\xa0")
            else:
                reader = csv.reader(map(lines.__getitem__, range(done, len(lines))), **dialect)
                fields = next(reader)
                taken = reader.line_num
                text = "\n".join(lines[done : done + taken])
                width = len(fields)
                content = "".join(fields).strip()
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
