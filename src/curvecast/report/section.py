"""What a page shows of one set of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curvecast.arrays import Floats
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord

OWN_COLUMN = 2
"""Of a `PenaltyGrid`: the one with the curve's own penalties and errors."""


class PenaltyGrid(NamedTuple):
    n: Floats
    lam: Floats
    """With `errors`, a row for each size, and a column for each penalty."""
    errors: Floats


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str
    curve: CurveRecord
    plan: PlanRecord | None
    goals: Sequence[PlanRecord]
    """For other goals and the plan's own, the easiest first."""
    penalties: PenaltyGrid | None = None
    variances: Floats | None = None
    code: str = ""
