"""A learning curve, whether solved, forecast or measured."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from curvecast.errors import ConvergenceWarning, warn
from curvecast.records.curve import CurveRecord
from curvecast.report.answer import Answer
from curvecast.report.curve_words import heading, outlook
from curvecast.report.terminal import curve_tables
from curvecast.results.result import PIPE_WIDTH, Result, frame_as_html, frame_as_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Curve(CurveRecord, Result):
    """The error at each size. The arrays are read-only, and those that do not apply are None."""

    @property
    def answer(self) -> Answer | None:
        return None if self.low is None else outlook(self)

    def tables(self, width: int = PIPE_WIDTH) -> str:
        return curve_tables(self, None, width)

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the error, or the score, against n: a line, or points for real training."""
        from curvecast.report.plots import plot_curve

        return plot_curve(ax, self, label)

    def _drawn(self) -> tuple[Mapping[str | None, CurveRecord], None]:
        return {None: self}, None

    def _shown(self) -> "pd.DataFrame":
        """Without the columns that do not apply."""
        frame = self.to_frame()
        return frame.drop(columns=["lam", "train_error"]) if self.method == "scores" else frame

    def __repr__(self) -> str:
        return frame_as_text(heading(self), self._shown())

    def _repr_html_(self) -> str:
        return frame_as_html(heading(self), self._shown())


def warn_of_failures(curve: Curve, remedy: str, causes: Collection[str] = ()) -> Curve:
    """The `causes` may come from a user's estimator, and so may quote cells."""
    failed = curve.n[~curve.converged]
    if len(failed):
        listed = ", ".join(f"{n:g}" for n in failed[:5]) + (", …" if len(failed) > 5 else "")
        message = (
            f"{len(failed)} of {len(curve)} points did not converge (n = {listed}), and are NaN."
        )
        private = f"The cause: {'; '.join(sorted(causes))}." if causes else ""
        warn(f"{message} {remedy}".strip(), ConvergenceWarning, private=private)
    return curve
