"""A table as it stands in a file, whatever the file's format."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from curvecast.data.tables.errors import CellError, Fault
from curvecast.data.tables.numerals import NumberReader
from curvecast.errors import InputError
from curvecast.io.source import Source

_REMEDIES_WITH_FLAGS = {
    Fault.NOT_A_NUMBER: (
        "Correct or empty the cell, delete the row if it holds units or totals, or --drop the "
        "column. If it holds categories, name it with --categorical."
    ),
    Fault.AMBIGUOUS_MARK: "Name the decimal mark with --decimal . or --decimal ,",
}


@dataclass(frozen=True)
class Table:
    source: Source
    frame: pd.DataFrame
    """Its columns have distinct names. Its index holds each row's number in the file."""
    has_header: bool
    notes: tuple[str, ...] = ()
    separator: str = ""
    decimal: str | None = None
    """The mark of the numbers that could be read both ways, if it is known."""
    place: str = "line"
    """What the index counts."""
    categorical: tuple[str, ...] = ()
    """Columns that are declared to be categories."""

    @property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    def number_reader(self) -> NumberReader:
        # Where the comma is the decimal mark, spreadsheets separate by something else.
        return NumberReader(self.frame, self.decimal, may_guess=self.separator == ",")

    def error_at(self, row: object, finding: str, remedy: str) -> InputError:
        return InputError(f"{self.source}, {self.place} {row}: {finding}.\n{remedy}")

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """A bad cell is reported with the file, the line and the flag that helps."""
        try:
            yield
        except CellError as error:
            remedy = _REMEDIES_WITH_FLAGS.get(error.fault, error.fault.value)
            raise self.error_at(error.row, error.finding, remedy) from None


def notes_on_guesses(reader: NumberReader) -> list[str]:
    return [
        f"Read {guess.cell} in {guess.column!r} as {guess.value:.15g} (see --decimal)."
        for guess in reader.guesses
    ]


def distinct_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(header, start=1):
        name = name.strip() or f"unnamed {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
