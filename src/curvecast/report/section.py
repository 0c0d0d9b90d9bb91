"""What a page shows of one set of features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from curvecast.arrays import Floats
from curvecast.forecasting.overview import PenaltyGrid
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str
    curve: Curve
    plan: Plan | None = None
    measured: Curve | None = None
    goals: Sequence[Plan] = ()
    """For other goals and the plan's own, the easiest first."""
    penalties: PenaltyGrid | None = None
    variances: Floats | None = None
    code: str = ""
    notes: Sequence[str] = ()
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The columns, by the reason."""
