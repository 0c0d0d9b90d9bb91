"""Several feature sets for the same labels."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from curvecast.records.comparison import ComparisonRecord
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.report.answer import Answer
from curvecast.report.comparison_words import comparison_answer
from curvecast.report.sheets import comparison_sheet
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.results.result import PIPE_WIDTH, Result, frame_as_html, frame_as_text
from curvecast.words import inert

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Comparison(ComparisonRecord, Result):
    """A curve for each name, and which of them wins at which size."""

    curves: Mapping[str, Curve]
    plans: Mapping[str, Plan]

    @property
    def answer(self) -> Answer:
        return comparison_answer(self)

    def verdicts(self) -> list[str]:
        """The decision, and then who wins where, in sentences."""
        return self.sentences()

    def tables(self, width: int = PIPE_WIDTH) -> str:
        return comparison_sheet(self).text(width)

    def points(self) -> list[dict[str, Any]]:
        return [
            {"name": name, **point, "best": name == best, "clear": name == best and bool(clear)}
            for name, curve in self.curves.items()
            for point, best, clear in zip(curve.points(), self.best, self.clear, strict=True)
        ]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each feature set and size."""
        import pandas as pd

        return pd.DataFrame(self.points())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from curvecast.report.plots import plot_curves

        return plot_curves(ax, *self._drawn())

    def _drawn(self) -> tuple[Mapping[Any, CurveRecord], PlanRecord | None]:
        return self.curves, next(iter(self.plans.values()), None)

    def _side_by_side(self) -> tuple[list[str], "pd.DataFrame"]:
        import pandas as pd

        first = self.first
        shown = {name: first.judge.shown(curve.test_error) for name, curve in self.curves.items()}
        index = pd.Index(self.n, name="n")
        if first.groups is not None:
            groups = first.groups.round().astype(int)
            index = pd.MultiIndex.from_arrays([self.n, groups], names=["n", "groups"])
        frame = pd.DataFrame(shown, index=index).rename(columns=lambda name: inert(str(name)))
        return [*self.sentences(), f"Comparison: {first.judge.noun}"], frame

    def __repr__(self) -> str:
        return frame_as_text(*self._side_by_side(), index=True)

    def _repr_html_(self) -> str:
        return frame_as_html(*self._side_by_side(), index=True)
