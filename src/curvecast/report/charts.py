"""The page's two charts: the curves, and the features' spectra."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from curvecast.report.chart import Axis, Chart
from curvecast.report.section import Section
from curvecast.report.sheets import trained
from curvecast.results.records import points
from curvecast.results.words import figure

_DRAWN_DIRECTIONS = 300
_EXPLAINED_DIRECTIONS = 12


def curve_chart(sections: Sequence[Section]) -> Chart:
    first = sections[0]
    gauge = first.curve.gauge
    chart = Chart(Axis.around("Labels", first.curve.n, is_log=True), _error_axis(sections))
    lines: dict[float, list[str]] = defaultdict(list)
    for colour, each in enumerate(sections):
        _draw_curve(chart, colour, each)
        for point in {point["n"]: point for point in points(each.curve, each.measured)}.values():
            said = lines[point["n"]]
            if not said:
                said.append(f"{point['n']:,} labels")
            span = gauge.span(point["low"], point["high"])
            said.append(f"{each.name}: {gauge.number(point['test_error'])} ({span})")
            if point.get("measured") is not None:
                said.append(f"Trained: {trained(gauge, point)}")
    chart.explain(lines)
    chart.rule("baseline", gauge.shown(first.curve.baseline), "Guessing")
    if plan := first.plan:
        level = gauge.shown(gauge.error_of_goal(plan.goal))
        chart.rule("goal", level, f"Goal: {gauge.goal_number(plan.goal)}")
    return chart


def _error_axis(sections: Sequence[Section]) -> Axis:
    curves = [each.curve for each in sections]
    gauge = curves[0].gauge
    parts = [curve.test_error for curve in curves]
    parts += [each.measured.test_error for each in sections if each.measured]
    if plan := sections[0].plan:
        parts.append(np.array([gauge.error_of_goal(plan.goal)]))
    errors = np.hstack(parts)
    errors = errors[np.isfinite(errors)]
    least = errors.min(initial=np.inf)
    most = errors.max(initial=0)
    # A band far wider than the curve would flatten it.
    limits = np.clip(np.array([[c.low, c.high] for c in curves]), least / 2, 1.5 * most)
    return Axis.around(
        gauge.title,
        gauge.shown(np.r_[errors, limits.ravel()]),
        is_log=0 < 20 * least < most and not gauge.rises,
        in_percent=gauge.in_percent,
    )


def _draw_curve(chart: Chart, colour: int, section: Section) -> None:
    gauge = section.curve.gauge
    frame = section.curve.to_frame().sort_values("n")
    n = frame["n"].to_numpy()
    values = gauge.shown(frame["test_error"].to_numpy())
    known = frame.dropna(subset=["low", "high"])
    outline = gauge.shown(np.r_[known["low"], known["high"][::-1]])
    if known["n"].nunique() > 1:
        chart.draw("band", colour, np.r_[known["n"], known["n"][::-1]], outline)
    inside = int(np.sum(~frame["extrapolated"].to_numpy()))
    chart.draw("line", colour, n[:inside], values[:inside])
    joint = max(inside - 1, 0)
    chart.draw("line beyond", colour, n[joint:], values[joint:])
    chart.mark("point", colour, n, values)
    if measured := section.measured:
        chart.mark("trained", colour, measured.n, gauge.shown(measured.test_error))
    if (plan := section.plan) and plan.n and gauge.error_of_goal(plan.goal) < plan.curve.baseline:
        chart.mark("needed", colour, [plan.n], [gauge.shown(gauge.error_of_goal(plan.goal))])


def spectrum_chart(sections: Sequence[Section]) -> Chart | None:
    spectra = [each.variances for each in sections if each.variances is not None]
    if not spectra:
        return None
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
                f"{name}: {figure(variances[rank - 1])} ({shares[rank - 1]:.0%} of all so far)"
            )
    chart.explain(lines)
    return chart


def _ranks(count: int, most: int) -> list[int]:
    return np.unique(np.geomspace(1, count, most).round().astype(int)).tolist()
