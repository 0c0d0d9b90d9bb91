"""A class with so few rows that one overall figure hides how the model does on it.

This is the one check that needs the finished model, so it comes after the audit's others.
"""

from dataclasses import replace

import numpy as np

from curvecast.arrays import Indices
from curvecast.data.audit.finding import Finding
from curvecast.data.dataset import Dataset
from curvecast.inside.heights import Heights
from curvecast.metrics.confusion import Counts, precisions, recalls

_RARE_SHARE = 0.1
_OF_AN_EVEN_SHARE = 0.5
"""Among many classes, each has under a tenth of the rows."""


def rare_classes(data: Dataset) -> Indices:
    """Their positions among the classes, the rarest first."""
    counts = _counts_in_hand(data)
    order = np.argsort(counts, kind="stable")
    return order[counts[order] < min(_RARE_SHARE, _OF_AN_EVEN_SHARE / len(counts)) * counts.sum()]


def rare_share(data: Dataset) -> float | None:
    """That of the rarest class, if it is rare."""
    if not (data.task.is_classification and len(rare_classes(data))):
        return None
    counts = _counts_in_hand(data)
    return float(counts.min() / counts.sum())


def rare_class_finding(heights: Heights, lam: float | None) -> Finding:
    problem = heights.problem
    counts = _counts_in_hand(problem.data)
    rarest = "rarer" if problem.task.has_two_classes else "rarest"
    rows = "rows" if problem.data.at_random is None else "random rows"
    few = f"Only {counts.min():,}" if counts.min() else "None"
    text = f"{few} of the {counts.sum():,} {rows} are of the {rarest} class"
    has_several = problem.task.has_several_labels
    if has_several:
        text = f"On average a label has only {counts.min():,} of the {problem.data.in_hand:,} rows"
    with np.errstate(all="ignore"):
        lam, threshold = heights.settings(lam)
        drawn = replace(problem.error_rate, name="drawn", normal_costs=None)
        held_out = heights.held_out(heights.largest_size, lam, drawn)
    # An operating point has a threshold of its own, and says its rates itself.
    if held_out is not None and problem.metric.positive is None:
        found = Counts.of(problem.task, held_out.targets, held_out.scores - threshold)
        if has_several:
            found = Counts(*(each.sum(keepdims=True) for each in found))
        place = 0 if has_several else counts.argmin()
        recall = recalls(found)[place]
        if found.predicted[place] >= 0.005 * found.actual[place] > 0:
            precision = precisions(found)[place]
            text += f", on which the model has {recall:.0%} recall and {precision:.0%} precision"
        elif found.actual[place]:
            text += ", which the model all but never predicts"
    remedy = {
        "error": "to judge by that class, add --scoring balanced_accuracy (in Python, scoring=)",
        "label_error": "to judge by those rows, add --scoring f1_micro (in Python, scoring=)",
    }.get(problem.metric.name, "")
    return Finding(kind="rare_class", text=text, remedy=remedy, rank="context", acts=False)


def _counts_in_hand(data: Dataset) -> Indices:
    return data.random_part.class_counts + (
        data.test.class_counts if data.test and data.later else 0
    )
