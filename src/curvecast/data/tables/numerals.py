"""Columns of numbers, however they are written."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast.arrays import Floats, Indices
from curvecast.data.tables.cells import (
    INFINITE,
    MISSING_NUMBER,
    Numeral,
    is_open_ended,
    may_omit,
    proven_marks,
    read_numeral,
    with_cased_unit,
)
from curvecast.data.tables.errors import CellError, Fault, cell_error
from curvecast.data.tables.frames import Cell, Column, Name, as_text, distinct_cells
from curvecast.data.tables.levels import RowLevels, read_levels
from curvecast.data.tables.missing import Markers, markers_by_column
from curvecast.data.tables.names import fold

# A table's notation shows in its first cells, if it shows at all.
_ROWS_FOR_NOTATION = 200
_MOST_COUNTS_AS_LEVELS = 30
# Levels such as 1st, 2nd and 3rd look like numbers with units, so those need more proof.
_NUMBERS_A_WORD_WITH_UNIT = 9
_SERIAL = re.compile(r"\d{4,}")
_LETTERED_SERIAL = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?:[\w./-]+|[A-Z\d ./-]+)")
_FEWEST_LETTERED = 3


class Notation(NamedTuple):
    """How a column writes its numbers."""

    unit: str = ""
    mark: str | None = None
    """None if no cell depends on it."""


class ColumnReader:
    """Reads the columns of one frame, which settle each other's decimal mark.

    Args:
        decimal: The mark for a column that reads both ways.
        missing: As `TableEncoder` takes it.
        may_guess: Whether 1,234 is 1234 where nothing settles it. Otherwise it is refused.
        earlier: The notations of earlier rows. A column keeps to any unit and mark that it had.

    Attributes:
        notations: Of the numbers that were written as text.
        guessed: The columns in which 1,234 was taken for 1234.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        decimal: str | None,
        missing: Any,
        *,
        may_guess: bool = False,
        earlier: Mapping[Name, Notation] | None = None,
    ) -> None:
        self.markers = markers_by_column(missing, frame.columns.tolist())
        self.notations = dict(earlier or {})
        self.guessed: list[Name] = []
        self._frame = frame
        self._may_guess = may_guess
        # Later rows may be too few to show their decimal mark.
        marks = {notation.mark for notation in self.notations.values() if notation.mark}
        self._decimal = decimal or (marks.pop() if len(marks) == 1 else None)

    def levels(self, column: Column) -> RowLevels:
        return read_levels(column, self.markers[column.name])

    def numbers(self, column: Column) -> Floats:
        """NaN where missing. A word among them is refused."""
        numbers = self._read(column, may_be_text=False)
        assert numbers is not None
        return numbers

    def numbers_unless_text(self, column: Column) -> Floats | None:
        """The column's numbers, or None if most of its cells are words."""
        return self._read(column, may_be_text=True)

    def _read(self, column: Column, *, may_be_text: bool) -> Floats | None:
        markers = self.markers[column.name]
        if column.dtype.kind == "m":
            column = column.dt.total_seconds()
        if column.dtype.kind in "iuf":
            numbers = column.to_numpy(float)
        else:
            known = self.notations.get(column.name, Notation())
            written = _WrittenColumn(column, known.unit, markers)
            if may_be_text and written.is_text():
                return None
            written.require_numbers()
            mark = known.mark or self._mark_of_column(written)
            self.notations[column.name] = Notation(written.unit, mark)
            numbers = written.numbers(mark or ".")
        numbers = markers.blanked(numbers)
        if (infinite := np.isinf(numbers)).any():
            raise cell_error(column, int(infinite.argmax()), "is infinite", Fault.NOT_A_NUMBER)
        return numbers

    def _mark_of_column(self, written: "_WrittenColumn") -> str | None:
        if proven := proven_marks(written.numerals.values()):
            return proven[0]
        for code, (values, _) in written.numerals.items():
            if values["."] != values[","]:
                return self._decimal or self._mark_of_frame or self._guess_mark(written, code)
        return None

    def _guess_mark(self, written: "_WrittenColumn", code: int) -> str:
        """For a cell that reads both ways, in a frame that proves neither."""
        if "," in written.folded[code]:
            if not self._may_guess:
                values = written.numerals[code].values
                problem = f"could be {values['.']:.15g} or {values[',']:.15g}"
                raise written.error(code, problem, Fault.AMBIGUOUS_MARK)
            self.guessed.append(written.column.name)
        return "."

    @cached_property
    def _mark_of_frame(self) -> str | None:
        """The decimal mark, if the first rows agree on one. A stored fraction proves the point."""
        head = self._frame.head(_ROWS_FOR_NOTATION).to_numpy(dtype=object).ravel()
        cells = set(filter(pd.api.types.is_scalar, head))
        texts = (fold(cell) for cell in cells if isinstance(cell, str))
        marks = set(proven_marks(map(read_numeral, texts)))
        if any(isinstance(cell, float) and cell % 1 > 0 for cell in cells):
            marks.add(".")
        return marks.pop() if len(marks) == 1 else None


