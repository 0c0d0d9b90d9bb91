"""The page's table of goals: what each would take, in a cell."""

from collections.abc import Sequence

from curvecast.records.plan import PlanRecord
from curvecast.report.plan_facts import (
    is_doubtful,
    is_surely_met,
    is_trivial,
    labels_before_asking_again,
    labels_to_add,
    may_be_met,
    rounded_more,
)
from curvecast.report.plan_words import costing, decision, with_odds
from curvecast.report.section import Section
from curvecast.report.sheets import Sheet


def goals_sheet(sections: Sequence[Section]) -> Sheet | None:
    """A row for each goal. That of the plan is marked."""
    first = sections[0]
    if not first.goals:
        return None
    if len(sections) == 1:
        headers = ["labels for an even chance", "for 3 chances in 4", "next step"]
        cells = [[_in_brief(plan), _to_be_surer(plan), _next_step(plan)] for plan in first.goals]
    else:
        headers = [str(each.name) for each in sections]
        by_goal = zip(*(each.goals for each in sections), strict=True)
        cells = [list(map(_in_brief, plans)) for plans in by_goal]
    judge = first.goals[0].curve.judge
    goals = [plan.goal for plan in first.goals]
    own = first.plan.goal if first.plan else None
    rows = [
        [judge.goal_number(goal) + (" (yours)" if goal == own else ""), *row]
        for goal, row in zip(goals, cells, strict=True)
    ]
    marked = goals.index(own) if own in goals else None
    return _without_empty_columns(Sheet([judge.noun, *headers], rows, marked=marked))


def _without_empty_columns(sheet: Sheet) -> Sheet:
    kept = [index for index, column in enumerate(zip(*sheet.rows, strict=True)) if any(column)]
    headers, *rows = ([row[index] for index in kept] for row in (sheet.headers, *sheet.rows))
    return sheet._replace(headers=headers, rows=rows)


def _in_brief(plan: PlanRecord) -> str:
    if plan.curve.alarms:
        return "not to be relied on"
    state = decision(plan).state
    if state == "reachable":
        return f"about {rounded_more(plan):,} more"
    if state == "cannot_tell":
        return _bounds(plan)
    return {
        "noise": "no sign of learning",
        "trivial": "met by guessing",
        "unreachable": "out of reach",
        "unlikely": "unlikely",
        "met": "already met" if is_surely_met(plan) else "probably met",
    }[state]


def _bounds(plan: PlanRecord) -> str:
    """What can be said of a count that is too doubtful to plan on."""
    if may_be_met(plan):
        return "perhaps met"
    if is_doubtful(plan):
        return with_odds(plan, "doubtful")
    if more := labels_to_add(plan, plan.even):
        return f"perhaps {more:,} more"
    least = labels_to_add(plan, plan.low)
    return f"over {least:,} more" if least else "too early to tell"


def _to_be_surer(plan: PlanRecord) -> str:
    more = None if is_trivial(plan) else labels_to_add(plan, plan.likely)
    return f"about {more:,} more{costing(plan, more)}" if more else ""


def _next_step(plan: PlanRecord) -> str:
    state = "flattered" if plan.curve.alarms else decision(plan).state
    if state in ("unlikely", "unreachable"):
        return "other features, or another model"
    if state not in ("reachable", "cannot_tell"):
        return ""
    more = rounded_more(plan) or labels_before_asking_again(plan)
    step = f"label {more:,}{costing(plan, more)}"
    return step if state == "reachable" else f"{step}, and ask again"
