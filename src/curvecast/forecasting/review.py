"""What the last round forecast for today's labels, what came true, and how the budget moved."""

import math
from dataclasses import replace
from os import PathLike
from typing import Any

from curvecast.data.audit.finding import Finding, option
from curvecast.data.audit.state import ON_REQUEST
from curvecast.data.tables.names import listed
from curvecast.errors import InputError
from curvecast.forecasting.notes import roles_of, subject_of
from curvecast.forecasting.options import OF_A_LINEAR_MODEL, Options, is_given
from curvecast.forecasting.study import Study
from curvecast.metrics.metric import Metric
from curvecast.metrics.table import METRICS
from curvecast.records.curve import Level
from curvecast.report.curve_words import model_name
from curvecast.report.plan_words import budget
from curvecast.results.curve import Curve
from curvecast.results.loading import load
from curvecast.results.plan import Plan
from curvecast.words import Price


def as_last_round(options: Options, previous: Curve | Plan | None) -> Options:
    """With the last round's scoring and named model, where they leave those open."""
    if previous is None:
        return options
    curve = curve_in(previous)
    options = options.copy()
    if not (is_given(options, "scoring") or is_given(options, "metric")):
        options["scoring"] = curve.scoring
        if curve.scoring is None and curve.metric in METRICS:
            options["metric"] = curve.metric
    if not any(is_given(options, name) for name in ("estimator", *OF_A_LINEAR_MODEL)):
        options["estimator"] = curve.named_model
    return options


def price_of(previous: Curve | Plan | None) -> Price | None:
    return None if previous is None else curve_in(previous).price


def as_previous(previous: Any, study: Study) -> Curve | Plan | None:
    """From a result, or from the path of one that was saved."""
    if previous is None:
        return None
    result = loaded(previous)
    curve = curve_in(result)
    problem = study.problem
    _require_same_question(curve, study)
    if (curve.task, curve.metric) != (problem.task.name, problem.metric.name):
        raise InputError(
            f"previous is for the {curve.judge.noun}, but this forecast is for the "
            f"{problem.metric.noun}. Ask with the same metric or scoring."
        )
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
        raise InputError(
            f"previous is for {then.lower()}, but this forecast is for {now.lower()}. Give the "
            "same labels (--target)."
        )
    columns = roles_of(study.audit).keys()
    if columns and 2 * len(columns & curve.roles.keys()) < len(curve.roles):
        raise InputError("previous is for another table: most of its columns are not in this one.")


def review(previous: Curve | Plan, now: Curve | Plan, today: Level) -> tuple[Finding, ...]:
    curve = curve_in(previous)
    if change := _change_of_model(curve, curve_in(now)):
        return (change,)
    findings = [_came_true(curve, today)]
    if not (isinstance(previous, Plan) and isinstance(now, Plan)):
        return tuple(findings)
    if math.isclose(goal_of(previous, now.curve.judge), now.goal):
        findings.append(_context(f"The budget for this goal {_change_of_budget(previous, now)}"))
    return tuple(findings)


def _change_of_model(then: Curve, now: Curve) -> Finding | None:
    """Neither the forecasts nor the budgets of two models can be compared."""
    if model_name(then) != model_name(now):
        return _unchecked(f"it was for {model_name(then)}, and this one is for {model_name(now)}")
    dropped = [name for name, role in then.roles.items() if role == f"left out {ON_REQUEST}"]
    used = [name for name in dropped if not now.roles.get(name, "left out").startswith("left out")]
    if not used:
        return None
    finding = _unchecked(f"it left out {listed(used)}, which this one uses")
    return replace(finding, remedy=f"to do as then, add {option('drop', used)}", rank="lead")


def _change_of_budget(then: Plan, now: Plan) -> str:
    before, since = budget(then), budget(now)
    if now.more == 0 and then.more != 0:
        return f"was {before} last round, and the labels in hand now cover it"
    return f"was {before} last round, and {'still is' if before == since else f'is now {since}'}"


def _context(text: str) -> Finding:
    return Finding(kind="previous", text=text, rank="context", acts=False)


def _unchecked(reason: str) -> Finding:
    return _context(f"Last round's forecast cannot be checked, since {reason}")


def _came_true(curve: Curve, today: Level) -> Finding:
    judge = curve.judge
    expected = curve.level_at(today.n)
    if curve.rows == today.n:
        return _unchecked("no labels were added")
    if math.isnan(expected.error):
        return _unchecked(f"it did not cover {today.n:,} labels")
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
