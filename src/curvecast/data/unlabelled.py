"""Whether unlabelled rows are plainly from another population than the labelled ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Floats

_PLAIN_LEAD = 0.15
"""Of a ranking that tells the two apart, over the half that chance gives."""
_SURE_DEVIATIONS = 4


def differ(labelled: NDArray[Any], unlabelled: NDArray[Any], leeway: float) -> bool:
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
    lead = max(lead_of(*along), abs(lead_of(*distances)))
    return lead - leeway > max(_PLAIN_LEAD, clear_lead(*map(len, ranked)))


def clear_lead(first: int, second: int) -> float:
    """One that two samples of these sizes from one population do not show."""
    return _SURE_DEVIATIONS * float(np.sqrt((1 / first + 1 / second) / 12))


def lead_of(first: Floats, second: Floats) -> float:
    """The chance that one of the second is the larger of a pair, less a half."""
    return float(np.sign(second[:, None] - first).mean() / 2)
