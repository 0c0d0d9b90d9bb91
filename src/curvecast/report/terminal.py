"""A result as the command prints it."""

from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.report import sheets
from curvecast.report.code import model_line, training_size
from curvecast.report.curve_words import for_scale
from curvecast.words import inert


def curve_tables(curve: CurveRecord, plan: PlanRecord | None, width: int) -> str:
    if curve.low is None:
        return sheets.solved_sheet(curve).text(width)
    parts = [f"{sheets.forecast_sheet(curve).text(width)}\n{for_scale(curve)}".rstrip("\n")]
    if gains := sheets.gains_sheet(curve):
        parts.append(gains.text(width))
    if n := training_size(curve, plan):
        parts.append(f"The model for {n:,} labels (a report has the whole code):")
        parts[-1] += f"\n{inert(model_line(curve, n))}"
    return "\n\n".join(parts)
