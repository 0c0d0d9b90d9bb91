"""What the last round forecast for today's labels, what came true, and how the budget moved."""

import math
from os import PathLike
from typing import Any

from curvecast.data.audit.finding import Finding
from curvecast.errors import InputError
from curvecast.forecasting.notes import roles_of, subject_of
from curvecast.forecasting.study import Study
from curvecast.metrics.metric import Metric
from curvecast.records.curve import Level
from curvecast.report.curve_words import model_name
from curvecast.report.plan_words import budget
from curvecast.results.curve import Curve
from curvecast.results.loading import load
from curvecast.results.plan import Plan


def as_previous(previous: Any, study: Study) -> Curve | Plan | None:
    """From a result, or from the path of one that was saved."""
    if previous is None:
        return None
    result = loaded(previous)
    curve = curve_in(result)
    problem = study.problem
    if (curve.task, curve.metric) != (problem.task.name, problem.metric.name):
        raise InputError(
            f"previous is for the {curve.judge.noun}, but this forecast is for the "
            f"{problem.metric.noun}. Ask with the same metric or scoring."
        )
    _require_same_question(curve, study)
    if (curve.rows or 0) > problem.data.in_hand:
        raise InputError(
            f"previous rests on {curve.rows:,} labels, but there are only {problem.data.in_hand:,} "
            "now. Give all the labelled rows, the earlier ones too."
        )
    return result


def loaded(previous: Any) -> Curve | Plan:
    result: Any = load(previous) if isinstance(previous, str | PathLike) else previous
    curve = curve_in(result)
    if not isinstance(curve, Curve) or curve.low is None or not curve.rows:
        raise InputError("previous must be a plan or a forecast, or the JSON of one.")
    return result


def curve_in(result: Curve | Plan) -> Curve:
    return result.curve if isinstance(result, Plan) else result


def goal_of(previous: Plan, metric: Metric) -> float:
    """One round may have asked for an accuracy, and the other for the error rate."""
    if metric.scoring == previous.curve.scoring:
        return previous.goal
    return float(f"{metric.flipped(previous.curve.judge.flipped(previous.goal)):.12g}")


def _require_same_question(curve: Curve, study: Study) -> None:
    """The file may have another name by now, and a column or two more."""
    then, now = (
        each.partition(" from ")[0] for each in (curve.subject, subject_of(study.audit.rows))
    )
    if then and now and then != now:
        raise InputError(f"previous is for {then.lower()}, but this forecast is for {now.lower()}.")
    columns = roles_of(study.audit).keys()
    if columns and 2 * len(columns & curve.roles.keys()) < len(curve.roles):
        raise InputError("previous is for another table: most of its columns are not in this one.")


def review(previous: Curve | Plan, now: Curve | Plan, today: Level) -> tuple[Finding, ...]:
    curve = curve_in(previous)
    if obstacle := _why_unchecked(curve, curve_in(now), today):
        findings = [_context(f"Last round's forecast cannot be checked, since {obstacle}")]
    else:
        findings = [_came_true(curve, today)]
    if not (isinstance(previous, Plan) and isinstance(now, Plan)):
        return tuple(findings)
    if math.isclose(goal_of(previous, now.curve.judge), now.goal):
        then, since = budget(previous), budget(now)
        change = "still is" if then == since else f"is now {since}"
        findings.append(_context(f"The budget for this goal was {then} last round, and {change}"))
    return tuple(findings)


def _context(text: str) -> Finding:
    return Finding(kind="previous", text=text, rank="context", acts=False)


def _why_unchecked(then: Curve, now: Curve, today: Level) -> str:
    if then.rows == today.n:
        return "no labels were added"
    if model_name(then) != model_name(now):
        return f"it was for {model_name(then)}, and this one is for {model_name(now)}"
    is_covered = not math.isnan(then.level_at(today.n).error)
    return "" if is_covered else f"it did not cover {today.n:,} labels"


def _came_true(curve: Curve, today: Level) -> Finding:
    judge = curve.judge
    expected = curve.level_at(today.n)
    said = (
        f"from {curve.rows:,} labels, it expected {judge.phrase(expected.error)} at {today.n:,} "
        f"({judge.span(expected.low, expected.high)}), and they give {judge.number(today.error)}"
    )
    if expected.low <= today.error <= expected.high:
        return _context(f"Last round's forecast held: {said}")
    verdict = "hopeful" if today.error > expected.high else "gloomy"
    return Finding(
        kind="previous",
        text=f"Last round's forecast was too {verdict}: {said}",
        remedy="chance does that one time in ten, but check that the new rows are like the earlier "
        "ones, and labelled alike",
        rank="lead",
        acts=False,
    )