class _WrittenColumn:
    """A column that holds text. Each distinct cell is parsed once, and is known by its code."""

    def __init__(self, column: Column, unit: str, markers: Markers) -> None:
        self.column = column
        self.codes, self.cells = distinct_cells(column)
        self.counts = np.bincount(self.codes)
        self.folded = [fold(as_text(cell)) for cell in self.cells]
        parsed = {
            code: _as_numeral(self.cells[code], text)
            for code, text in enumerate(self.folded)
            if text not in MISSING_NUMBER and text not in markers.words
        }
        self.unit = unit or _usual_unit(parsed, self.counts)
        self.numerals = {code: each for code, each in parsed.items() if _fits(each, self.unit)}
        self.words = [code for code in parsed if code not in self.numerals]

    def is_text(self) -> bool:
        needed = self.counts[self.words].sum()
        if self.unit:
            needed *= _NUMBERS_A_WORD_WITH_UNIT
        if self.counts[list(self.numerals)].sum() < needed:
            return True
        return _is_capped_count(self.folded) or self._holds_serials()

    def _holds_serials(self) -> bool:
        """Whether it mixes mostly distinct identifiers with and without letters."""
        if len(self.words) < _FEWEST_LETTERED or 2 * len(self.cells) <= len(self.codes):
            return False
        words = [as_text(self.cells[code]).strip() for code in self.words]
        return (
            all(_SERIAL.fullmatch(self.folded[code]) for code in self.numerals)
            and all(map(_LETTERED_SERIAL.fullmatch, words))
            # 1200kg is a number with a stray unit.
            and not all(read_numeral(fold(word)).values for word in words)
        )

    def require_numbers(self) -> None:
        if self.words:
            problem = f"is not a number in {self.unit!r}" if self.unit else "is not a number"
            raise self.error(self.words[0], problem, Fault.NOT_A_NUMBER)

    def numbers(self, mark: str) -> Floats:
        numbers = np.full(len(self.cells), np.nan)
        for code, numeral in self.numerals.items():
            if mark not in numeral.values:
                problem = f"does not fit the decimal mark {mark!r} of the cells above it"
                raise self.error(code, problem, Fault.MIXED_MARKS)
            numbers[code] = numeral.values[mark]
        return numbers[self.codes]

    def error(self, code: int, problem: str, fault: Fault) -> CellError:
        return cell_error(self.column, int((self.codes == code).argmax()), problem, fault)


def _as_numeral(cell: Cell, folded: str) -> Numeral:
    if not isinstance(cell, str):
        return Numeral(dict.fromkeys(".,", float(cell)))
    if folded in INFINITE:
        return Numeral(dict.fromkeys(".,", np.inf))
    return with_cased_unit(read_numeral(folded), cell)


def _usual_unit(numerals: Mapping[int, Numeral], counts: Indices) -> str:
    """One unit on most cells is decoration. A second one, or one on a few cells, is not."""
    rows: Counter[str] = Counter()
    for code, (values, unit) in numerals.items():
        if values:
            needs_no_unit = not unit and 0 in values.values()
            rows[unit] += 0 if needs_no_unit else int(counts[code])
    return max(rows, key=rows.__getitem__, default="")


def _fits(numeral: Numeral, unit: str) -> bool:
    """Whether it is a number in that unit."""
    if not numeral.values:
        return False
    if numeral.unit == unit:
        return True
    return not numeral.unit and may_omit(unit, min(map(abs, numeral.values.values())))


def _is_capped_count(cells: list[str]) -> bool:
    """Whether a column's distinct cells are levels such as 0, 1, 2 and 3+."""
    others = [cell for cell in cells if not cell.isdigit() and cell not in MISSING_NUMBER]
    return bool(others) and len(cells) <= _MOST_COUNTS_AS_LEVELS and all(map(is_open_ended, others))
