"""The rows to label next."""

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from curvecast.arrays import Indices, Mask
from curvecast.data.at_random import MARK, find_mark
from curvecast.data.audit.finding import Finding
from curvecast.replacing import as_path
from curvecast.results.batch_file import BatchFile

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Batch:
    """The rows to label next, in shuffled order."""

    rows: Indices
    """Their positions in `unlabelled`."""
    at_random: Mask
    """Which of them were drawn at random."""
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    """What was read, left out, imputed and encoded, a sentence each."""
    _sentences: tuple[str, ...]
    _cells: "pd.DataFrame"
    _file: BatchFile

    def __len__(self) -> int:
        return len(self.rows)

    def sentences(self) -> list[str]:
        return list(self._sentences)

    def to_frame(self) -> "pd.DataFrame":
        """The rows' own columns, an empty label, and `at_random` as 1 or 0."""
        frame = self._cells.copy()
        for name in self._file.labels:
            frame[name] = np.nan
        frame[find_mark(frame.columns) or MARK] = self.at_random.astype(int)
        return frame

    def save(self, path: str | PathLike[str]) -> None:
        """As CSV, with the separator and the encoding of the file that the rows were read from."""
        self._file.write(self.to_frame(), as_path(path))

    def __str__(self) -> str:
        return " ".join(self._sentences)

    def __repr__(self) -> str:
        return f"Batch: {self}"
