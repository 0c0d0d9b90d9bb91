"""What the last round forecast for today's labels, what came true, and how the budget moved."""

import math
from os import PathLike
from typing import Any

from curvecast.data.audit.finding import Finding
from curvecast.errors import InputError
from curvecast.problem import Problem
from curvecast.records.curve import Level
from curvecast.report.plan_words import budget
from curvecast.results.curve import Curve
from curvecast.results.loading import load
from curvecast.results.plan import Plan


def as_previous(previous: Any, problem: Problem) -> Curve | Plan | None:
    """From a result, or from the path of one that was saved."""
    if previous is None:
        return None
    result: Any = load(previous) if isinstance(previous, str | PathLike) else previous
    curve = result.curve if isinstance(result, Plan) else result
    if not isinstance(curve, Curve) or curve.low is None or not curve.rows:
        raise InputError("previous must be a plan or a forecast, or the JSON of one.")
    if (curve.task, curve.metric) != (problem.task.name, problem.metric.name):
        raise InputError(
            f"previous is for the {curve.judge.noun}, but this forecast is for the "
            f"{problem.metric.noun}. Ask with the same metric or scoring."
        )
    if curve.rows > problem.data.in_hand:
        raise InputError(
            f"previous rests on {curve.rows:,} labels, but there are only {problem.data.in_hand:,} "
            "now. Give all the labelled rows, the earlier ones too."
        )
    return result


def review(previous: Curve | Plan, now: Curve | Plan, today: Level) -> tuple[Finding, ...]:
    curve = previous.curve if isinstance(previous, Plan) else previous
    findings = [_came_true(curve, today)]
    if isinstance(previous, Plan) and isinstance(now, Plan) and previous.goal == now.goal:
        then, since = budget(previous), budget(now)
        change = "still is" if then == since else f"is now {since}"
        text = f"The budget for this goal was {then} last round, and {change}"
        findings.append(Finding(kind="previous", text=text, rank="context", acts=False))
    return tuple(findings)


def _came_true(curve: Curve, today: Level) -> Finding:
    judge = curve.judge
    expected = curve.level_at(today.n)
    if math.isnan(expected.error):
        text = f"Last round's forecast did not cover {today.n:,} labels, so it cannot be checked"
        return Finding(kind="previous", text=text, rank="context", acts=False)
    said = (
        f"from {curve.rows:,} labels, it expected {judge.phrase(expected.error)} at {today.n:,} "
        f"({judge.span(expected.low, expected.high)}), and they give {judge.number(today.error)}"
    )
    if expected.low <= today.error <= expected.high:
        text = f"Last round's forecast held: {said}"
        return Finding(kind="previous", text=text, rank="context", acts=False)
    verdict = "hopeful" if today.error > expected.high else "gloomy"
    return Finding(
        kind="previous",
        text=f"Last round's forecast was too {verdict}: {said}",
        remedy="chance does that one time in ten, but check that the new rows are like the earlier "
        "ones, and labelled alike",
        rank="lead",
        acts=False,
    )
