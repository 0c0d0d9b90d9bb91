"""A table as it stands in a file, whatever the file's format."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from curvecast.data.tables.cells import is_figure
from curvecast.data.tables.errors import CellError, Fault
from curvecast.data.tables.kinds import is_stored_index
from curvecast.data.tables.names import find_name
from curvecast.data.tables.numerals import NumberReader
from curvecast.data.tables.vectors import expand_vectors
from curvecast.errors import InputError
from curvecast.io.limits import require_shape
from curvecast.io.missing import missing_by_column
from curvecast.io.source import Source

if TYPE_CHECKING:
    from curvecast.io.tables.parts import Parts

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
    encoding: str | None = None
    """If it was a guess."""
    entries: Mapping[str, str] = field(default_factory=dict)
    """For each column that is an entry of a column of lists, that column's name."""
    unused_lists: Mapping[str, str] = field(default_factory=dict)
    """For each column of lists that stayed text, the reason."""
    stored_index: "pd.Index[Any] | None" = None
    """The nameless index that pandas saved beside the columns."""
    parts: "Parts | None" = None
    """Where all the rows are, if they do not fit in memory. `frame` is then a sample of them."""

    @property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    @property
    def rows(self) -> int:
        return self.parts.rows if self.parts else len(self.frame)

    @property
    def missing(self) -> Mapping[str, Sequence[str]] | Sequence[str] | None:
        """As `TableEncoder` takes it."""
        return missing_by_column(self.source.missing, self.names)

    def whole_column(self, name: str) -> "Table":
        """A table of that column, for all the rows."""
        return self.parts.column(name) if self.parts else self

    def find(self, wanted: str, flag: str) -> str:
        try:
            return find_name(wanted, self.names, flag)
        except InputError as error:
            raise InputError(f"{error}{self._doubt_about_names()}") from None

    def _doubt_about_names(self) -> str:
        words = (name.split() for name in self.names)
        if any(len(each) > 1 and all(map(is_figure, each)) for each in words):
            return " If spaces part those numbers, add --separator space."
        if self.encoding is not None:
            return f" If those are garbled, name the --encoding, which is not {self.encoding}."
        return ""

    def possible_targets(self) -> list[str]:
        """Not an index that pandas stored, nor an entry of an embedding."""
        widths = Counter(self.entries.values())
        return [
            name
            for name in self.names
            if not is_stored_index(name) and widths[self.entries.get(name, "")] < 2
        ]

    def with_lists_expanded(self) -> "Table":
        frame, entries, faults = expand_vectors(self.frame, self.place)
        require_shape(self.source, *frame.shape, is_table=True)
        return replace(
            self,
            frame=frame,
            entries={str(entry): str(name) for entry, name in entries.items()},
            unused_lists={str(name): reason for name, reason in faults.items()},
        )

    def notes_on_encoding(self) -> list[str]:
        if self.encoding is None:
            return []
        return [f"Decoded {self.source} as {self.encoding} (see --encoding)."]

    def number_reader(self) -> NumberReader:
        # Where the comma is the decimal mark, spreadsheets separate by something else.
        return NumberReader(
            self.frame, self.decimal, may_guess=self.separator == ",", missing=self.missing
        )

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
