"""One self-contained page. It has no script, and fetches nothing."""

from collections.abc import Sequence

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from curvecast.arrays import TINY, Floats
from curvecast.data.tables.names import inert
from curvecast.forecasting.cautions import NO_SIGNAL
from curvecast.forecasting.overview import OWN_COLUMN
from curvecast.report import sheets
from curvecast.report.charts import curve_chart, spectrum_chart
from curvecast.report.section import Section
from curvecast.results.answer import Answer
from curvecast.results.comparison import Comparison
from curvecast.results.curve_words import for_scale, model_name
from curvecast.results.words import Price, capitalised, figure


def page(
    title: str,
    answer: Answer,
    sections: Sequence[Section],
    *,
    comparison: Comparison | None = None,
    price: Price | None = None,
    warnings: Sequence[str] = (),
    command: str = "",
    version: str = "",
) -> str:
    templates = Environment(
        loader=PackageLoader("curvecast.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"figure": figure, "capitalised": capitalised}
    templates.globals |= {"sheets": sheets, "shades": _shades, "OWN_COLUMN": OWN_COLUMN}
    first = sections[0].curve
    measured = {each.name: each.measured for each in sections}
    told = [" ".join(alarm) for each in sections for alarm in each.curve.alarms]
    if answer.state == "noise":
        told.append(NO_SIGNAL)
    text = templates.get_template("page.html").render(
        title=title,
        answer=answer,
        sections=sections,
        gauge=first.gauge,
        model=model_name(first),
        for_scale=for_scale(first),
        price=price,
        side_by_side=comparison and sheets.comparison_sheet(comparison, measured),
        goals=_goals(sections, price),
        curve_chart=curve_chart(sections),
        spectrum_chart=spectrum_chart(sections),
        warnings=[each for each in warnings if not each.endswith(tuple(told))],
        command=command,
        version=version,
    )
    return inert(text)


def _goals(sections: Sequence[Section], price: Price | None) -> sheets.Sheet | None:
    first = sections[0]
    if not first.goals:
        return None
    own = first.plan.goal if first.plan else None
    if len(sections) == 1:
        return sheets.goals_sheet(first.goals, own, price)
    return sheets.goals_by_set_sheet({each.name: each.goals for each in sections}, own)


def _shades(errors: Floats) -> Floats:
    """From 0 for the worst of a table's errors to 1 for the best."""
    known = np.isfinite(errors)
    logs = np.log(np.where(known, errors, errors[known].max(initial=0)).clip(TINY))
    return np.round((logs.max() - logs) / (np.ptp(logs) or 1), 2)
