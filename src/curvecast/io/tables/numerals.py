"""Columns of numbers, however they are written."""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from curvecast.arrays import Floats
from curvecast.io.names import fold
from curvecast.io.tables.cells import MISSING_NUMBER, is_open_ended, may_omit, readings
from curvecast.io.tables.table import Table

_INFINITE = frozenset({"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"})
_CORRECT_IT = (
    "Correct or empty the cell, delete the row if it holds units or totals, or --drop the column. "
    "If it holds categories, name it with --categorical."
)
# A column's notation shows in its first cells, if it shows at all.
_ROWS_FOR_NOTATION = 200
_MOST_COUNTS_AS_LEVELS = 30


class NumberReader:
    """Reads the columns of one table, which settle each other's decimal mark."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.notes: list[str] = []

    def read(self, name: str, *, required: bool = False) -> Floats | None:
        """A column's numbers, NaN where missing; None if most cells are text, unless `required`."""
        column = self.table.cells[name]
        if column.dtype.kind in "iuf":
            numbers = column.to_numpy(dtype=float)
        elif (parsed := self._from_text(name, required)) is not None:
            numbers = parsed
        else:
            return None
        if (infinite := np.isinf(numbers)).any():
            raise self.table.error_at(name, int(infinite.argmax()), "is infinite", _CORRECT_IT)
        return numbers

    def _from_text(self, name: str, required: bool) -> Floats | None:
        # Each spelling is parsed once. They come in the order of their first rows.
        codes, spellings = pd.factorize(self.table.text(name))
        _, first_rows, counts = np.unique(codes, return_index=True, return_counts=True)
        values, units, words = {}, {}, []
        cells = [fold(spelling) for spelling in spellings]
        for code, cell in enumerate(cells):
            if cell in MISSING_NUMBER:
                continue
            value, unit = (dict.fromkeys(".,", np.inf), "") if cell in _INFINITE else readings(cell)
            if value:
                values[code], units[code] = value, unit
            else:
                words.append(code)

        # One unit on most cells is decoration. A second one, or one on a few cells, is not.
        sizes = {code: min(map(abs, value.values())) for code, value in values.items()}
        weights: Counter[str] = Counter()
        for code, unit in units.items():
            weights[unit] += int(counts[code]) if unit or sizes[code] else 0  # Zero needs no unit.
        usual_unit = max(weights, key=weights.__getitem__, default="")
        bare = {code for code in units if not units[code] and may_omit(usual_unit, sizes[code])}
        odd = [code for code, unit in units.items() if unit != usual_unit and code not in bare]
        words, numeric = words + odd, counts[list(units)].sum() - counts[odd].sum()
        # Levels such as 1st, 2nd and 3rd look like numbers with units, so those need more proof.
        is_text = counts[words].sum() * (9 if usual_unit else 1) > numeric
        if not required and (is_text or _is_capped_count(cells)):
            return None
        if words:
            problem = "is not a number" + (f" in {usual_unit!r}" if usual_unit else "")
            raise self.table.error_at(name, int(first_rows[min(words)]), problem, _CORRECT_IT)

        proven = (next(iter(value)) for value in values.values() if len(value) == 1)
        mark = next(proven, None)
        numbers = np.full(len(spellings), np.nan)
        for code, value in values.items():
            if mark is None and value["."] != value[","]:
                mark = self._mark_of_table or self._likely_mark(name, int(first_rows[code]), value)
            if (mark or ".") not in value:
                raise self.table.error_at(
                    name,
                    int(first_rows[code]),
                    f"does not fit the decimal mark {mark!r} of the cells above it",
                    "Use one decimal mark throughout the column.",
                )
            numbers[code] = value[mark or "."]
        return numbers[codes]

    def _likely_mark(self, name: str, row: int, value: dict[str, float]) -> str:
        """The decimal mark, for a cell that reads both ways in a table that proves neither."""
        cell = str(self.table.cells[name].iloc[row]).strip()
        if "," not in cell:
            return "."
        # Where the comma is the decimal mark, spreadsheets separate by something else.
        if self.table.separator == ",":
            self.notes.append(f"Read {cell} in {name!r} as {value['.']:.15g} (see --decimal).")
            return "."
        raise self.table.error_at(
            name,
            row,
            f"could be {value['.']:.15g} or {value[',']:.15g}",
            "Name the decimal mark with --decimal . or --decimal ,",
        )

    @cached_property
    def _mark_of_table(self) -> str | None:
        """The decimal mark, if the table's unambiguous numbers agree on one."""
        if self.table.decimal:
            return self.table.decimal
        cells = self.table.cells.head(_ROWS_FOR_NOTATION).to_numpy(dtype=object).ravel()
        values = (readings(fold(str(cell)))[0] for cell in set(cells))
        marks = {mark for value in values if len(value) == 1 for mark in value}
        return marks.pop() if len(marks) == 1 else None


def _is_capped_count(cells: list[str]) -> bool:
    """Whether a column's distinct cells are levels such as 0, 1, 2 and 3+."""
    others = [cell for cell in cells if not cell.isdigit() and cell not in MISSING_NUMBER]
    return bool(others) and len(cells) <= _MOST_COUNTS_AS_LEVELS and all(map(is_open_ended, others))
