"""A cell that cannot be read, with its parts kept apart for a caller who knows its file."""

from collections.abc import Hashable
from enum import Enum

from curvecast.data.tables.frames import Column
from curvecast.errors import InputError


class Fault(Enum):
    """The value is the remedy."""

    NOT_A_NUMBER = (
        "Correct or empty the cell, delete the row if it holds units or totals, or name the column "
        "in drop. If it holds categories, name it in categorical."
    )
    MIXED_MARKS = "Use one decimal mark throughout the column."
    AMBIGUOUS_MARK = 'Name the decimal mark with decimal="." or decimal=",".'


class CellError(InputError):
    def __init__(self, row: Hashable, finding: str, fault: Fault) -> None:
        super().__init__(row, finding, fault)  # All of them, so that it pickles.
        self.row = row
        self.finding = finding
        self.fault = fault

    def __str__(self) -> str:
        return f"Row {self.row!r}: {self.finding}.\n{self.fault.value}"


def cell_error(column: Column, position: int, problem: str, fault: Fault) -> CellError:
    (row,) = column.index[[position]].tolist()
    return CellError(row, f"{describe_cell(column, position)} {problem}", fault)


def describe_cell(column: Column, position: int) -> str:
    return f"{str(column.iloc[position]).strip()[:60]!r} in column {column.name!r}"
