"""Delimited text (CSV, TSV and the like) to a table."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, takewhile

import pandas as pd
from clevercsv import Sniffer

from curvecast.errors import InputError, warn
from curvecast.io.contents import Arrays
from curvecast.io.formats.arrays import starts_as_svmlight, svmlight_from_text
from curvecast.io.formats.parsing import Dialect, parse_rows
from curvecast.io.limits import require_table
from curvecast.io.source import Source
from curvecast.io.tables.grid import Row
from curvecast.io.tables.layout import table_from_grid
from curvecast.io.tables.table import Table

# Sniffing a whole wide file takes minutes.
_SNIFFED_LINES = 60
_SNIFFED_CHARACTERS = 30_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')
# The commas and spaces in a list would outvote the table's own separator.
_LIST_OF_NUMBERS = re.compile(
    r"[\[{](?:np\.\w+\(|[-+\d\s.,eE)]++|nan|NaN|null|NULL|None)++[\]}]"
    r"|\([-+\d.eE]++(?:, [-+\d.eE]++)++\)"
)
_CHARACTERS_FOR_LISTS = 2_000_000
_SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", "|": "'|'", ",": "comma"}


def read_text(source: Source) -> Table | Arrays:
    text = source.text()
    if source.format is None and starts_as_svmlight(text):
        return svmlight_from_text(source, text)
    return table_from_text(source, text)


def table_from_text(source: Source, text: str, separators: str = ",;\t| ") -> Table:
    require_table(source, text.count("\n"), 1)
    if source.skip:  # The lines keep their numbers.
        *skipped, text = f"{text}\n".split("\n", min(source.skip, len(text) + 1))
        text = "\n" * len(skipped) + text
    separator = source.separator
    if declared := _SEPARATOR_LINE.match(text):  # Excel's own hint.
        separator = separator or declared[1]
        text = text[declared.end() - 1 :]
    # Fixed-width exports pad with NULs, and a pasted table may keep its code fence.
    lines = text.replace("\0", "").split("\n")
    lines = ["" if line.startswith("```") else line.strip(" ") for line in lines]
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    dialect = _dialect(source, text, lines, separator, separators)
    if dialect["delimiter"] == " ":
        lines = [line.replace("\t", " ").strip(" ") for line in lines]
    if dialect["escapechar"]:
        lines = _with_literal_escapes(lines, dialect)
    rows = _locate_rows(source, lines, dialect)
    table = table_from_grid(source, _DelimitedText(source, rows, dialect["delimiter"], dialect))
    if separator is None and not table.has_header:
        _warn_of_other_separator(table, rows[:_SNIFFED_LINES])
    return table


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


def _dialect(
    source: Source, text: str, lines: Sequence[str], separator: str | None, likely: str
) -> Dialect:
    head = _head(lines)
    if not head:
        raise InputError(f"{source} is empty. Save or export it again.")
    # The first quoted field may lie beyond the head.
    quote = '"'
    escape = None
    if not separator:
        found = Sniffer().sniff(head, delimiters=likely)
        if found is None:
            raise InputError(
                f"{source}: cannot tell what separates the columns. Name the --separator."
            )
        separator = found.delimiter or ","
        if found.quotechar and _quotes_throughout(found.quotechar, separator, text):
            quote = found.quotechar
        if found.escapechar == "\\":
            escape = found.escapechar
    marks = {
        "delimiter": separator,
        "quotechar": source.quote or quote,
        "escapechar": source.escape or escape,
    }
    if len(set(marks.values())) < len(marks) or " " in (source.quote, source.escape):
        raise InputError(
            "--separator, --quote and --escape must differ, and only the first may be a space."
        )
    return {**marks, "skipinitialspace": True}


def _warn_of_other_separator(table: Table, rows: Sequence[Row]) -> None:
    """Lists without brackets or quotes outvote it, and the header then passes for a title."""
    if rows[0].width > 1:
        return
    for mark, name in _SEPARATOR_NAMES.items():
        counts = {row.text.count(mark) for row in rows}
        if mark != table.decimal and len(counts) == 1 and counts != {0}:
            warn(
                f"{table.source} was split at {table.separator!r}, but its first line has none. If "
                f"that line is the header, add --separator {name}."
            )
            return


def _head(lines: Sequence[str]) -> str:
    filled = (line for line in lines if line.strip())
    head = "\n".join(islice(filled, _SNIFFED_LINES))
    if any(bracket in head for bracket in "[{("):
        # NumPy wraps a long list over many lines.
        more = takewhile(lambda size: size < _CHARACTERS_FOR_LISTS, accumulate(map(len, lines)))
        text = "\n".join(lines[: max(len(list(more)), _SNIFFED_LINES)])
        filled = (line for line in _LIST_OF_NUMBERS.sub("list", text).split("\n") if line.strip())
        head = "\n".join(islice(filled, _SNIFFED_LINES))
    if len(head) > _SNIFFED_CHARACTERS:
        head = head[:_SNIFFED_CHARACTERS].rsplit("\n", 1)[0]
    return head


def _quotes_throughout(quote: str, separator: str, text: str) -> bool:
    """Whether a mark that the head suggests is no mere apostrophe, judging by the whole text."""
    if quote == '"':
        return True
    edge = re.escape(separator)
    start = rf"(?m)(?:^|{edge}) *"
    quoted = rf"{start}{quote}(?:[^{quote}\\]|{quote}{quote}|\\.)*+{quote}(?= *(?:$|{edge}))"
    # No other field may open with it, or with the usual quote.
    return not re.search(rf'{start}["{quote}]', re.sub(quoted, "", text))


def _with_literal_escapes(lines: Sequence[str], dialect: Dialect) -> list[str]:
    """A backslash before a character that needs none is itself text, as in C:\\data or \\N."""
    escape = dialect["escapechar"]
    special = re.escape(escape + dialect["delimiter"] + dialect["quotechar"])
    pattern = re.compile(rf"({re.escape(escape)}(?:[{special}]|$))|{re.escape(escape)}")
    return [pattern.sub(lambda found: found[1] or 2 * escape, line) for line in lines]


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
        f"{source}, line {line}: a quote opens but does not close. Close or remove it, or "
        "name another --quote."
    )
