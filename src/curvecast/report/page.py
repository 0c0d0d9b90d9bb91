"""One self-contained page. It has no script, and fetches nothing."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

import numpy as np

from curvecast.arrays import TINY, Floats
from curvecast.records.comparison import ComparisonRecord
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.report import sheets
from curvecast.report.answer import Answer
from curvecast.report.chart import Chart, widest
from curvecast.report.comparison_words import shared_model
from curvecast.report.curve_words import for_scale, model_name
from curvecast.report.goal_sheets import goals_sheet
from curvecast.report.plan_facts import is_trivial, rounded_total
from curvecast.report.plan_words import curves_by_model
from curvecast.report.plots import spectrum_figure, spread_ranks, whole_figure
from curvecast.report.section import OWN_COLUMN, Section
from curvecast.words import capitalised, figure, for_shell, inert

_EXPLAINED_DIRECTIONS = 12


def page(
    answer: Answer,
    sections: Sequence[Section],
    comparison: ComparisonRecord | None,
    warnings: Sequence[str],
    command: Sequence[str],
) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("curvecast.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"figure": figure, "capitalised": capitalised}
    templates.globals |= {
        "sheets": sheets,
        "shades": _shades,
        "widest": widest,
        "OWN_COLUMN": OWN_COLUMN,
    }
    first = sections[0].curve
    text = templates.get_template("page.html").render(
        title=first.subject or "A learning curve",
        answer=answer,
        sections=sections,
        judge=first.judge,
        model=(shared_model(comparison) or "these models") if comparison else model_name(first),
        for_scale=for_scale(first),
        side_by_side=comparison and sheets.comparison_sheet(comparison),
        goals=goals_sheet(sections),
        drawn=list(_drawn(sections)),
        curve_chart=_curve_chart(_drawn(sections), sections[0].plan),
        spectrum_chart=_spectrum_chart(sections),
        warnings=warnings,
        command=" ".join(map(for_shell, command)),
        version=version("curvecast"),
    )
    return inert(text)


def _drawn(sections: Sequence[Section]) -> dict[str | None, CurveRecord]:
    """The curves of the chart, by their names. A plan's alternative is one of them."""
    plan = sections[0].plan
    if plan and plan.alternative:
        return curves_by_model(plan, plan.alternative)
    return {each.name: each.curve for each in sections}


def _curve_chart(curves: Mapping[str | None, CurveRecord], plan: PlanRecord | None) -> Chart:
    lines: dict[float, list[str]] = {}
    for name, curve in curves.items():
        judge = curve.judge
        for point in {point["n"]: point for point in curve.points()}.values():
            said = lines.setdefault(point["n"], [f"{point['n']:,} labels"])
            span = judge.span(point["low"], point["high"])
            said.append(f"{name}: {judge.number(point['test_error'])} ({span})")
            if point.get("measured") is not None:
                said.append(f"Trained: {sheets.trained(judge, point)}")
    if plan and plan.n and len(curves) == 1 and not is_trivial(plan):
        said = lines.setdefault(plan.n, [f"About {rounded_total(plan):,} labels"])
        said.append(f"Needed for {plan.curve.judge.goal_number(plan.goal)}")
    return Chart(whole_figure(curves, plan), lines)


def _spectrum_chart(sections: Sequence[Section]) -> Chart | None:
    spectra = {each.name: each.variances for each in sections if each.variances is not None}
    if len(spectra) < len(sections):
        return None
    ranks = spread_ranks(max(map(len, spectra.values())), _EXPLAINED_DIRECTIONS).tolist()
    lines = {rank: [f"Direction {rank:,}"] for rank in ranks}
    for name, variances in spectra.items():
        shares = np.cumsum(variances) / variances.sum()
        for rank in (rank for rank in ranks if rank <= len(variances)):
            lines[rank].append(
                f"{name if len(sections) > 1 else 'Variance'}: {figure(variances[rank - 1])} "
                f"({shares[rank - 1]:.0%} of all so far)"
            )
    return Chart(spectrum_figure(list(spectra.values())), lines)


def _shades(errors: Floats) -> Floats:
    """From 0 for the worst of a table's errors to 1 for the best."""
    known = np.isfinite(errors)
    logs = np.log(np.where(known, errors, errors[known].max(initial=0)).clip(TINY))
    return np.round((logs.max() - logs) / (np.ptp(logs) or 1), 2)
