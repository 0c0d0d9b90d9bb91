"""--report: what a page needs beyond the forecast itself."""

import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from warnings import catch_warnings

import curvecast as cc
from curvecast.cli.finding import Finding
from curvecast.cli.question import Question
from curvecast.cli.shell import quoted
from curvecast.forecasting import overview
from curvecast.forecasting.planning import Planner
from curvecast.progress import progress_bar
from curvecast.replacing import write_text
from curvecast.report.code import training_script, training_size
from curvecast.report.page import page
from curvecast.report.section import Section
from curvecast.report.sheets import has_gains
from curvecast.results.answer import Answer

_STAND_IN_FOR_A_PIPE = "data.csv"


def write_report(
    path: Path,
    title: str,
    answer: Answer,
    findings: Mapping[str, Finding],
    question: Question,
    *,
    comparison: cc.Comparison | None,
    warnings: Sequence[str],
) -> None:
    # Whatever these further forecasts warn of has been said of the first.
    with catch_warnings(action="ignore"):
        with progress_bar("Trying other goals"):
            planners = {name: _planner(each, question) for name, each in findings.items()}
            goals = _goals(next(iter(findings.values())), list(filter(None, planners.values())))
        sections = [_section(name, each, planners[name], goals) for name, each in findings.items()]
    text = page(
        title,
        answer,
        sections,
        comparison=comparison,
        price=question.price,
        warnings=warnings,
        command=" ".join(map(quoted, ["curvecast", *sys.argv[1:]])),
        version=cc.__version__,
    )
    write_text(path, text)


def _planner(finding: Finding, question: Question) -> Planner | None:
    """A list with a penalty for each size says nothing of other sizes."""
    lam = question.penalty
    if lam != "best" and len(lam) > 1:
        return None
    return finding.planner or Planner(finding.forecaster.study, lam, finding.forecaster)


def _goals(finding: Finding, planners: list[Planner]) -> list[float]:
    """The easiest first."""
    learning = [planner for planner in planners if planner.shows_learning]
    if not learning:
        return []
    gauge = finding.curve.gauge
    goals = overview.round_goals(learning, gauge)
    if plan := finding.plan:
        goals = [plan.goal, *(goal for goal in goals if not math.isclose(goal, plan.goal))]
    return sorted(goals, key=gauge.error_of_goal, reverse=True)


def _section(name: str, finding: Finding, planner: Planner | None, goals: list[float]) -> Section:
    curve = finding.curve
    if planner and not has_gains(curve) and not finding.forecaster.study.copies:
        curve = planner.with_whole_trend(curve)
    rows = finding.rows
    file = _STAND_IN_FOR_A_PIPE if str(rows.file) == "-" else str(rows.file)
    trained = finding.plan.curve if finding.plan else curve
    n = training_size(trained, finding.plan)
    is_trainable = math.isfinite(trained.between_sizes.error_at(n))
    with progress_bar("Trying other penalties") as progress:
        penalties = overview.penalty_grid(finding.forecaster, curve, progress)
    return Section(
        name=name,
        curve=curve,
        plan=finding.plan,
        measured=finding.measured,
        goals=[planner.answer(goal, curve) for goal in goals] if planner else [],
        penalties=penalties,
        variances=overview.variances(finding.forecaster),
        code=training_script(trained, n, file, rows.read_arguments()) if is_trainable else "",
        # Those notes cut their lists short.
        notes=[note for note in rows.data.notes if not note.startswith("Left out ")],
        left_out=rows.left_out(),
    )
