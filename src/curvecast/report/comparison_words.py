"""A comparison as a decision. No set is left out of it, and none wins within the noise."""

import math
from itertools import groupby

from curvecast.records.comparison import ComparisonRecord, Standing
from curvecast.report.answer import Answer, State
from curvecast.report.curve_words import model_name, no_learning, notes
from curvecast.report.plan_words import (
    TOO_EARLY,
    decision,
    goal_with_model,
    in_brief,
    is_trivial,
    labels_before_asking_again,
)
from curvecast.words import joined, rough


def comparison_answer(result: ComparisonRecord) -> Answer:
    first = result.first
    blind = [name for name, curve in result.curves.items() if curve.shows_learning is False]
    if len(blind) == len(result.curves):
        answer = no_learning(first, joined(blind, "or"))
    else:
        answer = _race(result) if result.plans else _without_a_goal(result)
        if blind:
            answer = answer.followed_by([f"There is no sign of learning from {joined(blind)}."])
        answer = answer.followed_by(_who_wins_where(result))
    return answer.with_findings(result.findings, notes(first))


def _using(name: str, sentence: str) -> str:
    return f"Using {name}, {sentence[0].lower()}{sentence[1:]}"


def _nearest(result: ComparisonRecord, n: float) -> Standing:
    return min(result.standings(), key=lambda each: abs(math.log(each.n / n)))


def _without_a_goal(result: ComparisonRecord) -> Answer:
    """At the size nearest the labels in hand, unless another set is clearly ahead in the end."""
    first = result.first
    last = result.standings()[-1]
    now = _nearest(result, first.rows or last.n)
    where = f"With {'your ' if now.n == first.rows else ''}{now.n:,} labels"
    if now.leader is None:
        return Answer("cannot_tell", f"{where}, there is no finite forecast.")
    error = result.curves[now.leader].test_error[result.n.tolist().index(now.n)]
    outcome = f"{first.judge.phrase(error)} from {model_name(first)}"
    if now.rivals:
        tied = joined([now.leader, *now.rivals])
        headline = f"{where}, it is a tie between {tied}. Expect {outcome}."
    else:
        headline = f"{where}, {now.leader} is best, with {outcome}."
    if last.leader is not None and not last.rivals and (now.rivals or last.leader != now.leader):
        headline += f" With {last.n:,}, {last.leader} is best."
    return Answer("tie" if now.rivals else "win", headline)


def _race(result: ComparisonRecord) -> Answer:
    plans = result.plans
    any_plan = next(iter(plans.values()))
    if is_trivial(any_plan):
        trivial = decision(any_plan)
        return Answer("trivial", trivial.headline, trivial.details[:1])
    goal = goal_with_model(any_plan)
    reaching = {name: plan.n for name, plan in plans.items() if plan.n is not None}
    if not reaching:
        return _no_winner(result, goal)

    surest = min(reaching, key=reaching.__getitem__)
    finish = result.finish
    assert finish
    ahead = [surest] if finish.leader is None else [finish.leader, *finish.rivals]
    chosen = next((name for name in ahead if name in reaching), surest)
    plan = plans[chosen]
    if plan.more == 0:
        have = "already have" if in_brief(plan) == "already met" else "probably have"
        need = f"you {have} enough labels for {goal}"
    else:
        need = f"about {rough(plan.more or 0):,} more labels than your {plan.rows:,} reach {goal}"
    details = [*decision(plan).details, *_of_the_others(result, chosen)]
    if chosen not in ahead:
        headline = f"There is no winner yet: {ahead[0]} is ahead, but less sure to reach the goal."
        return Answer("cannot_tell", f"{headline} Using {chosen}, {need}.", details)
    if len(ahead) == 1:
        return Answer("win", f"{chosen} wins: {need}.", details)
    return Answer("tie", f"It is a tie between {joined(ahead)}. Using {chosen}, {need}.", details)


def _of_the_others(result: ComparisonRecord, named: str) -> list[str]:
    """Sets that show no learning have a sentence of their own."""
    lines = []
    for name, plan in result.plans.items():
        state = decision(plan).state
        if name != named and state != "noise":
            lines.append(_using(name, _prospect(state, in_brief(plan))))
    return lines


def _prospect(state: State, brief: str) -> str:
    if state == "reachable":
        return f"the goal takes {brief}."
    return f"it is {brief}." if brief == TOO_EARLY else f"the goal is {brief}."


def _no_winner(result: ComparisonRecord, goal: str) -> Answer:
    plans = result.plans
    undecided = {
        name: plan for name, plan in plans.items() if decision(plan).state == "cannot_tell"
    }
    if not undecided:
        return Answer(
            "unreachable",
            f"There is no winner: more labels will not take {joined(plans, 'or')} to {goal}.",
            ["Better features, or another model, may get there.", *_limits(result)],
        )
    headline = (
        f"There is no winner yet: it is too early to tell whether {joined(undecided, 'or')} can "
        f"reach {goal}."
    )
    more = min(map(labels_before_asking_again, undecided.values()))
    price = result.first.price
    cost = f" (costing {price.of(more)})" if price else ""
    headline += f" Label about {more:,} more{cost}, then ask again."
    unreachable = [name for name, plan in plans.items() if decision(plan).state == "unreachable"]
    details = [_using(name, "the goal is out of reach.") for name in unreachable]
    return Answer("cannot_tell", headline, [*details, *_limits(result)])


def _limits(result: ComparisonRecord) -> list[str]:
    judge = result.first.judge
    limits = (f"{judge.number(plan.floor)} using {name}" for name, plan in result.plans.items())
    return [f"With unlimited labels, this model would level off near {joined(limits)}."]


def _who_wins_where(result: ComparisonRecord) -> list[str]:
    def front(standing: Standing) -> list[str]:
        return [name for name in result.curves if name in (standing.leader, *standing.rivals)]

    lines = []
    known = (each for each in result.standings() if each.leader is not None)
    for names, run in groupby(known, front):
        first, *rest = (f"{each.n:,}" for each in run)
        where = f"From {first} to {rest[-1]}" if rest else f"At {first}"
        verdict = "are too close to call" if len(names) > 1 else "wins"
        lines.append(f"{where} labels, {joined(names)} {verdict}.")
    # A lead that changes hands within the noise is no event, and has been called too close.
    for n, before, after, _ in (each for each in result.crossings if each.clear):
        lines.append(f"{after} overtakes {before} near {n:,} labels.")
    return lines
