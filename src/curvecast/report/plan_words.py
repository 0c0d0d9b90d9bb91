"""A plan as a decision, for a reader who knows no statistics."""

import math
from dataclasses import astuple

from curvecast.records.plan import PlanRecord
from curvecast.report.answer import Answer
from curvecast.report.curve_words import (
    groups_in,
    guessing,
    likely_range,
    model_name,
    no_learning,
    notes,
)
from curvecast.words import joined, rough

TOO_EARLY = "too early to tell"
_WORTH_NAMING = 100
"""Times the labels in hand. No forecast is trusted further."""
_NEARLY_PERFECT = 0.001


def plan_answer(plan: PlanRecord) -> Answer:
    return decision(plan).with_findings(plan.findings, notes(plan.curve))


def decision(plan: PlanRecord) -> Answer:
    if plan.curve.shows_learning is False:
        also = [_needs_no_model(plan).headline] if is_trivial(plan) else []
        return no_learning(plan.curve).followed_by(also)
    if is_trivial(plan):
        return _needs_no_model(plan)
    if plan.status == "below_floor":
        return _unreachable(plan)
    if plan.status == "cannot_tell":
        return _cannot_tell(plan)
    return _met(plan) if plan.more == 0 else _reachable(plan)


def in_brief(plan: PlanRecord) -> str:
    """For a table's cell."""
    if plan.curve.alarms:
        return "not to be relied on"
    state = decision(plan).state
    if state == "reachable":
        return f"about {rough(plan.more or 0):,} more"
    if state == "cannot_tell" and _may_be_met(plan):
        return "perhaps met"
    return {
        "noise": "no sign of learning",
        "trivial": "met by guessing",
        "unreachable": "out of reach",
        "cannot_tell": TOO_EARLY,
        "met": "already met" if _is_surely_met(plan) else "probably met",
    }[state]


def is_trivial(plan: PlanRecord) -> bool:
    return plan.curve.judge.flipped(plan.goal) >= plan.curve.baseline


def _is_surely_met(plan: PlanRecord) -> bool:
    return plan.high <= plan.rows


def _may_be_met(plan: PlanRecord) -> bool:
    return plan.today.error <= plan.curve.judge.flipped(plan.goal)


def goal_with_model(plan: PlanRecord) -> str:
    return f"{plan.curve.judge.goal_phrase(plan.goal)} with {model_name(plan.curve)}"


def rounded_total(plan: PlanRecord) -> int:
    """It adds up with the rounded labels to add."""
    if plan.more:
        return plan.rows + rough(plan.more)
    return rough(plan.n or 0)


def _needs_no_model(plan: PlanRecord) -> Answer:
    curve = plan.curve
    advice = "Choose a harder goal."
    if curve.metric == "error" and plan.goal > 0.5:
        advice = (
            f"If you meant {curve.judge.goal_number(plan.goal)} accuracy, add --scoring accuracy "
            '(in Python, scoring="accuracy").'
        )
    return Answer(
        "trivial",
        f"The goal, {curve.judge.goal_phrase(plan.goal)}, needs no model: {guessing(curve)} "
        f"already gives {curve.judge.number(curve.baseline)}.",
        [advice, *_today(plan, f" with {model_name(curve)}")],
    )


def _unreachable(plan: PlanRecord) -> Answer:
    return Answer(
        "unreachable",
        f"More labels will not reach {goal_with_model(plan)}.",
        [
            "Better features, or another model, may get there.",
            *_today(plan),
            _with_unlimited_labels(plan),
        ],
    )


def _met(plan: PlanRecord) -> Answer:
    goal = goal_with_model(plan)
    if _is_surely_met(plan):
        headline = f"You already have enough labels for {goal}."
        chances = f"About {rough(plan.n or 0):,} would have done."
    else:
        headline = f"You probably have enough labels already for {goal}."
        chances = _better_chances(plan)
    return Answer("met", headline, [*_today(plan), chances, _with_unlimited_labels(plan)])


def _reachable(plan: PlanRecord) -> Answer:
    more = rough(plan.more or 0)
    verb = "reaches" if more == 1 else "reach"
    return Answer(
        "reachable",
        f"You have {plan.rows:,} labels. About {more:,} more {verb} {goal_with_model(plan)}.",
        [
            f"That makes {rounded_total(plan):,} in all, with an even chance of being enough.",
            *_effort(plan, more),
            _better_chances(plan),
            *_today(plan),
            _with_unlimited_labels(plan),
        ],
    )


