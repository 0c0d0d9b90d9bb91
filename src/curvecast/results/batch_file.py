"""The file of a batch. It replaces neither an input, nor labels that exist nowhere else."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from curvecast.arrays import Mask
from curvecast.data.at_random import as_at_random, find_mark
from curvecast.data.rows import BatchLayout, Origin
from curvecast.errors import InputError
from curvecast.replacing import replacing

_SUFFIXES = (".csv", ".tsv", ".txt", "")


class BatchFile(NamedTuple):
    labels: list[Any]
    separator: str
    encoding: str
    inputs: list[Path]
    known_marks: bytes
    """Those of the labelled rows, in their order."""

    @classmethod
    def of(cls, layout: BatchLayout, origin: Origin | None, marks: Mask | None) -> "BatchFile":
        inputs = [Path(each) for each in (origin.path, *origin.other_paths)] if origin else []
        known = b"" if marks is None else marks.tobytes()
        return cls(list(layout.labels), layout.separator, layout.encoding, inputs, known)

    def write(self, frame: Any, path: Path) -> None:
        from curvecast.data.tables.formulas import as_inert_table

        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"A batch is written as CSV, so {path} must end in .csv.")
        if path.is_file():
            if any(each.exists() and path.samefile(each) for each in self.inputs):
                raise InputError(f"{path} would overwrite an input file.")
            if self._holds_new_labels(path):
                raise InputError(
                    f"{path} holds labels that seem not to be among your labelled rows yet. Add "
                    "them to those, or name another file."
                )
        text = as_inert_table(frame).to_csv(sep=self.separator, index=False)
        try:
            content = text.encode(self.encoding)
        except UnicodeError:  # The unlabelled rows came in another encoding.
            content = text.encode()
        with replacing(path) as draft:
            draft.write_bytes(content)

    def _holds_new_labels(self, path: Path) -> bool:
        """A batch's marks are shuffled, so their order tells whether it has been added."""
        import pandas as pd

        with suppress(ValueError, OSError):  # Then it is no batch.
            reading: dict[str, Any] = {"encoding": self.encoding, "encoding_errors": "replace"}
            earlier = pd.read_csv(path, sep=self.separator, **reading)
            mark = find_mark(earlier.columns)
            if mark is None:
                return False
            has_label = earlier.filter(self.labels).notna().any(axis=1)
            marks = as_at_random(earlier[mark], len(earlier))
            marks = np.ones(len(earlier), bool) if marks is None else marks
            return marks[has_label].tobytes() not in self.known_marks
        return False
