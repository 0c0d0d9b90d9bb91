"""One self-contained page. It has no script, and fetches nothing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from curvecast.arrays import TINY, Floats
from curvecast.forecasting.overview import Overview
from curvecast.learner.metrics import METRICS
from curvecast.report import advice
from curvecast.report.chart import Axis, Chart
from curvecast.report.records import points
from curvecast.report.text import band, inert, number, size, trained
from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan

_DRAWN_DIRECTIONS = 300
_EXPLAINED_DIRECTIONS = 25


class Section(NamedTuple):
    """One set of features."""

    name: str
    rows: int
    notes: Sequence[str]
    curve: Curve
    measured: Curve | None
    plan: Plan | None
    overview: Overview


def page(
    title: str,
    sections: Sequence[Section],
    comparison: Comparison | None,
    warnings: Sequence[str],
    command: str,
    version: str,
) -> str:
    templates = Environment(
        loader=PackageLoader("curvecast.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": number, "size": size, "band": band, "trained": trained}
    templates.globals |= {"advice": advice, "points": points, "shades": _shades}
    first = sections[0]
    if comparison:
        answer = [advice.comparison_answer(comparison), *comparison.verdicts()]
    else:
        answer = [
            *(first.plan.sentences() if first.plan else ()),
            advice.outlook(first.curve, first.rows),
        ]
    text = templates.get_template("page.html").render(
        title=title,
        answer=answer,
        sections=sections,
        curve_chart=_curve_chart(sections),
        spectrum_chart=_spectrum_chart(sections),
        warnings=warnings,
        command=command,
        version=version,
    )
    return inert(text)


def _curve_chart(sections: Sequence[Section]) -> Chart:
    curves = [each.curve for each in sections]
    plan = sections[0].plan
    measured = [each.measured.test_error for each in sections if each.measured]
    errors = np.hstack(
        [*(curve.test_error for curve in curves), *measured, plan.goal if plan else []]
    )
    errors = errors[np.isfinite(errors)]
    least = errors.min(initial=np.inf)
    most = errors.max(initial=0)
    # A band far wider than the curve would flatten it.
    limits = np.clip(np.array([[c.low, c.high] for c in curves]), least / 2, 1.5 * most)
    chart = Chart(
        Axis.around("Labelled samples", curves[0].n, is_log=True),
        Axis.around(
            METRICS[curves[0].metric].title,
            np.r_[errors, limits.ravel()],
            is_log=0 < 20 * least < most,
        ),
    )
    lines: dict[float, list[str]] = defaultdict(list)
    for colour, each in enumerate(sections):
        _draw_curve(chart, colour, each)
        for point in {point["n"]: point for point in points(each.curve, each.measured)}.values():
            said = lines[point["n"]]
            if not said:
                said.append(f"{size(point['n'])} samples")
            said.append(f"{each.name}: {number(point['test_error'], 3)} ({band(point)})")
            if point.get("measured") is not None:
                said.append(f"Trained: {trained(point)}")
    chart.explain(lines)
    chart.rule("baseline", curves[0].baseline, "Without features")
    if plan:
        chart.rule("goal", plan.goal, f"Goal: {plan.goal:g}")
    return chart


def _draw_curve(chart: Chart, colour: int, section: Section) -> None:
    frame = section.curve.to_frame().sort_values("n")
    n = frame["n"].to_numpy()
    error = frame["test_error"].to_numpy()
    known = frame.dropna(subset=["low", "high"])
    chart.draw(
        "band",
        colour,
        np.r_[known["n"], known["n"][::-1]],
        np.r_[known["low"], known["high"][::-1]],
    )
    inside = int(np.sum(n <= section.rows))
    chart.draw("line", colour, n[:inside], error[:inside])
    joint = max(inside - 1, 0)
    chart.draw("line beyond", colour, n[joint:], error[joint:])
    chart.mark("point", colour, n, error)
    if section.measured:
        chart.mark("trained", colour, section.measured.n, section.measured.test_error)
    if section.plan and section.plan.n:
        chart.mark("needed", colour, [section.plan.n], [section.plan.goal])


def _spectrum_chart(sections: Sequence[Section]) -> Chart:
    spectra = [each.overview.variances for each in sections]
    longest = max(map(len, spectra))
    chart = Chart(
        Axis.around("Direction, by rank", [1, max(longest, 5)], is_log=True),
        Axis.around("Variance", np.hstack(spectra), is_log=True),
    )
    lines = {
        float(rank): [f"Direction {rank:,}"] for rank in _ranks(longest, _EXPLAINED_DIRECTIONS)
    }
    for colour, (each, variances) in enumerate(zip(sections, spectra, strict=True)):
        ranks = np.array(_ranks(len(variances), _DRAWN_DIRECTIONS))
        chart.draw("line", colour, ranks, variances[ranks - 1])
        chart.mark("point", colour, ranks[:10], variances[:10])
        shares = np.cumsum(variances) / variances.sum()
        for rank in (int(rank) for rank in lines if rank <= len(variances)):
            name = each.name if len(sections) > 1 else "Variance"
            lines[rank].append(
                f"{name}: {number(variances[rank - 1], 3)} ({shares[rank - 1]:.0%} of all so far)"
            )
    chart.explain(lines)
    return chart


def _ranks(count: int, most: int) -> list[int]:
    return np.unique(np.geomspace(1, count, most).round().astype(int)).tolist()


def _shades(errors: Floats) -> Floats:
    """From 0 for the worst of a table's errors to 1 for the best."""
    known = np.isfinite(errors)
    logs = np.log(np.where(known, errors, errors[known].max(initial=0)).clip(TINY))
    return np.round((logs.max() - logs) / (np.ptp(logs) or 1), 2)
