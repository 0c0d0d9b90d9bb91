"""What choosing the rows would save, beside a budget for random ones."""

from curvecast.records.plan import PlanRecord
from curvecast.words import rough

_HOW = "curvecast next (in Python, next_rows)"


def if_chosen(plan: PlanRecord) -> list[str]:
    saving = plan.saving
    if saving is None:
        return []
    if plan.more and saving.pool < plan.more:
        return [f"You have only {saving.pool:,} unlabelled rows, so that takes new ones too."]
    if saving.low <= 1:
        has_classes = plan.curve.task == "classification"
        cause = "the labels are noisy for this model" if has_classes else "the label is a quantity"
        return [f"Choosing which rows to label is unlikely to save much, since {cause}."]
    if plan.more_if_chosen is None:
        worth = f"{saving.low:.2g} to {saving.high:.2g}"
        return [f"Each label that {_HOW} asks for should be worth {worth} random ones."]
    least, most = map(rough, plan.more_if_chosen)
    price = plan.curve.price
    cost = f", costing {price.of(least)} to {price.of(most)}" if price else ""
    return [
        f"That is for rows drawn at random. If {_HOW} chooses them, {least:,} to {most:,} more "
        f"should do{cost}."
    ]
