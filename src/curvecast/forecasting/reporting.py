"""A report: the result, and around it other goals, other penalties and the features' spectrum."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from curvecast.arrays import Floats, Progress
from curvecast.errors import CurvecastWarning, FindingWarning, InputError, holding_warnings
from curvecast.forecasting.cautions import NO_SIGNAL
from curvecast.forecasting.planning import Planner
from curvecast.forecasting.projection import Projection
from curvecast.forecasting.study import Study
from curvecast.metrics.metric import Metric
from curvecast.replacing import as_path, write_text
from curvecast.report.code import training_script, training_size
from curvecast.report.section import OWN_COLUMN, PenaltyGrid, Section
from curvecast.report.sheets import has_gains
from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.words import joined

_SIZES = 5
_FACTORS = 10.0 ** np.arange(-2, 3)
_FAINTEST_DIRECTION = 1e-12
"""Of the strongest. A fainter one is rounding, and would flatten a chart."""
_GOALS_AHEAD = 5
_ROUND_STEPS = np.array([1, 2, 5, 10])
_LEAST_SPAN = 1e-3
"""Of today's error. A flatter curve has no other goals to offer."""
_FAR_AHEAD = 20
"""Times the labels in hand."""


def page_path(path: str | PathLike[str]) -> Path:
    if as_path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report's name, {path}, must end in .html.")
    return as_path(path)


def write_page(
    path: Path,
    result: Curve | Plan | Comparison,
    studies: Mapping[str, Study],
    command: Sequence[str],
    progress: Progress,
) -> None:
    from curvecast.report.page import page

    comparison = result if isinstance(result, Comparison) else None
    parts = {name: _curve_and_plan(result, name) for name in studies}
    # Whatever these further forecasts warn of has been said of the first.
    with holding_warnings():
        planners = list(filter(None, map(_planner, studies.values())))
        goals = _goals(*next(iter(parts.values())), planners)
        sections = [_section(name, *parts[name], studies[name], goals, progress) for name in parts]
    answer = result.answer
    assert answer
    warnings = _warnings(studies, is_noise=answer.state == "noise")
    write_text(path, page(answer, sections, comparison, warnings, command))


def write_page_of_scores(
    path: Path,
    result: Curve | Plan,
    planner: Planner,
    warnings: Sequence[CurvecastWarning],
    command: Sequence[str],
) -> None:
    from curvecast.report.page import page

    curve, plan = _curve_and_plan(result, "Forecast")
    goals = [planner.plan(goal, curve) for goal in _goals(curve, plan, [planner])]
    section = Section(name="Forecast", curve=curve, plan=plan, goals=goals)
    assert result.answer
    said = list(dict.fromkeys(each.shareable for each in warnings))
    write_text(path, page(result.answer, [section], None, said, command))


def _curve_and_plan(result: Curve | Plan | Comparison, name: str) -> tuple[Curve, Plan | None]:
    if isinstance(result, Comparison):
        return result.curves[name], result.plans.get(name)
    return (result.curve, result) if isinstance(result, Plan) else (result, None)


def _warnings(studies: Mapping[str, Study], *, is_noise: bool) -> list[str]:
    """Those that the answer does not say itself, without any part that may quote a cell."""
    names: dict[str, dict[str, None]] = {}
    for name, study in studies.items():
        origin = study.audit.rows.origin
        for each in (*(origin.warnings if origin else ()), *study.warnings):
            if not isinstance(each, FindingWarning) and not (is_noise and str(each) == NO_SIGNAL):
                names.setdefault(each.shareable, {})[name] = None
    return [
        text if len(own) == len(studies) else f"{joined(own)}: {text}"
        for text, own in names.items()
    ]


