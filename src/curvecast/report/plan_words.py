"""A plan as a decision, for a reader who knows no statistics."""

import math
from dataclasses import astuple, replace

from curvecast.data.tables.names import counted
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.report.answer import Answer
from curvecast.report.choosing_words import if_chosen
from curvecast.report.curve_words import (
    CHECK_LABELS,
    groups_in,
    guessing,
    likely_range,
    model_name,
    no_learning,
    notes,
)
from curvecast.report.plan_facts import (
    farthest,
    is_doubtful,
    is_surely_met,
    is_trivial,
    labels_before_asking_again,
    labels_to_add,
    may_be_met,
    rounded_more,
    rounded_total,
)
from curvecast.words import capitalised, joined, rough

OTHER_WAYS = "Better features, or another model, may get there."
_FEW_LABELS = 50
_LOOSE = 4
"""A count is loose if 3 chances in 4 take this many times as many labels in all."""


def plan_answer(plan: PlanRecord) -> Answer:
    answer = decision(plan).with_findings(plan.findings, notes(plan.curve))
    other = plan.alternative
    if other is None:
        return answer
    # It comes first where it gets to the goal, since the default model's count is then beside it.
    said = _better_model(plan, other)
    if plan.curve.shows_learning is False:  # Boosting has shown that the labels are sound.
        answer = replace(answer, details=[each for each in answer.details if each != CHECK_LABELS])
    if other.n is not None:
        return replace(answer, leads=[*answer.leads, said])
    return replace(answer, details=[said, *answer.details])


def _better_model(plan: PlanRecord, other: PlanRecord) -> str:
    judge = plan.curve.judge
    lead = (
        f"{capitalised(model_name(other.curve))} does clearly better here, with "
        f"{judge.phrase(other.today.error)} today against {judge.number(plan.today.error)}"
    )
    remedy = 'To budget for it, add --model boosting (in Python, estimator="boosting")'
    rest = f"the other figures here are for {model_name(plan.curve)}"
    return f"{lead}, and {prospect(other)}. {remedy}: {rest}."


def curves_by_model(*plans: PlanRecord) -> dict[str | None, CurveRecord]:
    """As a legend names them."""
    return {capitalised(model_name(each.curve)): each.curve for each in plans}


def prospect(plan: PlanRecord) -> str:
    """The decision as a clause."""
    state = decision(plan).state
    if state == "reachable":
        return f"reaches the goal with {purchase(plan, rounded_more(plan))}"
    if state == "met":
        return f"{'already' if is_surely_met(plan) else 'probably'} meets the goal"
    if state == "cannot_tell":
        return with_odds(plan, "may reach the goal")
    return "is unlikely to reach the goal" if state == "unlikely" else "will not reach the goal"


def purchase(plan: PlanRecord, more: int) -> str:
    return f"about {more:,} more labels{costing(plan, more)}"


def costing(plan: PlanRecord, more: int) -> str:
    """What follows a count of labels, if they have a price."""
    price = plan.curve.price
    return f" (costing {price.of(more)})" if price else ""


def with_odds(plan: PlanRecord, phrase: str) -> str:
    return phrase if plan.odds is None else f"{phrase} ({_odds(plan)})"


def budget(plan: PlanRecord) -> str:
    if plan.n is not None:
        return f"{_about(rounded_total(plan))} labels in all"
    return "unknown" if plan.status == "cannot_tell" else "out of reach"


def _about(total: int) -> str:
    """So few rows meet a goal on average, but one such training set often does not."""
    return f"under {_FEW_LABELS}" if total < _FEW_LABELS else f"about {total:,}"


def decision(plan: PlanRecord) -> Answer:
    if plan.curve.shows_learning is False:
        also = [_needs_no_model(plan).headline] if is_trivial(plan) else []
        return no_learning(plan.curve).followed_by(also)
    if is_trivial(plan):
        return _needs_no_model(plan)
    if plan.status == "below_floor":
        return _unreachable(plan)
    if plan.status == "unlikely":
        return _unlikely(plan)
    if plan.status == "cannot_tell":
        return _cannot_tell(plan)
    return _met(plan) if plan.more == 0 else _reachable(plan)


def _goal_with_model(plan: PlanRecord) -> str:
    return f"{plan.curve.judge.goal_phrase(plan.goal)} with {model_name(plan.curve)}"


def _needs_no_model(plan: PlanRecord) -> Answer:
    curve = plan.curve
    advice = "Choose a harder goal."
    if curve.metric == "error" and curve.rare_share:
        advice = (
            f"With a rare class, the {curve.judge.noun} says little. Plan for a score that counts "
            'its rows, as with --scoring f1 (in Python, scoring="f1").'
        )
    if curve.metric == "error" and plan.goal > 0.5 and not curve.scoring:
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
    judge = plan.curve.judge
    limit = f"No number of labels takes this model past {judge.phrase(plan.floor_low)}."
    return Answer(
        "unreachable",
        f"More labels will not reach {_goal_with_model(plan)}.",
        [f"{limit} {OTHER_WAYS}", *_today(plan), *_within_reach(plan)],
    )


