"""What a plan's numbers come to, which its sentences, tables and figures must agree on."""

from curvecast.records.plan import FARTHEST_REACH, PlanRecord
from curvecast.words import rough

_DOUBTFUL = 0.45


def is_trivial(plan: PlanRecord) -> bool:
    return plan.curve.judge.flipped(plan.goal) >= plan.curve.baseline


def is_surely_met(plan: PlanRecord) -> bool:
    return plan.high <= plan.rows


def may_be_met(plan: PlanRecord) -> bool:
    return plan.today.error <= plan.curve.judge.flipped(plan.goal)


def is_doubtful(plan: PlanRecord) -> bool:
    return plan.odds is not None and plan.odds < _DOUBTFUL and not may_be_met(plan)


def rounded_more(plan: PlanRecord) -> int:
    return rough(plan.more or 0)


def rounded_total(plan: PlanRecord) -> int:
    """It adds up with the rounded labels to add."""
    return plan.rows + rounded_more(plan) if plan.more else rough(plan.n or 0)


def farthest(plan: PlanRecord) -> int:
    return FARTHEST_REACH * plan.rows


def labels_to_add(plan: PlanRecord, total: float | None) -> int | None:
    """None if that total is in hand, or too far off to mean anything."""
    if total is None or not plan.rows < total <= farthest(plan):
        return None
    return rough(total - plan.rows)


def labels_before_asking_again(plan: PlanRecord) -> int:
    assert plan.next_look
    return plan.next_look.n - plan.rows
