"""How many labels a goal needs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.report.answer import Answer
from curvecast.report.plan_words import curves_by_model, plan_answer
from curvecast.report.terminal import curve_tables
from curvecast.results.curve import Curve
from curvecast.results.result import PIPE_WIDTH, Result, frame_as_html

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Plan(PlanRecord, Result):
    """How many labels a goal needs, with the curve that says so."""

    curve: Curve
    alternative: "Plan | None"

    @property
    def answer(self) -> Answer:
        return plan_answer(self)

    def tables(self, width: int = PIPE_WIDTH) -> str:
        return curve_tables(self.curve, self, width)

    def points(self) -> list[dict[str, Any]]:
        return self.curve.points()

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([self.facts()])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the curve, the goal, and the size at which they meet."""
        from curvecast.report.plots import plot_curves

        return plot_curves(ax, *self._drawn())

    def _drawn(self) -> tuple[Mapping[str | None, CurveRecord], PlanRecord]:
        if self.alternative is None:
            return {None: self.curve}, self
        return curves_by_model(self, self.alternative), self

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def __repr__(self) -> str:
        return f"Plan ({self.status}): {self}"

    def _repr_html_(self) -> str:
        return frame_as_html(self.sentences(), self.to_frame())
