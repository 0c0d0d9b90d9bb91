"""The rows to label next, and their file."""

import os
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from curvecast.arrays import Indices, Mask
from curvecast.data.at_random import MARK, find_mark
from curvecast.data.audit.finding import Finding
from curvecast.data.rows import Origin
from curvecast.errors import InputError
from curvecast.replacing import as_path, replacing
from curvecast.report.answer import Answer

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
    pool: int
    is_by_doubt: bool
    cells: "pd.DataFrame"
    labels: tuple[Hashable, ...]
    separator: str
    origin: Origin | None

    def __len__(self) -> int:
        return len(self.rows)

    def sentences(self) -> list[str]:
        drawn = int(self.at_random.sum())
        kind = "the model is unsure of" if self.is_by_doubt else "are unlike those that you have"
        headline = (
            f"Label these {len(self):,} of the {self.pool:,} unlabelled rows: "
            f"{len(self) - drawn:,} that {kind}, and {drawn:,} at random."
        )
        advice = (
            f"Then add them to your labelled rows, and keep {MARK}: only the random rows can tell "
            "how good the model is."
        )
        return Answer("outlook", headline, [advice]).with_findings(self.findings, []).sentences()

    def to_frame(self) -> "pd.DataFrame":
        """The rows' own columns, an empty label, and `at_random` as 1 or 0."""
        frame = self.cells.copy()
        for name in self.labels:
            frame[name] = np.nan
        frame[find_mark(frame.columns) or MARK] = self.at_random.astype(int)
        return frame

    def save(self, path: str | PathLike[str]) -> None:
        """As CSV in UTF-8, with the separator of the file that the rows were read from."""
        from curvecast.data.tables.formulas import as_inert_table

        target = as_path(path)
        self._protect(target)
        with replacing(target) as draft:
            as_inert_table(self.to_frame()).to_csv(draft, sep=self.separator, index=False)

    def _protect(self, target: Path) -> None:
        if self.origin is None or not target.is_file():
            return
        given = (self.origin.path, *self.origin.other_paths)
        inputs = [Path(each) for each in given if os.path.exists(each)]  # noqa: PTH110
        if any(map(target.samefile, inputs)):
            raise InputError(f"{target} would overwrite an input file.")
        is_newer = all(target.stat().st_mtime > each.stat().st_mtime for each in inputs)
        if is_newer and self._holds_labels(target):
            raise InputError(
                f"{target} holds labels that are newer than your labelled rows. Add them to "
                "those first, or name another file."
            )

    def _holds_labels(self, path: Path) -> bool:
        import pandas as pd

        with suppress(ValueError, OSError):  # Then it is no batch.
            earlier: Any = pd.read_csv(path, sep=self.separator, encoding_errors="replace")
            is_batch = find_mark(earlier.columns) is not None
            return is_batch and bool(earlier.filter(self.labels).notna().any(axis=None))
        return False

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def __repr__(self) -> str:
        return f"Batch: {self}"
