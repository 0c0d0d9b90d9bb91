"""The unlabelled rows, of which only those that are needed are ever read."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse

from curvecast.arrays import Floats, Indices, Mask
from curvecast.data.audit.state import AS_THE_GROUPS, Audit
from curvecast.data.containers import is_frame
from curvecast.data.rows import rows_of, stacked
from curvecast.errors import InputError
from curvecast.forecasting.steps import matched_by_name
from curvecast.sampling.survey import fingerprints

_KEPT_BITS = 32
_NATURAL_REPEATS = 0.1
"""Where this share of the labelled rows repeats another, as a few categories do, that is chance."""


class Pool:
    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._rows = audit.rows.unlabelled
        self._X = X = audit.rows.X
        shape: Any = self._rows.shape if hasattr(self._rows, "shape") else (len(self._rows),)
        self._count = int(shape[0])
        is_by_name = is_frame(X) and is_frame(self._rows)
        own: Any = getattr(X, "shape", ())
        if self._count and not is_by_name and len(own) == 2:
            if len(shape) != 2:
                raise InputError(f"unlabelled must be a matrix like X, but its shape is {shape}.")
            if shape[1] != own[1]:
                raise InputError(f"X has {own[1]:,} columns, but unlabelled has {shape[1]:,}.")

    def __len__(self) -> int:
        return self._count

    def rows(self, positions: Any) -> Any:
        """In the form of X. The positions may be a slice."""
        if isinstance(self._rows, list | tuple):
            positions = np.arange(len(self))[positions]
        rows = rows_of(self._rows, positions)
        if hasattr(rows, "compute"):
            rows = rows.compute()
        if not is_frame(self._X):
            return rows.to_numpy() if is_frame(rows) else rows
        if not is_frame(rows):
            import pandas as pd

            rows = rows.toarray() if sparse.issparse(rows) else rows
            return pd.DataFrame(rows, columns=self._X.columns)
        unused = [name for name in self._unused if name not in rows.columns]
        rows = rows.reindex(columns=[*rows.columns, *unused])
        return matched_by_name("unlabelled", rows, self._X.columns)

    def sample(self, most: int) -> Indices:
        """Rising, and even, since the rows may be sorted."""
        return np.linspace(0, len(self) - 1, min(most, len(self))).astype(int)

    def are_no_copies(self, positions: Indices) -> Mask:
        """Which of these rows equal neither a labelled row, nor an earlier one of them."""
        count = len(self._audit.targets)
        both = stacked(rows_of(self._X, np.arange(count)), self.rows(positions))
        # Where features repeat by nature, an identifier may still tell a copy.
        views = [both.drop(columns=self._unused), both[self._shared]] if is_frame(both) else [both]
        for keys in map(_keys_of, views):
            own = keys[self._audit.trained]
            if self._audit.items or len(np.unique(own)) > (1 - _NATURAL_REPEATS) * len(own):
                firsts = np.unique(keys, return_index=True)[1]
                return np.isin(count + np.arange(len(positions)), firsts)
        return np.ones(len(positions), bool)

    def groups(self, positions: Indices) -> Indices | None:
        """Numbered from 0, if a column holds them. A row without one is a group of its own."""
        named = [name for name, why in self._audit.left_out.items() if why == AS_THE_GROUPS]
        names = [name for name in named if name in getattr(self._rows, "columns", ())]
        if not names:
            return None
        cells = self._rows[names[0]].iloc[positions]
        codes = cells.mask(cells == "").factorize()[0]
        return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)

    @property
    def _unused(self) -> list[Hashable]:
        return list(self._audit.left_out)

    @property
    def _shared(self) -> list[Hashable]:
        """The columns that a row has alike before and after it is labelled."""
        own = getattr(self._rows, "columns", self._X.columns)
        return [name for name in self._X if name in own and self._has_cells(name)]

    def _has_cells(self, name: Hashable) -> bool:
        if not is_frame(self._rows):
            return True
        cells = self._rows[name]
        return bool((cells.notna() & (cells != "")).any())


def _keys_of(rows: Any) -> Any:
    """A number for each row, which rows share that differ only in last digits or letter case."""
    if sparse.issparse(rows):
        return rows @ np.random.default_rng(0).standard_normal(rows.shape[1])
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf":
        return fingerprints(_rounded(rows.reshape(len(rows), -1)))
    import pandas as pd

    frame = rows if is_frame(rows) else pd.DataFrame({"item": list(rows)})
    columns = [
        _rounded(column.to_numpy(float, na_value=np.nan))
        if column.dtype.kind in "biuf"
        else column.map(lambda cell: " ".join(str(cell).casefold().split())).factorize()[0]
        for _, column in frame.items()
    ]
    return pd.util.hash_pandas_object(
        pd.DataFrame(dict(enumerate(columns))), index=False
    ).to_numpy()


def _rounded(values: Any) -> Floats:
    """A spreadsheet keeps 15 digits."""
    mantissas, exponents = np.frexp(np.nan_to_num(values.astype(float), nan=np.pi))
    return np.ldexp(np.round(np.ldexp(mantissas, _KEPT_BITS)), exponents - _KEPT_BITS)
