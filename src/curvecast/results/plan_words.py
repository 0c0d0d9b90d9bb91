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
from curvecast.results.words import Price, capitalised, joined, rough

_WORTH_NAMING = 100
"""Times the labels in hand. No forecast is trusted further."""


def plan_answer(plan: Plan, price: Price | None = None) -> Answer:
    said = notes(plan.curve)
    if plan.duplicates:
        said.insert(0, f"The {plan.duplicates:,} rows that repeat another are not counted.")
    return decision(plan, price).followed_by(said).after(plan.curve.alarms)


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
        return f"about {rough(plan.more):,} more" if plan.more else f"about {_total(plan):,} in all"
    return {
        "noise": "no sign of learning",
        "trivial": "met by guessing",
        "unreachable": "out of reach",
        "cannot_tell": "too early to tell",
        "met": "already met" if _is_surely_met(plan) else "probably met",
    }[state]


def is_trivial(plan: Plan) -> bool:
    return plan.curve.gauge.error_of_goal(plan.goal) >= plan.curve.baseline


def _is_surely_met(plan: Plan) -> bool:
    return plan.high <= (plan.rows or 0)


def _goal_with_model(plan: Plan) -> str:
    return f"{plan.curve.gauge.goal_phrase(plan.goal)} with {model_name(plan.curve)}"


def _total(plan: Plan) -> int:
    """It adds up with the rounded labels to add."""
    if plan.more and plan.rows:
        return plan.rows + rough(plan.more)
    return rough(plan.n or 0)


def _needs_no_model(plan: Plan) -> Answer:
    curve = plan.curve
    return Answer(
        "trivial",
        f"The goal, {curve.gauge.goal_phrase(plan.goal)}, needs no model: {guessing(curve)} "
        f"already gives {curve.gauge.number(curve.baseline)}.",
        ["Choose a harder goal.", *_today(plan, f" with {model_name(curve)}")],
    )


def _unreachable(plan: Plan) -> Answer:
    return Answer(
        "unreachable",
        f"More labels will not reach {_goal_with_model(plan)}.",
        [
            "Better features, or another model, may get there.",
            *_today(plan),
            _with_unlimited_labels(plan),
        ],
    )


def _met(plan: Plan) -> Answer:
    goal = _goal_with_model(plan)
    if _is_surely_met(plan):
        headline = f"You already have enough labels for {goal}."
        chances = f"About {rough(plan.n or 0):,} would have done."
    else:
        headline = f"You probably have enough labels already for {goal}."
        chances = _better_chances(plan)
    return Answer("met", headline, [*_today(plan), chances, _with_unlimited_labels(plan)])


def _reachable(plan: Plan, price: Price | None) -> Answer:
    goal = _goal_with_model(plan)
    if plan.more is None:
        headline = f"About {_total(plan):,} labels in all reach {goal}."
        details = ["That is an even bet."]
    else:
        more = rough(plan.more)
        verb = "reaches" if more == 1 else "reach"
        headline = f"You have {plan.rows:,} labels. About {more:,} more {verb} {goal}."
        details = [
            f"That makes {_total(plan):,} in all, and is an even bet: it may as well take more as "
            "fewer.",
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


def _better_chances(plan: Plan, price: Price | None = None) -> str:
    rows = plan.rows or 0
    offers = []
    for total, chance in ((plan.likely, "3 chances in 4"), (plan.high, "19 chances in 20")):
        if total is not None and rows < total <= _WORTH_NAMING * (rows or plan.n or 0):
            more = rough(total - rows)
            count = f"{more:,} more" if rows else f"{more:,}"
            cost = f" (costing {price.of(more)})" if price else ""
            offers.append(f"about {count}{cost} give {chance}")
    if plan.high > _WORTH_NAMING * (rows or plan.n or 0):
        doubt = "no number of labels makes it certain"
        return capitalised(", but ".join([*offers, doubt]) + ".")
    return capitalised(", and ".join(offers) + ".")


def _cannot_tell(plan: Plan, price: Price | None) -> Answer:
    goal = _goal_with_model(plan)
    wanted = plan.curve.gauge.error_of_goal(plan.goal)
    rows = plan.rows
    if plan.today and plan.today.error <= wanted:
        headline = f"Your {rows:,} labels may already reach {goal}, but it is too close to tell."
    elif rows:
        headline = f"Your {rows:,} labels are too few to tell whether you can reach {goal}."
    else:
        headline = f"It is too early to tell whether you can reach {goal}."
    details = _today(plan)
    if more := labels_before_asking_again(plan):
        headline += f" Label about {more:,} more, then ask again."
        details += [*what_that_settles(plan), *_effort(plan, more, price)]
    if rows and rows < rough(plan.low) < math.inf and plan.low > rows:
        details.append(f"The goal very likely takes over {rough(plan.low):,} labels in all.")
    details.append(_with_unlimited_labels(plan))
    if plan.floor > wanted:
        details.append("So better features, or another model, may help more than labels.")
    return Answer("cannot_tell", headline, details)


def labels_before_asking_again(plan: Plan) -> int | None:
    if plan.rows is None:
        return None
    return plan.next_look.n - plan.rows if plan.next_look else rough(plan.rows)


def what_that_settles(plan: Plan) -> list[str]:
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
    doubt = (today.high - today.low) / 2
    return [
        f"The goal lies inside that range. With {then.n:,} labels you would know the figure to "
        f"within about {gauge.difference(doubt * math.sqrt(today.n / then.n))}, against "
        f"{gauge.difference(doubt)} today, and see whether it is still improving."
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
    return (
        f"With unlimited labels, this model would level off near {curve.gauge.number(plan.floor)} "
        f"({likely_range(curve, plan.floor_low, plan.floor_high)})."
    )
