"""A comparison as a decision. No set is left out of it, and none wins within the noise."""

import math
from itertools import groupby

from curvecast.results.answer import Answer, State
from curvecast.results.comparison import Comparison, Standing
from curvecast.results.curve import Alarm, Curve
from curvecast.results.curve_words import model_name, no_learning, notes
from curvecast.results.plan_words import (
    TOO_EARLY,
    decision,
    goal_with_model,
    in_brief,
    is_trivial,
    labels_before_asking_again,
    uncounted_rows,
)
from curvecast.results.words import Price, joined, rough


def comparison_answer(result: Comparison, price: Price | None = None) -> Answer:
    first = _first(result)
    blind = [name for name, curve in result.curves.items() if curve.shows_learning is False]
    if len(blind) == len(result.curves):
        answer = no_learning(first, joined(blind, "or"))
    else:
        answer = _race(result, price) if result.plans else _without_a_goal(result)
        if blind:
            answer = answer.followed_by([f"There is no sign of learning from {joined(blind)}."])
        answer = answer.followed_by(_who_wins_where(result))
    for name, plan in result.plans.items():
        answer = answer.with_cautions([_using(name, line) for line in uncounted_rows(plan)])
    return answer.with_notes(notes(first)).after(_alarms(result))


def _using(name: str, sentence: str) -> str:
    return f"Using {name}, {sentence[0].lower()}{sentence[1:]}"


def _first(result: Comparison) -> Curve:
    return next(iter(result.curves.values()))


def _alarms(result: Comparison) -> list[Alarm]:
    names: dict[Alarm, list[str]] = {}
    for name, curve in result.curves.items():
        for alarm in curve.alarms:
            names.setdefault(alarm, []).append(name)
    return [
        Alarm(f"In {joined(sets)}: {alarm.finding}", alarm.remedy) for alarm, sets in names.items()
    ]


def _nearest(result: Comparison, n: float) -> Standing:
    return min(result.standings(), key=lambda each: abs(math.log(each.n / n)))


def _without_a_goal(result: Comparison) -> Answer:
    """At the size nearest the labels in hand, unless another set is clearly ahead in the end."""
    first = _first(result)
    last = result.standings()[-1]
    now = _nearest(result, first.rows or last.n)
    where = f"With {'your ' if now.n == first.rows else ''}{now.n:,} labels"
    if now.leader is None:
        return Answer("cannot_tell", f"{where}, there is no finite forecast.")
    error = result.curves[now.leader].test_error[result.n.tolist().index(now.n)]
    outcome = f"{first.gauge.phrase(error)} from {model_name(first)}"
    if now.rivals:
        tied = joined([now.leader, *now.rivals])
        headline = f"{where}, it is a tie between {tied}. Expect {outcome}."
    else:
        headline = f"{where}, {now.leader} is best, with {outcome}."
    if last.leader is not None and not last.rivals and (now.rivals or last.leader != now.leader):
        headline += f" With {last.n:,}, {last.leader} is best."
    return Answer("tie" if now.rivals else "win", headline)


def _race(result: Comparison, price: Price | None) -> Answer:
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
    finish = result.finish or _nearest(result, max(reaching[surest], any_plan.rows or 0))
    ahead = [surest] if finish.leader is None else [finish.leader, *finish.rivals]
    chosen = next((name for name in ahead if name in reaching), surest)
    plan = plans[chosen]
    if plan.more == 0:
        have = "already have" if in_brief(plan) == "already met" else "probably have"
        need = f"you {have} enough labels for {goal}"
    elif plan.more:
        need = f"about {rough(plan.more):,} more labels than your {plan.rows:,} reach {goal}"
    else:
        need = f"about {rough(reaching[chosen]):,} labels in all reach {goal}"
    details = [*decision(plan, price).details, *_of_the_others(result, chosen)]
    if chosen not in ahead:
        headline = f"There is no winner yet: {ahead[0]} is ahead, but less sure to reach the goal."
        return Answer("cannot_tell", f"{headline} Using {chosen}, {need}.", details)
    if len(ahead) == 1:
        return Answer("win", f"{chosen} wins: {need}.", details)
    return Answer("tie", f"It is a tie between {joined(ahead)}. Using {chosen}, {need}.", details)


def _of_the_others(result: Comparison, named: str) -> list[str]:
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


def _no_winner(result: Comparison, goal: str) -> Answer:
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
    if counts := list(filter(None, map(labels_before_asking_again, undecided.values()))):
        headline += f" Label about {min(counts):,} more, then ask again."
    unreachable = [name for name, plan in plans.items() if decision(plan).state == "unreachable"]
    details = [_using(name, "the goal is out of reach.") for name in unreachable]
    return Answer("cannot_tell", headline, [*details, *_limits(result)])


def _limits(result: Comparison) -> list[str]:
    gauge = _first(result).gauge
    limits = (f"{gauge.number(plan.floor)} using {name}" for name, plan in result.plans.items())
    return [f"With unlimited labels, this model would level off near {joined(limits)}."]


def _who_wins_where(result: Comparison) -> list[str]:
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
