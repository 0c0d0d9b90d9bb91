"""A table as it stands in a file, whatever the file's format."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from curvecast.arrays import Mask
from curvecast.data.at_random import find_mark
from curvecast.data.tables.cells import is_figure
from curvecast.data.tables.errors import CellError, Fault
from curvecast.data.tables.frames import Name
from curvecast.data.tables.kinds import is_stored_index
from curvecast.data.tables.names import find_name, fold
from curvecast.data.tables.numerals import ColumnReader, Notation
from curvecast.data.tables.vectors import expand_vectors
from curvecast.errors import InputError
from curvecast.io.limits import require_shape
from curvecast.io.missing import missing_by_column
from curvecast.io.source import Source

_REMEDIES_WITH_FLAGS = {
    Fault.NOT_A_NUMBER: (
        "Correct the cell or name it with --missing, delete the row if it holds units or totals, "
        "or --drop the column. If it holds categories, name it with --categorical."
    ),
    Fault.AMBIGUOUS_MARK: "Name the decimal mark with --decimal . or --decimal ,",
}


@dataclass(frozen=True)
class Table:
    source: Source
    frame: pd.DataFrame
    """Its columns have distinct names. Its index holds each row's position, from 0."""
    has_header: bool = True
    lines: Sequence[int] | None = None
    """Each row's line, in text or on a sheet."""
    separator: str = ""
    decimal: str | None = None
    """The mark of the numbers that could be read both ways, if it is known."""
    categorical: tuple[str, ...] = ()
    """Columns that are declared to be categories."""
    entries: Mapping[Any, Any] = field(default_factory=dict)
    """For each column that is an entry of a column of lists, that column's name."""
    unused_lists: Mapping[Name, str] = field(default_factory=dict)
    """For each column of lists that stayed text, the reason."""
    stored_index: "pd.Index[Any] | None" = None
    """The nameless index that pandas saved beside the columns."""
    answers: tuple[str, ...] = ()
    """What annotators gave, in an export of a labelling tool. New rows will have none of it."""
    written: Callable[[Any], pd.DataFrame] | None = None
    """From the positions of some rows to their cells as the file has them, if those differ."""

    @property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    @property
    def rows(self) -> int:
        return len(self.frame)

    @property
    def missing(self) -> Any:
        """As `TableEncoder` takes it."""
        return missing_by_column(self.source.missing, self.names)

    @property
    def mark(self) -> str | None:
        """The column that marks the random rows. With a file of labels, it may be in either."""
        wanted = self.source.at_random
        if wanted is None:
            return find_mark(self.names)
        is_elsewhere = self.source.labels and fold(wanted) not in map(fold, self.names)
        return None if is_elsewhere else self.find(wanted, "--at-random")

    def with_all_rows_of(self, name: str) -> "Table":
        """A table that holds this column whole. Only a sample has to read it anew."""
        return self

    def cells(self, rows: Any) -> pd.DataFrame:
        return self.written(rows) if self.written else self.frame.loc[rows]

    def only(self, chosen: Mask) -> Self:
        return replace(self, frame=self.frame[chosen])

    def find(self, wanted: str, flag: str) -> str:
        try:
            return find_name(wanted, self.names, flag)
        except InputError as error:
            raise InputError(f"{error}{self._doubt_about_names()}") from None

    def columns_of(self, wanted: Sequence[str], flag: str) -> list[str]:
        """Each name stands for its column, or else for a list's entries or a record's fields."""
        found = []
        for each in wanted:
            pattern = re.compile(re.escape(fold(each)) + r"(\[\d*\]|\..+)?")
            names = [name for name in self.names if pattern.fullmatch(fold(name))]
            is_family = names and fold(each) not in map(fold, names)
            found += names if is_family else [self.find(each, flag)]
        return list(dict.fromkeys(found))

    def _doubt_about_names(self) -> str:
        words = (name.split() for name in self.names)
        if any(len(each) > 1 and all(map(is_figure, each)) for each in words):
            return " If spaces part those numbers, add --separator space."
        if self.separator and not "".join(self.names).isascii():
            return " If those are garbled, name the --encoding."
        return ""

    def possible_targets(self) -> list[str]:
        """Not an index that pandas stored, nor an entry of an embedding."""
        widths = Counter(self.entries.values())
        mark = self.mark
        return [
            name
            for name in self.names
            if not (is_stored_index(name) or name == mark)
            and widths[self.entries.get(name, "")] < 2
        ]

    def with_lists_expanded(self) -> Self:
        frame, entries, faults = expand_vectors(self.frame, self.place)
        require_shape(self.source, *frame.shape, is_table=True)
        return replace(self, frame=frame, entries=entries, unused_lists=faults)

    def place(self, row: Any) -> str:
        """Where a user finds the row at this position."""
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def error_at(self, row: Any, finding: str, remedy: str) -> InputError:
        return InputError(f"{self.source}, {self.place(row)}: {finding}.\n{remedy}")

    @contextmanager
    def reading(self, earlier: Mapping[Name, Notation] | None = None) -> Iterator[ColumnReader]:
        """A reader whose guesses are noted, and whose errors name the line and a flag."""
        # Where the comma is the decimal mark, spreadsheets separate by something else.
        may_guess = self.separator == ","
        reader = ColumnReader(
            self.frame, self.decimal, self.missing, may_guess=may_guess, earlier=earlier
        )
        try:
            yield reader
        except CellError as error:
            remedy = _REMEDIES_WITH_FLAGS.get(error.fault, error.fault.value)
            raise self.error_at(error.row, error.finding, remedy) from None
        for name in reader.guessed:
            self.source.note(f"Took the commas in {name!r} to part thousands (see --decimal).")


def distinct_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(header, start=1):
        name = name.strip() or f"unnamed {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
