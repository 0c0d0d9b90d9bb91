"""Several feature sets for the same labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Mask
from curvecast.data.audit.finding import Finding
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.words import joined


class Crossing(NamedTuple):
    n: int
    before: str
    after: str
    clear: bool
    """Whether each of the two is ahead by more than the noise, somewhere on its own side."""


class Standing(NamedTuple):
    """At one size: the name with the least error, and those within the noise of it."""

    n: int
    leader: str | None
    rivals: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ComparisonRecord:
    curves: Mapping[str, CurveRecord]
    plans: Mapping[str, PlanRecord]
    """Empty without a goal."""
    best: tuple[str | None, ...]
    """The name with the least error, at each size."""
    rivals: tuple[tuple[str, ...], ...]
    """The names that are within the noise of the best, at each size."""
    crossings: tuple[Crossing, ...]
    """Where the lead changes hands."""
    finish: Standing | None = None
    """Where the first curve meets the goal, or at the labels in hand if it does by then."""

    @property
    def first(self) -> CurveRecord:
        """The curves share their sizes, their labels and their metric."""
        return next(iter(self.curves.values()))

    @property
    def n(self) -> NDArray[Any]:
        return self.first.n

    @property
    def clear(self) -> Mask:
        """Where the best leads every other by more than the noise."""
        pairs = zip(self.best, self.rivals, strict=True)
        return np.array([best is not None and not rivals for best, rivals in pairs])

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those of all the curves. One that not all of them have names its own."""
        names: dict[Finding, list[str]] = {}
        strong: dict[tuple[str, ...], Finding] = {}
        for name, curve in self.curves.items():
            for finding in curve.findings:
                if finding.kind == "strong_column":  # Once is enough, though its figures differ.
                    finding = strong.setdefault(finding.columns, finding)
                names.setdefault(finding, []).append(name)
        return tuple(
            each
            if len(own) == len(self.curves)
            else replace(each, text=f"In {joined(own)}: {each.text}")
            for each, own in names.items()
        )

    def standings(self) -> list[Standing]:
        """One for each size, as the sizes rise."""
        order = np.argsort(self.n).tolist()
        return [Standing(int(self.n[k]), self.best[k], self.rivals[k]) for k in order]
