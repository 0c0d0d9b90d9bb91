"""A comparison as a decision. No set is left out of it, and none wins within the noise."""

import math
from dataclasses import replace
from itertools import groupby

from curvecast.records.comparison import ComparisonRecord, Standing
from curvecast.report.answer import Answer
from curvecast.report.curve_words import model_name, no_learning, notes
from curvecast.report.plan_facts import (
    is_doubtful,
    is_surely_met,
    is_trivial,
    labels_before_asking_again,
    rounded_more,
)
from curvecast.report.plan_words import OTHER_WAYS, decision, prospect, purchase
from curvecast.words import joined


def comparison_answer(result: ComparisonRecord) -> Answer:
    first = result.first
    blind = [name for name, curve in result.curves.items() if curve.shows_learning is False]
    if len(blind) == len(result.curves):
        answer = no_learning(first, joined(blind, "or"))
        if not shared_model(result):
            headline = f"There is no sign yet that {joined(blind, 'or')} can learn the labels."
            answer = replace(answer, headline=headline)
    else:
        answer = _race(result) if result.plans else _without_a_goal(result)
        if blind:
            answer = answer.followed_by([f"There is no sign of learning from {joined(blind)}."])
        answer = answer.followed_by(_who_wins_where(result))
    small_print = dict.fromkeys(each for curve in result.curves.values() for each in notes(curve))
    return answer.with_findings(result.findings, list(small_print))


def shared_model(result: ComparisonRecord) -> str:
    """Its name. It is empty if the models are what is compared."""
    first, *others = map(model_name, result.curves.values())
    return "" if set(others) - {first} else first


def _with_model(result: ComparisonRecord, phrase: str, word: str = "with") -> str:
    return f"{phrase} {word} {model}" if (model := shared_model(result)) else phrase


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
    outcome = _with_model(result, first.judge.phrase(error), "from")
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
    goal = _with_model(result, any_plan.curve.judge.goal_phrase(any_plan.goal))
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
        have = "already have" if is_surely_met(plan) else "probably have"
        need = f"you {have} enough labels for {goal}"
    else:
        need = f"about {rounded_more(plan):,} more labels than your {plan.rows:,} reach {goal}"
    details = [*decision(plan).details, *_of_the_others(result, chosen), _best_today(result)]
    if chosen not in ahead:
        headline = f"There is no winner yet: {ahead[0]} is ahead, but less sure to reach the goal."
        return Answer("cannot_tell", f"{headline} Using {chosen}, {need}.", details)
    if len(ahead) == 1:
        return Answer("win", f"{chosen} wins: {need}.", details)
    return Answer("tie", f"It is a tie between {joined(ahead)}. Using {chosen}, {need}.", details)


def _of_the_others(result: ComparisonRecord, named: str | None) -> list[str]:
    """Sets that show no learning have a sentence of their own."""
    return [
        f"Using {name}, the model {prospect(plan)}."
        for name, plan in result.plans.items()
        if name != named and decision(plan).state != "noise"
    ]


def _best_today(result: ComparisonRecord) -> str:
    judge = result.first.judge
    plans = sorted(result.plans.items(), key=lambda pair: pair[1].today.error)
    figures = (f"{judge.number(plan.today.error)} using {name}" for name, plan in plans)
    return f"Today the {judge.noun} is {joined(figures)}."


def _no_winner(result: ComparisonRecord, goal: str) -> Answer:
    plans = result.plans
    states = {name: decision(plan).state for name, plan in plans.items()}
    details = [_best_today(result), _within_reach(result)]
    undecided = [name for name, state in states.items() if state == "cannot_tell"]
    if not undecided:
        is_proved = "unlikely" not in states.values()
        verdict = "will not" if is_proved else "are unlikely to"
        return Answer(
            "unreachable" if is_proved else "unlikely",
            f"There is no winner: more labels {verdict} take {joined(plans, 'or')} to {goal}, so "
            "buy none for that goal.",
            [OTHER_WAYS, *details],
        )
    plan = min((plans[name] for name in undecided), key=labels_before_asking_again)
    is_bleak = all(is_doubtful(plans[name]) for name in undecided)
    verdict = "it is doubtful that" if is_bleak else "it is too early to tell whether"
    standing = f"There is no winner yet: {verdict} {joined(undecided, 'or')} can"
    if len(undecided) == 1:
        standing = f"Only {undecided[0]} is left in the race, and {verdict} it can"
    return Answer(
        "cannot_tell",
        f"{standing} reach {goal}. To find out, get "
        f"{purchase(plan, labels_before_asking_again(plan))}, then ask again.",
        [*_of_the_others(result, None), *details],
    )


def _within_reach(result: ComparisonRecord) -> str:
    judge = result.first.judge
    ahead = {name: plan.ahead for name, plan in result.plans.items()}
    figures = (f"{judge.number(each.error)} using {name}" for name, each in ahead.items())
    return f"With {next(iter(ahead.values())).n:,} labels, expect {joined(figures)}."


def front(result: ComparisonRecord, standing: Standing) -> list[str]:
    """The leader and its rivals, in the order that the sets were given."""
    return [name for name in result.curves if name in (standing.leader, *standing.rivals)]


def _who_wins_where(result: ComparisonRecord) -> list[str]:
    lines = []
    known = (each for each in result.standings() if each.leader is not None)
    for names, run in groupby(known, lambda each: front(result, each)):
        first, *rest = (f"{each.n:,}" for each in run)
        where = f"From {first} to {rest[-1]}" if rest else f"At {first}"
        verdict = "are too close to call" if len(names) > 1 else "wins"
        lines.append(f"{where} labels, {joined(names)} {verdict}.")
    # A lead that changes hands within the noise is no event, and has been called too close.
    for n, before, after, _ in (each for each in result.crossings if each.clear):
        lines.append(f"{after} overtakes {before} near {n:,} labels.")
    return lines
