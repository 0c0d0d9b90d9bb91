"""Whether unlabelled rows are plainly from another population than the labelled ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats
from curvecast.errors import warn

_MOST_ROWS = 2000
_PLAIN_LEAD = 0.15
"""Of a ranking that tells the two apart, over the half that chance gives."""
_SURE_DEVIATIONS = 4


def if_alike(pooled: NDArray[Any] | None, labelled: int) -> NDArray[Any] | None:
    """`pooled` has the labelled rows first. It is left out, with a warning, if the rest differ."""
    if pooled is None or not _differ(pooled[:labelled], pooled[labelled:]):
        return pooled
    warn(
        "The unlabelled rows are plainly from another population than the labelled ones, so they "
        "are left out. If they are what the model will meet, label some, and pass those as test."
    )
    return None


def _differ(labelled: NDArray[Any], unlabelled: NDArray[Any]) -> bool:
    """Half of each set gives a direction and a centre. The other halves are ranked by them."""
    rng = np.random.default_rng(0)
    sets = [rows[rng.permutation(len(rows))[:_MOST_ROWS]] for rows in (labelled, unlabelled)]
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
