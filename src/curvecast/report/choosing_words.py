"""A batch in words, and what choosing the rows would save beside a budget for random ones."""

from collections.abc import Sequence

from curvecast.arrays import Mask
from curvecast.data.at_random import MARK
from curvecast.data.audit.finding import Finding
from curvecast.records.plan import PlanRecord
from curvecast.words import rough

_HOW = "curvecast next (in Python, next_rows)"


def batch_sentences(
    at_random: Mask, findings: Sequence[Finding], *, is_by_doubt: bool, is_of_folder: bool
) -> tuple[str, ...]:
    drawn = int(at_random.sum())
    kind = "the model is unsure of" if is_by_doubt else "are unlike those that you have"
    step = (
        "put the filled file into the folder" if is_of_folder else "add them to your labelled rows"
    )
    is_first = [each.rank in ("alarm", "lead") for each in findings]
    return (
        *(str(each) for each, first in zip(findings, is_first, strict=True) if first),
        f"Label these {len(at_random):,} rows: {len(at_random) - drawn:,} that {kind}, and "
        f"{drawn:,} at random.",
        f"Then {step}, and keep {MARK}: only the random rows can tell how good the model is.",
        *(str(each) for each, first in zip(findings, is_first, strict=True) if not first),
    )


def if_chosen(plan: PlanRecord) -> list[str]:
    saving = plan.saving
    if saving is None:
        return []
    if plan.more and saving.pool < plan.more:
        short = (
            f"All of your {saving.pool:,} unlabelled rows are too few, so it takes new ones too."
        )
        return [_what_it_saves(plan), short]
    return [_what_it_saves(plan)]


def _what_it_saves(plan: PlanRecord) -> str:
    saving = plan.saving
    assert saving
    if not saving.is_likely:
        has_classes = plan.curve.task == "classification"
        cause = "the labels are noisy for this model" if has_classes else "the label is a quantity"
        return f"Choosing which rows to label is unlikely to save much, since {cause}."
    if plan.more_if_chosen is None:
        worth = f"{saving.low:.2g} to {saving.high:.2g}"
        return f"Each label that {_HOW} asks for should be worth {worth} random ones."
    least, most = map(rough, plan.more_if_chosen)
    price = plan.curve.price
    cost = f", costing {price.of(least)} to {price.of(most)}" if price else ""
    return (
        f"That is for rows drawn at random. If {_HOW} chooses them, {least:,} to {most:,} more "
        f"should do{cost}."
    )
