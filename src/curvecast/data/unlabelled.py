"""Whether unlabelled rows are plainly from another population than the labelled ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curvecast.arrays import Floats
from curvecast.checks import with_dense_chunks
from curvecast.data.dense import as_features
from curvecast.errors import InputError, warn

_MOST_ROWS = 2000
_MOST_VALUES = 10_000_000
_PLAIN_LEAD = 0.15
"""Of a ranking that tells the two apart, over the half that chance gives."""
_SURE_DEVIATIONS = 4


def check_population(X: Any, unlabelled: Any) -> None:
    X = _as_rows("X", X)
    extra = _as_rows("unlabelled", unlabelled)
    if extra.shape[1] != X.shape[1]:
        raise InputError(f"X has {X.shape[1]:,} columns, but unlabelled has {extra.shape[1]:,}.")
    labelled, extra = _sample(X), _sample(extra)
    if sparse.issparse(labelled) or sparse.issparse(extra):
        # Made dense together, so that both get the same columns.
        parts = [sparse.csr_array(each) for each in (labelled, extra)]
        labelled, extra = np.split(
            as_features(sparse.vstack(parts), "unlabelled"), [parts[0].shape[0]]
        )
    if _differ(as_features(labelled), as_features(extra, "unlabelled")):
        warn(
            "The unlabelled rows are plainly from another population than the labelled ones. If "
            "they are what the model will meet, label some, and pass those as test."
        )


def _sample(rows: Any) -> Any:
    """They may be sorted, so it takes them evenly."""
    count = rows.shape[0]
    most = _MOST_ROWS if sparse.issparse(rows) else min(_MOST_ROWS, _MOST_VALUES // rows.shape[1])
    chosen = rows[np.linspace(0, count - 1, min(most, count)).astype(int)]
    return chosen if sparse.issparse(chosen) else np.asarray(chosen)


def _as_rows(name: str, rows: Any) -> Any:
    """A matrix. One on disk or on a cluster is left unread, since few of its rows are needed."""
    if sparse.issparse(rows):
        return sparse.csr_array(rows)
    is_elsewhere = isinstance(rows, np.memmap) or hasattr(rows, "compute_chunk_sizes")
    if not is_elsewhere or rows.ndim != 2 or rows.size == 0:
        return as_features(rows, name)
    return with_dense_chunks(rows.compute_chunk_sizes() if np.isnan(rows.size) else rows)


def _differ(labelled: NDArray[Any], unlabelled: NDArray[Any]) -> bool:
    """Half of each set gives a direction and a centre. The other halves are ranked by them."""
    rng = np.random.default_rng(0)
    sets = [rows[rng.permutation(len(rows))] for rows in (labelled, unlabelled)]
    if min(map(len, sets)) < 10:
        return False
    guides = [rows[::2].astype(float) for rows in sets]
    spread = np.vstack(guides).std(axis=0)
    spread = np.maximum(spread, np.median(spread) / 10 or spread.mean() or 1.0)
    first, second = (rows.mean(axis=0) for rows in guides)
    ranked = [(rows[1::2] - (first + second) / 2) / spread for rows in sets]
    along = [rows @ ((second - first) / spread) for rows in ranked]
    distances = [np.vecdot(rows, rows) for rows in ranked]
    noise = np.sqrt((1 / len(ranked[0]) + 1 / len(ranked[1])) / 12)
    lead = max(_lead(*along), abs(_lead(*distances)))
    return bool(lead > max(_PLAIN_LEAD, _SURE_DEVIATIONS * noise))


def _lead(first: Floats, second: Floats) -> float:
    """The chance that one of the second is the larger of a pair, less a half."""
    return float(np.sign(second[:, None] - first).mean() / 2)