def _section(
    name: str,
    curve: Curve,
    plan: Plan | None,
    study: Study,
    goals: list[float],
    progress: Progress,
) -> Section:
    planner = _planner(study)
    n = training_size(curve, plan)
    if planner and not has_gains(curve) and study.projection.problem.baseline > 0:
        curve = planner.with_whole_trend(curve)
    return Section(
        name=name,
        curve=curve,
        plan=plan,
        goals=[planner.plan(goal, curve) for goal in goals] if planner else [],
        penalties=_penalty_grid(study.projection, curve, progress),
        variances=_variances(study.projection),
        code=_script(curve, n, study) if n else "",
    )


def _planner(study: Study) -> Planner | None:
    """A list of penalties says nothing of other sizes."""
    return study.planner if np.size(study.lam) == 1 else None


def _script(curve: Curve, n: int, study: Study) -> str:
    origin = study.audit.rows.origin
    if origin and study.options["drop_duplicates"]:
        origin = replace(origin, arguments={**origin.arguments, "drop_duplicates": True})
    return training_script(curve, n, origin, study.audit.missing_labels)


def _goals(curve: Curve, plan: Plan | None, planners: list[Planner]) -> list[float]:
    """Round ones and the plan's own, the easiest first."""
    if curve.baseline <= 0 or curve.alarms:
        return []
    learning = [each for each in planners if each.projection.shows_learning]
    if not learning:
        return []
    goals = _round_goals(learning, curve.judge)
    if plan:
        goals = [plan.goal, *(goal for goal in goals if not math.isclose(goal, plan.goal))]
    return sorted(goals, key=curve.judge.flipped, reverse=True)


def _penalty_grid(projection: Projection, curve: Curve, progress: Progress) -> PenaltyGrid | None:
    """At a few of the curve's sizes, around its own penalties. An estimator has none."""
    pilot = projection.heights.pilot
    (known,) = np.nonzero(curve.converged)
    # A kernel's leading axes do not serve a far smaller penalty.
    if pilot is None or not len(known) or projection.problem.data.is_truncated:
        return None
    known = known[np.unique(curve.n[known], return_index=True)[1]]
    chosen = known[np.unique(np.linspace(0, len(known) - 1, _SIZES).round().astype(int))]
    sizes = curve.n[chosen] * 1.0
    own = curve.lam[chosen]
    lam = np.outer(np.where(own > 0, own, pilot.best_ridge_penalties(sizes)), _FACTORS)
    is_other = np.broadcast_to(_FACTORS != 1, lam.shape)
    n = np.broadcast_to(sizes[:, None], lam.shape)
    estimates = projection.estimates(n[is_other], lam[is_other], progress)
    errors = np.empty(lam.shape)
    errors[is_other] = [each.test_error for each in estimates]
    errors[:, OWN_COLUMN] = curve.test_error[chosen]
    lam[:, OWN_COLUMN] = own
    return PenaltyGrid(sizes, lam, errors)


def _variances(projection: Projection) -> Floats | None:
    """Of a linear model's features, along their principal axes, largest first."""
    pilot = projection.heights.pilot
    if pilot is None or not len(energies := pilot.principal.energies):
        return None
    return energies[energies >= _FAINTEST_DIRECTION * energies[0]] / len(pilot)


def _round_goals(planners: list[Planner], judge: Metric) -> list[float]:
    """From one that is met today to the best that the forecast reaches, the easiest first."""
    projection = planners[0].projection
    rows = projection.rows
    today = min(each.level(rows).error for each in planners)
    later = min(each.level(_FAR_AHEAD * rows).error for each in planners)
    span = today - later
    if not _LEAST_SPAN * today < span < math.inf:
        return []
    decade = 10 ** math.floor(math.log10(span / _GOALS_AHEAD))
    step = decade * _ROUND_STEPS[decade * _ROUND_STEPS >= span / _GOALS_AHEAD][0]
    errors = step * (math.ceil(today / step) - np.arange(_GOALS_AHEAD + 1))
    errors = errors[(errors > later) & (errors < projection.baseline)]
    return [float(f"{judge.flipped(error):.12g}") for error in errors]