def _effort(plan: PlanRecord, more: int) -> list[str]:
    """A purchase in groups, in rows of a rare class, and in money."""
    curve = plan.curve
    parts = []
    if curve.groups is not None:
        parts.append(f"take about {math.ceil(groups_in(curve, more)):,} new groups")
    if curve.rare_share and not (curve.recipe and curve.recipe.is_by_label):
        parts.append(f"bring about {rough(curve.rare_share * more):,} rows of the rare class")
    if curve.price:
        parts.append(f"cost about {curve.price.of(more)}")
    return [f"Those {more:,} more {joined(parts)}."] if parts else []


def labels_to_add(plan: PlanRecord, total: float | None) -> int | None:
    """None if that total is in hand, or too far off to mean anything."""
    if total is None or not plan.rows < total <= _WORTH_NAMING * plan.rows:
        return None
    return rough(total - plan.rows)


def _better_chances(plan: PlanRecord) -> str:
    price = plan.curve.price
    offers = []
    for total, chance in ((plan.likely, "3 chances in 4"), (plan.high, "19 chances in 20")):
        if more := labels_to_add(plan, total):
            cost = f" (costing {price.of(more)})" if price else ""
            offers.append(f"about {more:,} more{cost} for {chance}")
    said = [f"To be surer, label {joined(offers, 'or')}."] if offers else []
    if not labels_to_add(plan, plan.high):
        said.append("It could also take far more, or prove out of reach.")
    return " ".join(said)


def _cannot_tell(plan: PlanRecord) -> Answer:
    goal = goal_with_model(plan)
    rows = plan.rows
    if _may_be_met(plan):
        headline = f"Your {rows:,} labels may already reach {goal}, but it is too close to tell."
    else:
        headline = f"Your {rows:,} labels are too few to tell whether you can reach {goal}."
    more = labels_before_asking_again(plan)
    headline += f" Label about {more:,} more, then ask again."
    details = [*_today(plan), *_what_that_settles(plan), *_effort(plan, more)]
    if rows < plan.low < math.inf and rows < rough(plan.low):
        details.append(f"The goal very likely takes over {rough(plan.low):,} labels in all.")
    if plan.floor <= plan.curve.judge.flipped(plan.goal):
        return Answer("cannot_tell", headline, [*details, _with_unlimited_labels(plan)])
    doubt = (
        f"So far it looks doubtful. {_with_unlimited_labels(plan)} Better features, or another "
        "model, may help more than labels."
    )
    return Answer("cannot_tell", headline, [doubt, *details])


def labels_before_asking_again(plan: PlanRecord) -> int:
    assert plan.next_look
    return plan.next_look.n - plan.rows


def _what_that_settles(plan: PlanRecord) -> list[str]:
    today = plan.today
    then = plan.next_look
    if not (then and math.isfinite(today.high + then.high)):
        return []
    judge = plan.curve.judge
    if not today.low <= judge.flipped(plan.goal) <= today.high:
        best, worst = map(judge.number, (then.low, then.high))
        return [
            f"With {then.n:,} labels you would see whether it is still improving: a result near "
            f"{best} would favour the goal, and one near {worst} would count against it."
        ]
    if plan.curve.test_rows:
        return ["The goal lies inside that range, which more test rows would narrow too."]
    narrowing = 1 - math.sqrt(today.n / then.n)
    return [
        f"The goal lies inside that range. With {then.n:,} labels the range would be about "
        f"{round(narrowing, 1):.0%} narrower, and you would see whether it is still improving."
    ]


def _today(plan: PlanRecord, model: str = "") -> list[str]:
    n, error, low, high = astuple(plan.today)
    if not math.isfinite(error):
        return []
    curve = plan.curve
    return [
        f"Your {n:,} labels give {curve.judge.phrase(error)}{model} "
        f"({likely_range(curve, low, high)})."
    ]


def _with_unlimited_labels(plan: PlanRecord) -> str:
    curve = plan.curve
    # So far ahead, the digits that set an accuracy apart from 100% are not known.
    digits = 2 if curve.judge.rises and plan.floor < _NEARLY_PERFECT else 3
    return (
        f"With unlimited labels, this model would level off near "
        f"{curve.judge.number(plan.floor, digits)} "
        f"({likely_range(curve, plan.floor_low, plan.floor_high)})."
    )
