"""Warnings about data on which a forecast misleads."""

import numpy as np

from curvecast.errors import warn
from curvecast.model.dataset import Dataset

_FINGERPRINT_COLUMNS = 32


def warn_of_twins(data: Dataset) -> None:
    twins = count_twins(data)
    if twins > 0.02 * len(data):
        warn(
            f"{twins:,} of {len(data):,} rows are duplicates of another row, label included. A "
            "held-out row whose twin is trained on flatters the forecast. Unless new data will "
            "repeat in the same way, drop them (--drop-duplicates on the command line)."
        )


def count_twins(data: Dataset) -> int:
    """Rows that repeat an earlier one. A few columns rule most out, before any is read whole."""
    rows = np.arange(len(data))
    step = max(data.X.shape[1] // _FINGERPRINT_COLUMNS, 1)
    for columns in (data.X[:, ::step], data.X):
        mixer = np.random.default_rng(0).standard_normal(columns.shape[1])
        # einsum treats every row alike, so equal rows get equal sums to the last bit.
        keys = np.einsum("ij,j->i", columns[rows], mixer) + 1j * data.labels[rows]
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        rows = rows[sizes[group] > 1]
    return int((sizes - 1).sum())
