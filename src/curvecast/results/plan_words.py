"""A plan as a decision, for a reader who knows no statistics."""

import math

from curvecast.results.answer import Answer
from curvecast.results.curve_words import (
    groups_in,
    guessing,
    likely_range,
    model_name,
    no_learning,
    notes,
)
from curvecast.results.plan import Plan
from curvecast.results.words import Price, joined, rough

TOO_EARLY = "too early to tell"
_WORTH_NAMING = 100
"""Times the labels in hand. No forecast is trusted further."""
_NEARLY_PERFECT = 0.001


def plan_answer(plan: Plan, price: Price | None = None) -> Answer:
    answer = decision(plan, price).with_cautions(uncounted_rows(plan))
    return answer.with_notes(notes(plan.curve)).after(plan.curve.alarms)


def uncounted_rows(plan: Plan) -> list[str]:
    if not plan.duplicates:
        return []
    return [f"Another {plan.duplicates:,} rows only repeat others, so they do not count as labels."]


def decision(plan: Plan, price: Price | None = None) -> Answer:
    if plan.curve.shows_learning is False:
        also = [_needs_no_model(plan).headline] if is_trivial(plan) else []
        return no_learning(plan.curve).followed_by(also)
    if is_trivial(plan):
        return _needs_no_model(plan)
    if plan.status == "below_floor":
        return _unreachable(plan)
    if plan.status == "cannot_tell":
        return _cannot_tell(plan, price)
    return _met(plan) if plan.more == 0 else _reachable(plan, price)


def in_brief(plan: Plan) -> str:
    """For a table's cell."""
    state = decision(plan).state
    if state == "reachable":
        return (
            f"about {rough(plan.more):,} more"
            if plan.more
            else f"about {rounded_total(plan):,} in all"
        )
    if state == "cannot_tell" and _may_be_met(plan):
        return "perhaps met"
    return {
        "noise": "no sign of learning",
        "trivial": "met by guessing",
        "unreachable": "out of reach",
        "cannot_tell": TOO_EARLY,
        "met": "already met" if _is_surely_met(plan) else "probably met",
    }[state]


def is_trivial(plan: Plan) -> bool:
    return plan.curve.gauge.error_of_goal(plan.goal) >= plan.curve.baseline


def _is_surely_met(plan: Plan) -> bool:
    return plan.high <= (plan.rows or 0)


def _may_be_met(plan: Plan) -> bool:
    return bool(plan.today and plan.today.error <= plan.curve.gauge.error_of_goal(plan.goal))


def goal_with_model(plan: Plan) -> str:
    return f"{plan.curve.gauge.goal_phrase(plan.goal)} with {model_name(plan.curve)}"


def rounded_total(plan: Plan) -> int:
    """It adds up with the rounded labels to add."""
    if plan.more and plan.rows:
        return plan.rows + rough(plan.more)
    return rough(plan.n or 0)


def _needs_no_model(plan: Plan) -> Answer:
    curve = plan.curve
    advice = "Choose a harder goal."
    if curve.metric == "error" and plan.goal > 0.5:
        advice = (
            f"If you meant {curve.gauge.goal_number(plan.goal)} accuracy, add --scoring accuracy "
            '(in Python, scoring="accuracy").'
        )
    return Answer(
        "trivial",
        f"The goal, {curve.gauge.goal_phrase(plan.goal)}, needs no model: {guessing(curve)} "
        f"already gives {curve.gauge.number(curve.baseline)}.",
        [advice, *_today(plan, f" with {model_name(curve)}")],
    )


def _unreachable(plan: Plan) -> Answer:
    return Answer(
        "unreachable",
        f"More labels will not reach {goal_with_model(plan)}.",
        [
            "Better features, or another model, may get there.",
            *_today(plan),
            _with_unlimited_labels(plan),
        ],
    )


def _met(plan: Plan) -> Answer:
    goal = goal_with_model(plan)
    if _is_surely_met(plan):
        headline = f"You already have enough labels for {goal}."
        chances = f"About {rough(plan.n or 0):,} would have done."
    else:
        headline = f"You probably have enough labels already for {goal}."
        chances = _better_chances(plan)
    return Answer("met", headline, [*_today(plan), chances, _with_unlimited_labels(plan)])


