"""Several feature sets for the same labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curvecast.arrays import Mask
from curvecast.data.tables.names import inert
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.results.tabular import paragraphs

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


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
    rivals: tuple[tuple[str, ...], ...] | None = None
    """The names that are within the noise of the best, at each size."""
    finish: Standing | None = None
    """Where the first curve meets the goal, or at the labels in hand if it does by then."""

    @property
    def n(self) -> NDArray[Any]:
        return next(iter(self.curves.values())).n

    def standings(self) -> list[Standing]:
        """One for each size, as the sizes rise."""
        order = np.argsort(self.n).tolist()
        return [Standing(int(self.n[k]), self.best[k], self._rivals_at(k)) for k in order]

    def _rivals_at(self, index: int) -> tuple[str, ...]:
        if self.rivals is not None:
            return self.rivals[index]
        if self.clear[index]:
            return ()
        # The first release did not keep them. The runner-up is the likeliest.
        others = (name for name in self.curves if name != self.best[index])
        return (min(others, key=lambda name: self.curves[name].test_error[index]),)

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
        if plan := next(iter(self.plans.values()), None):
            mark_goal(ax, plan.curve.gauge, plan.goal, None)
        return ax

    def save(self, path: str | PathLike[str]) -> None:
        """As the command's JSON, which `load` reads."""
        from curvecast.results.records import comparison_record, save

        save(path, comparison_record(self))

    def verdicts(self) -> list[str]:
        """The decision, and then who wins where, in sentences."""
        from curvecast.results.comparison_words import comparison_answer

        return comparison_answer(self).sentences()

    def _side_by_side(self) -> "pd.DataFrame":
        import pandas as pd

        shown = {name: curve.gauge.shown(curve.test_error) for name, curve in self.curves.items()}
        first = next(iter(self.curves.values()))
        index = pd.Index(self.n, name="n")
        if first.groups is not None:
            groups = first.groups.round().astype(int)
            index = pd.MultiIndex.from_arrays([self.n, groups], names=["n", "groups"])
        return pd.DataFrame(shown, index=index).rename(columns=lambda name: inert(str(name)))

    def _heading(self) -> str:
        return f"Comparison: {next(iter(self.curves.values())).gauge.name}"

    def __repr__(self) -> str:
        table = self._side_by_side().to_string(max_rows=30, float_format="{:.5g}".format)
        return "\n".join([*self.verdicts(), self._heading(), table])

    def _repr_html_(self) -> str:
        table = self._side_by_side().to_html(max_rows=60, float_format="{:.5g}".format)
        return paragraphs([*self.verdicts(), self._heading()]) + table