def _unlikely(plan: PlanRecord) -> Answer:
    return Answer(
        "unlikely",
        f"More labels are unlikely to reach {_goal_with_model(plan)}, so buy none for that goal.",
        [
            f"The odds are under 1 in 10, even with {farthest(plan):,} labels. {OTHER_WAYS}",
            *_today(plan),
            *_within_reach(plan),
        ],
    )


def _met(plan: PlanRecord) -> Answer:
    goal = _goal_with_model(plan)
    if is_surely_met(plan):
        headline = f"You already have enough labels for {goal}."
        chances = f"{capitalised(_about(rough(plan.n or 0)))} would have done."
    else:
        headline = f"You probably have enough labels already for {goal}."
        chances = _better_chances(plan)
    return Answer("met", headline, [*_today(plan), chances, *_within_reach(plan)])


def _reachable(plan: PlanRecord) -> Answer:
    more = rounded_more(plan)
    outcome = f"{'reaches' if more == 1 else 'reach'} {_goal_with_model(plan)}."
    if (plan.likely or 0) > _LOOSE * rounded_total(plan):
        outcome = (
            f"may reach {_goal_with_model(plan)}, but it could take many times that, so buy them "
            "in steps, and ask again."
        )
    return Answer(
        "reachable",
        f"You have {plan.rows:,} labels. About {more:,} more {outcome}",
        [
            f"A total of {rounded_total(plan):,} has an even chance of being enough.",
            *_effort(plan, more),
            *if_chosen(plan),
            _better_chances(plan),
            *_today(plan),
        ],
    )


def _effort(plan: PlanRecord, more: int) -> list[str]:
    """A purchase in groups, in rows of a rare class, and in money."""
    curve = plan.curve
    parts = []
    if curve.groups is not None:
        parts.append(f"take about {math.ceil(groups_in(curve, more)):,} new groups")
    if curve.rare_share and not (curve.recipe and curve.recipe.is_by_label):
        rare_rows = counted(rough(curve.rare_share * more), "row")
        parts.append(f"bring about {rare_rows} of the rare class")
    if price := curve.price:
        parts.append(f"cost {price.of(more)}, at {price.of(1)} each")
    return [f"{more:,} more labels {joined(parts)}."] if parts else []


def _better_chances(plan: PlanRecord) -> str:
    offers = []
    for total, chance in ((plan.likely, "3 chances in 4"), (plan.high, "19 chances in 20")):
        if more := labels_to_add(plan, total):
            offers.append(f"about {more:,} more{costing(plan, more)} for {chance}")
    said = [f"To be surer, label {joined(offers, 'or')}."] if offers else []
    if not labels_to_add(plan, plan.high):
        doubt = "The goal could also" if plan.more else "If your rows are easy ones, it could still"
        said.append(f"{doubt} take far more labels, or prove out of reach.")
    return " ".join(said)


def _cannot_tell(plan: PlanRecord) -> Answer:
    goal = _goal_with_model(plan)
    rows = plan.rows
    if may_be_met(plan):
        headline = f"Your {rows:,} labels may already reach {goal}, but it is too close to tell."
    elif is_doubtful(plan):
        headline = f"It is doubtful that more labels reach {goal}: {_odds(plan)}."
    else:
        headline = f"Your {rows:,} labels are too few to tell whether you can reach {goal}."
    more = labels_before_asking_again(plan)
    advice = "To find out, label" if is_doubtful(plan) else "Label"
    headline += f" {advice} about {more:,} more, then ask again."
    details = [*_effort(plan, more), *if_chosen(plan), *_today(plan), *_what_that_settles(plan)]
    if rows < plan.low < math.inf and rows < rough(plan.low):
        details.append(f"The goal very likely takes over {rough(plan.low):,} labels in all.")
    if is_doubtful(plan):
        details.insert(0, f"Those odds are for up to {farthest(plan):,} labels. {OTHER_WAYS}")
    elif odds := _odds(plan):
        details.insert(0, f"With up to {farthest(plan):,} labels, the goal has {odds}.")
    return Answer("cannot_tell", headline, [*details, *_within_reach(plan)])


def _odds(plan: PlanRecord) -> str:
    if plan.odds is None:
        return ""
    tenths = min(max(round(10 * plan.odds), 1), 9)
    return f"about {counted(tenths, 'chance')} in 10"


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


def _within_reach(plan: PlanRecord) -> list[str]:
    """At a stated size. What unlimited labels would give, no pilot can say."""
    n, error, low, high = astuple(plan.ahead)
    if not math.isfinite(error):
        return []
    curve = plan.curve
    return [
        f"With {n:,} labels, expect {curve.judge.number(error)} ({likely_range(curve, low, high)})."
    ]
