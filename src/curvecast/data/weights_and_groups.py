"""What users say of each row besides its label: its weight, and its group."""

from typing import Any

import numpy as np

from curvecast.arrays import Floats, Indices
from curvecast.checks import as_array, as_floats, require_each
from curvecast.errors import InputError

_FEWEST_GROUPS = 3


def as_sample_weight(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weight = as_floats("sample_weight", sample_weight)
    _require_one_a_row("sample_weight", len(weight), rows)
    require_each("sample_weight", weight, weight >= 0, "zero or positive")
    if not weight.any():
        raise InputError("sample_weight is zero throughout, so nothing would be trained on.")
    return weight


def as_groups(groups: Any, rows: int) -> Indices | None:
    """Numbered from 0, in the order of their first rows."""
    if groups is None:
        return None
    import pandas as pd

    if hasattr(groups, "detach"):
        groups = as_array("groups", groups)
    if isinstance(groups, pd.MultiIndex):
        groups = groups.to_flat_index()
    if np.ndim(groups) != 1:
        raise InputError(
            f'groups must hold one name for each row, as frame["patient"] does, but its shape is '
            f"{np.shape(groups)}."
        )
    codes, names = pd.factorize(pd.Series(groups))
    _require_one_a_row("groups", len(codes), rows)
    if (codes < 0).any():
        raise InputError(
            f"groups is missing in {np.sum(codes < 0):,} row(s), the first at position "
            f"{codes.argmin()}. Remove those rows, or give each a group of its own."
        )
    if len(names) < _FEWEST_GROUPS:
        raise InputError(
            f"groups has {len(names)} group(s). Holding whole groups out takes at least "
            f"{_FEWEST_GROUPS}; to score on one other group, pass it as test."
        )
    return codes


def _require_one_a_row(name: str, count: int, rows: int) -> None:
    if count != rows:
        raise InputError(f"{name} has {count:,} entries, but y has {rows:,} labels.")
