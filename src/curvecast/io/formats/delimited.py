"""Delimited text (CSV, TSV and the like) to a table."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, product, takewhile

import pandas as pd
from clevercsv import Sniffer

from curvecast.data.tables.names import counted
from curvecast.errors import InputError, warn
from curvecast.io.contents import Arrays
from curvecast.io.formats.arrays import starts_as_svmlight, svmlight_from_text
from curvecast.io.formats.fasttext import fasttext_from_text, is_fasttext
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
_EVEN_SHARE = 0.8
_WORDS = re.compile(r"[^\W\d] [^\W\d]")
_FENCE = re.compile(r"```\w*")
_RULE = re.compile(r"(?=.*[|+])(?=.*--)[-|+: ]+")


def read_text(source: Source) -> Table | Arrays:
    text = source.text()
    if source.format is None and starts_as_svmlight(text):
        return svmlight_from_text(source, text)
    if source.format is None and is_fasttext(source, text):
        return fasttext_from_text(source, text)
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
    lines = ["" if _FENCE.fullmatch(line) else line.strip(" ") for line in lines]
    if separator in (None, "|") and _is_markdown(lines):
        separator = "|"
        lines = ["" if _RULE.fullmatch(line) else re.sub(r"^\||\|$", "", line) for line in lines]
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    dialect = _dialect(source, text, lines, separator, separators)
    if dialect["delimiter"] == " ":
        lines = [line.replace("\t", " ").strip(" ") for line in lines]
    if dialect["escapechar"]:
        lines = _with_literal_escapes(lines, dialect)
    if dialect["delimiter"] == "\t" and not source.quote and _has_stray_quotes(lines, dialect):
        source.note("Took the quotes as text, since some do not close (see --quote).")
        dialect["quoting"] = csv.QUOTE_NONE
    rows = _locate_rows(source, lines, dialect)
    _report_joined_lines(source, rows, lines, dialect)
    return table_from_grid(source, _DelimitedText(source, rows, dialect["delimiter"], dialect))


def _report_joined_lines(
    source: Source, rows: list[Row], lines: list[str], dialect: Dialect
) -> None:
    """Two stray quotes make one row of all the lines between them."""
    joined = [row for row in rows if "\n" in row.text]
    if not joined:
        return
    source.note(
        f"Quotes join several lines in {counted(len(joined), 'row')}, from line {joined[0].line} "
        "(see --quote)."
    )
    mark = dialect["delimiter"]
    suspects = [
        row.line
        for row in joined
        if all(line.count(mark) + 1 == row.width for line in row.text.split("\n") if line)
    ]
    if source.quote or 2 * len(suspects) <= len(joined):
        return
    if _has_stray_quotes(lines, dialect):
        raise _open_quote(source, suspects[0])
    warn(
        f"{source}, line {suspects[0]}: quotes join lines that could be rows of their own. If they "
        "are, remove those quotes. If not, name the mark with --quote."
    )


def _is_markdown(lines: Sequence[str]) -> bool:
    head = list(islice(filter(None, lines), _SNIFFED_LINES))
    rules = [place for place, line in enumerate(head[:5]) if _RULE.fullmatch(line)]
    return bool(rules) and all("|" in line or _RULE.fullmatch(line) for line in head[rules[0] :])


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
        raise source.empty_error()
    # The first quoted field may lie beyond the head.
    quote = '"'
    escape = None
    if not separator:
        even = _even_separators(head, likely)
        found = Sniffer().sniff(head, delimiters=even or likely)
        if found is None and not even:
            raise InputError(
                f"{source}: cannot tell what separates the columns. Name the --separator."
            )
        separator = (found and found.delimiter) or (even or ",")[0]
        if found and found.quotechar and _quotes_throughout(found.quotechar, separator, text):
            quote = found.quotechar
        if found and found.escapechar == "\\" and _needs_escape(text, separator, quote):
            escape = found.escapechar
    marks = {
        "delimiter": separator,
        "quotechar": quote if source.quote in (None, "none") else source.quote,
        "escapechar": source.escape or escape,
    }
    if len(set(marks.values())) < len(marks) or " " in (source.quote, source.escape):
        raise InputError(
            "--separator, --quote and --escape must differ, and only the first may be a space."
        )
    quoting = csv.QUOTE_NONE if source.quote == "none" else csv.QUOTE_MINIMAL
    return {**marks, "skipinitialspace": True, "quoting": quoting}


def _even_separators(head: str, likely: str) -> str:
    """Those that cut all rows, or else most, to one width. Marks in texts mislead the sniffer."""
    lines = head.split("\n")
    shares = dict.fromkeys(likely, 0.0)
    for mark, quoting in product(likely, (csv.QUOTE_MINIMAL, csv.QUOTE_NONE)):
        dialect: Dialect = {"delimiter": mark, "quoting": quoting, "skipinitialspace": True}
        rows = list(csv.reader(lines, **dialect))
        # The head may end inside a quoted text.
        widths = Counter(map(len, rows[:-1] if len(rows) < len(lines) else rows))
        for width, count in widths.most_common(1):
            shares[mark] = max(shares[mark], count / widths.total() if width > 1 else 0)
    exact = "".join(mark for mark, share in shares.items() if share == 1)
    if len(exact) > 1 and _WORDS.search(head):  # Texts from a template are all cut alike.
        return "\t" if "\t" in exact and ",\t" not in head else exact.strip(" ")
    return exact or "".join(mark for mark, share in shares.items() if share >= _EVEN_SHARE)


def _head(lines: Sequence[str]) -> str:
    head = _first_filled(lines)
    if any(bracket in head for bracket in "[{("):
        # NumPy wraps a long list over many lines.
        more = takewhile(lambda size: size < _CHARACTERS_FOR_LISTS, accumulate(map(len, lines)))
        text = "\n".join(lines[: max(len(list(more)), _SNIFFED_LINES)])
        head = _first_filled(_LIST_OF_NUMBERS.sub("list", text).split("\n"))
    if len(head) > _SNIFFED_CHARACTERS:
        head = head[:_SNIFFED_CHARACTERS].rsplit("\n", 1)[0]
    return head


def _first_filled(lines: Sequence[str]) -> str:
    return "\n".join(islice(filter(str.strip, lines), _SNIFFED_LINES))


def _quotes_throughout(quote: str, separator: str, text: str) -> bool:
    """Whether a mark that the head suggests is no mere apostrophe, judging by the whole text."""
    if quote == '"':
        return True
    # No other field may open with it, or with the usual quote.
    return not _opens_loosely(text, separator, quote, escape="\\", others='"')


def _needs_escape(text: str, separator: str, quote: str) -> bool:
    """Not if its backslashes are all inside texts that are well quoted as they stand."""
    outside = re.sub(f"{quote}[^{quote}]*{quote}", "", text)
    return f"\\{separator}" in outside or _opens_loosely(text, separator, quote, None)


def _opens_loosely(
    text: str, separator: str, quote: str, escape: str | None, others: str = ""
) -> bool:
    """Whether a field opens with a quote, or with one of `others`, but is no quoted text."""
    edge, quote, escape = map(re.escape, (separator, quote, escape or ""))
    start = rf"(?m)(?:^|{edge}) *"
    escaped = escape and f"|{escape}."
    quoted = (
        rf"{start}{quote}(?:[^{quote}{escape}]|{quote * 2}{escaped})*+{quote}(?= *(?:$|{edge}))"
    )
    return bool(re.search(f"{start}[{others}{quote}]", re.sub(quoted, "", text)))


def _has_stray_quotes(lines: Sequence[str], dialect: Dialect) -> bool:
    """Whether each line with a quote is a whole row as it stands, and some quote stays open."""
    separator, quote = dialect["delimiter"], dialect["quotechar"]
    quoted = [line for line in lines if quote in line]
    if not quoted:
        return False
    [(usual, _)] = Counter(line.count(separator) for line in lines if line).most_common(1)
    if not usual or any(line.count(separator) != usual for line in quoted):
        return False
    return any(_opens_loosely(line, separator, quote, dialect["escapechar"]) for line in quoted)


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
                if taken > 1 and _opens_loosely(text, separator, quote, dialect["escapechar"]):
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
        f"{source}, line {line}: a quote opens but does not close. Close or remove it.\nIf nothing "
        "is quoted, add --quote none. If it closes on a later line, name it with --quote."
    )