def _reachable(plan: Plan, price: Price | None) -> Answer:
    goal = goal_with_model(plan)
    if plan.more is None:
        headline = f"About {rounded_total(plan):,} labels in all reach {goal}."
        details = ["That many have an even chance of being enough."]
    else:
        more = rough(plan.more)
        verb = "reaches" if more == 1 else "reach"
        headline = f"You have {plan.rows:,} labels. About {more:,} more {verb} {goal}."
        details = [
            f"That makes {rounded_total(plan):,} in all, with an even chance of being enough."
        ]
        details += _effort(plan, more, price)
    details += [_better_chances(plan, price), *_today(plan), _with_unlimited_labels(plan)]
    return Answer("reachable", headline, details)


def _effort(plan: Plan, more: int, price: Price | None) -> list[str]:
    parts = []
    if plan.curve.groups is not None:
        parts.append(f"take about {math.ceil(groups_in(plan.curve, more)):,} new groups")
    if price:
        parts.append(f"cost about {price.of(more)}")
    return [f"Those {more:,} labels {joined(parts)}."] if parts else []


def labels_to_add(plan: Plan, total: float | None) -> int | None:
    """None if that total is in hand, or too far off to mean anything."""
    rows = plan.rows or 0
    if total is None or not rows < total <= _WORTH_NAMING * (rows or plan.n or 0):
        return None
    return rough(total - rows)


def _better_chances(plan: Plan, price: Price | None = None) -> str:
    offers = []
    for total, chance in ((plan.likely, "3 chances in 4"), (plan.high, "19 chances in 20")):
        if more := labels_to_add(plan, total):
            count = f"{more:,} more" if plan.rows else f"{more:,}"
            cost = f" (costing {price.of(more)})" if price else ""
            offers.append(f"about {count}{cost} for {chance}")
    said = [f"To be surer, label {joined(offers, 'or')}."] if offers else []
    if not labels_to_add(plan, plan.high):
        said.append("It could also take far more, or prove out of reach.")
    return " ".join(said)


def _cannot_tell(plan: Plan, price: Price | None) -> Answer:
    goal = goal_with_model(plan)
    rows = plan.rows
    if _may_be_met(plan):
        headline = f"Your {rows:,} labels may already reach {goal}, but it is too close to tell."
    elif rows:
        headline = f"Your {rows:,} labels are too few to tell whether you can reach {goal}."
    else:
        headline = f"It is too early to tell whether you can reach {goal}."
    details = _today(plan)
    if more := labels_before_asking_again(plan):
        headline += f" Label about {more:,} more, then ask again."
        details += [*_what_that_settles(plan), *_effort(plan, more, price)]
    if rows and rows < plan.low < math.inf and rows < rough(plan.low):
        details.append(f"The goal very likely takes over {rough(plan.low):,} labels in all.")
    if plan.floor <= plan.curve.gauge.error_of_goal(plan.goal):
        return Answer("cannot_tell", headline, [*details, _with_unlimited_labels(plan)])
    doubt = (
        f"So far it looks doubtful. {_with_unlimited_labels(plan)} Better features, or another "
        "model, may help more than labels."
    )
    return Answer("cannot_tell", headline, [doubt, *details])


def labels_before_asking_again(plan: Plan) -> int | None:
    if plan.rows is None:
        return None
    return plan.next_look.n - plan.rows if plan.next_look else rough(plan.rows)


def _what_that_settles(plan: Plan) -> list[str]:
    today = plan.today
    then = plan.next_look
    if not (today and then and math.isfinite(today.high + then.high)):
        return []
    gauge = plan.curve.gauge
    if not today.low <= gauge.error_of_goal(plan.goal) <= today.high:
        best, worst = map(gauge.number, (then.low, then.high))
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


def _today(plan: Plan, model: str = "") -> list[str]:
    if plan.today is None or not math.isfinite(plan.today.error):
        return []
    n, error, low, high = plan.today
    curve = plan.curve
    return [
        f"Your {n:,} labels give {curve.gauge.phrase(error)}{model} "
        f"({likely_range(curve, low, high)})."
    ]


def _with_unlimited_labels(plan: Plan) -> str:
    curve = plan.curve
    # So far ahead, the digits that set an accuracy apart from 100% are not known.
    digits = 2 if curve.gauge.rises and plan.floor < _NEARLY_PERFECT else 3
    return (
        f"With unlimited labels, this model would level off near "
        f"{curve.gauge.number(plan.floor, digits)} "
        f"({likely_range(curve, plan.floor_low, plan.floor_high)})."
    )
