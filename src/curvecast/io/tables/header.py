"""Which of the first rows of a table is its header, if any."""

import re
from collections.abc import Sequence
from itertools import pairwise

from curvecast.data.tables.cells import is_figure, is_missing, read_numeral
from curvecast.data.tables.names import fold

ROWS_NEEDED = 100
_ROWS_SEARCHED = 30
_ROWS_A_REPEATED_HEADER = 8
# Of a wide table, this many columns at each end are evidence enough.
_COLUMNS_AT_EACH_END = 20
# How many numbers must rise in a row for them to be names.
_RISE_BEYOND_CHANCE = 7
_RISE_BESIDE_A_NAME = 4
# Four words, or eight characters of a script that has no spaces.
_SENTENCE = re.compile(r"\s[^\W\d]\S*+\s+\S++\s+[^\W\d]|[\u3001-\u9fff]{8}")

Fields = Sequence[str]


def find_start(rows: Sequence[Fields], width: int) -> tuple[int, bool]:
    """The index of the table's first row, past any title, and whether that row is a header."""
    filled = [len(row) - list(map(str.strip, row)).count("") for row in rows]
    usual = sorted(filled)[len(rows) // 2]
    header = None
    for index, row in enumerate(rows[:_ROWS_SEARCHED]):
        is_sparse = 2 * filled[index] <= usual or (len(row) < width and filled[index] < usual - 1)
        heads_an_index = not row[0].strip() and filled[index] + 1 == len(row) == width
        if is_sparse and not heads_an_index:
            continue
        below = [each for each in rows[index + 1 :] if len(each) == width]
        # Files that were joined end to end repeat their header.
        if _ROWS_A_REPEATED_HEADER * below.count(row) <= len(below):
            below = [each for each in below if each != row]
        if not _reads_as_header(row, below, header):
            if _is_comment(row, width):
                continue
            break
        # Group names above the header, and units below it, repeat themselves or leave gaps.
        if header is None or _names(row) > _names(rows[header]) or _is_comment(rows[header], width):
            header = index
        elif _names_index(row, rows[index + 1 :]):
            return index, True
    if header is not None:
        return header, True
    for index, row in enumerate(rows):
        is_title = filled[index] == 1 < usual and not any(map(is_figure, row))
        if not is_title:
            return index, False
    return 0, False


def rows_under_header(header: Fields, rows: Sequence[Fields]) -> int:
    """How many of the first rows below a header belong to it: Qualtrics writes two more."""
    if _names_index(header, rows):
        return 1
    for count, row in enumerate(rows[:2], start=1):
        if all(cell.startswith('{"ImportId"') for cell in row):
            return count
    return 0


def _names_index(header: Fields, rows: Sequence[Fields]) -> bool:
    """Under two levels of names, pandas gives the index's name a row of its own."""
    fills_gaps = bool(rows) and list(map(bool, rows[0])) == [not name for name in header]
    return fills_gaps and not any(map(is_figure, rows[0]))


def _names(row: Fields) -> int:
    return len({fold(cell) for cell in row} - {""})


def _is_comment(row: Fields, width: int) -> bool:
    return row[0].startswith("# ") and len(row) != width


def _reads_as_header(row: Fields, below: Sequence[Fields], earlier_header: int | None) -> bool:
    """Each column votes on whether the row's cell is unlike those below it."""
    if not below:
        return earlier_header is None and not any(map(is_figure, row))
    width = min(len(row), len(below[0]))
    # Below a header, a row with a figure is data. That spares a wide table the vote.
    if earlier_header is not None and any(map(is_figure, row)):
        return False
    numbered = any(map(is_figure, row)) and (
        _is_numbered(row, below[0]) or _mixes_codes_and_names(row, below[0])
    )
    votes = []
    names_figures = False
    is_prose = False
    for place in range(width):
        if _COLUMNS_AT_EACH_END <= place < width - _COLUMNS_AT_EACH_END or is_missing(row[place]):
            continue
        column = [fold(cells[place]) for cells in below if not is_missing(cells[place])]
        if 2 * sum(map(is_figure, column)) > len(column):
            if not is_figure(row[place]):
                votes.append(1)
                names_figures = True
            elif not numbered:
                votes.append(-1)
        elif fold(row[place]) in column:
            votes.append(-1)
        elif column and 2 * len(set(column)) <= len(column):
            votes.append(1)
        elif _SENTENCE.search(row[place]):
            is_prose |= 2 * sum(bool(_SENTENCE.search(cell)) for cell in column) > len(column)
    if earlier_header is None:
        # A sentence above sentences is data, even if its class comes in no other of the first rows.
        return sum(votes) >= (2 if is_prose and not names_figures else 0)
    # Passing over a row of names takes better evidence, since a row of data could be lost.
    return len(votes) > 1 and min(votes) > 0


def _is_numbered(row: Fields, next_row: Fields) -> bool:
    """Whether the row's numbers rise as names do (0, 1, 2; years; wavelengths), unlike the next."""
    numbers = _numbers(row)
    following = _numbers(next_row)
    if not _rises(numbers):
        return False
    steps = {second - first for first, second in pairwise(numbers)}
    if len(numbers) == 2:
        # So short a run happens by chance among small whole numbers.
        is_unlikely = numbers[0] > 1000 or not all(number.is_integer() for number in following)
        return steps == {1} and is_unlikely and following[1:] != [n + 1 for n in following[:1]]
    if len(steps) == 1:
        next_steps = {second - first for first, second in pairwise(following)}
        return len(next_steps) > 1 or len(following) < len(numbers)
    return len(numbers) >= _RISE_BEYOND_CHANCE and not _rises(following)


def _mixes_codes_and_names(row: Fields, next_row: Fields) -> bool:
    """Whether a word stands above a number, beside numbers unlike those below: 450, 550, y."""
    above = [(cell, under) for cell, under in zip(row, next_row, strict=False) if is_figure(under)]
    if all(is_figure(cell) or is_missing(cell) for cell, _ in above):
        return False
    numbers = _numbers(row)
    following = _numbers([under for cell, under in above if is_figure(cell)])
    if len(numbers) >= _RISE_BESIDE_A_NAME and _rises(numbers):
        return not _rises(following)
    are_codes = len(set(numbers)) == len(numbers) and all(n.is_integer() for n in numbers)
    return are_codes and 2 * sum(n.is_integer() for n in following) < len(following)


def _numbers(row: Fields) -> list[float]:
    numerals = (read_numeral(fold(cell)) for cell in row)
    return [next(iter(numeral.values.values())) for numeral in numerals if numeral.values]


def _rises(numbers: Sequence[float]) -> bool:
    return len(numbers) > 1 and all(first < second for first, second in pairwise(numbers))
