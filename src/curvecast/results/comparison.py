"""Several feature sets for the same labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Mask
from curvecast.data.tables.names import inert
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Crossing(NamedTuple):
    n: int
    before: str
    after: str
    clear: bool
    """Whether each of the two is ahead by more than the noise, somewhere on its own side."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison:
    curves: Mapping[str, Curve]
    plans: Mapping[str, Plan]
    """Empty without a goal."""
    best: tuple[str | None, ...]
    """The name with the least error, at each size."""
    clear: Mask
    """Where it leads every other by more than the noise."""
    crossings: tuple[Crossing, ...]
    """Where the lead changes hands."""

    @property
    def n(self) -> NDArray[Any]:
        return next(iter(self.curves.values())).n

    def to_frame(self) -> "pd.DataFrame":
        """A row for each feature set and size."""
        import pandas as pd

        frames = []
        for name, curve in self.curves.items():
            best = np.array([name == each for each in self.best])
            columns = {"name": name, **curve.columns(), "best": best, "clear": best & self.clear}
            frames.append(pd.DataFrame(columns))
        return pd.concat(frames, ignore_index=True)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from curvecast.results.plots import mark_goal

        for name, curve in self.curves.items():
            ax = curve.plot(ax, label=str(name))
        assert ax is not None
        return mark_goal(ax, next(iter(self.plans.values())).goal, None) if self.plans else ax

    def verdicts(self) -> list[str]:
        """Who wins where, in sentences."""
        lines = []
        for (name, clear), run in groupby(
            np.argsort(self.n), lambda k: (self.best[k], self.clear[k])
        ):
            first, *rest = (f"{self.n[k]:,}" for k in run)
            where = f"From {first} to {rest[-1]}" if rest else f"At {first}"
            verb = "wins" if clear else "is level with the next, within the noise"
            if name is not None:
                lines.append(f"{where} samples, {name} {verb}.")
        for n, before, after, clear in self.crossings:
            doubt = "" if clear else ", though that may be noise"
            lines.append(f"{after} overtakes {before} near {n:,} samples{doubt}.")
        lines += [f"{name}: {plan}" for name, plan in self.plans.items()]
        return [inert(line) for line in lines]

    def _errors(self) -> "pd.DataFrame":
        import pandas as pd

        errors = {name: curve.test_error for name, curve in self.curves.items()}
        table = pd.DataFrame(errors, index=pd.Index(self.n, name="n"))
        return table.rename(columns=lambda name: inert(str(name)))

    def __repr__(self) -> str:
        table = self._errors().to_string(max_rows=30, float_format="{:.5g}".format)
        return "\n".join(
            [f"Comparison: {next(iter(self.curves.values())).metric}", table, *self.verdicts()]
        )

    def _repr_html_(self) -> str:
        table = self._errors().to_html(max_rows=60, float_format="{:.5g}".format)
        return table + "".join(f"<p>{escape(line)}</p>" for line in self.verdicts())
