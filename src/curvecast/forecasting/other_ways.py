"""Ways to a goal that need no more labels: another model, or another threshold."""

import numpy as np

from curvecast.data.audit.finding import Finding
from curvecast.errors import InputError, holding_warnings
from curvecast.forecasting.bands import differ
from curvecast.forecasting.options import OF_A_LINEAR_MODEL, is_given
from curvecast.forecasting.study import Study
from curvecast.results.plan import Plan

_OF_THE_MODEL = (*OF_A_LINEAR_MODEL, "named_model", "estimator", "feature_map")
_MOST_TREES_A_STEP = 12
_MOST_COLUMNS = 500
_FEWEST_ROWS = 100
"""Boosting's leaves have 20 rows each."""


def better_model(study: Study) -> Study | None:
    """Boosting, if no model was chosen, and it is clearly better inside the pilot."""
    if not _may_try_boosting(study):
        return None
    try:
        with holding_warnings(), np.errstate(all="ignore"):
            boosted = study.with_options(estimator="boosting")
            n = min(each.projection.heights.largest_size for each in (study, boosted))
            own = study.projection.heights.estimate(n, None)
            # A few fits rule most out. They are kept for the full estimate.
            for heights in (boosted.projection.heights.hurried(), boosted.projection.heights):
                other = heights.estimate(n, None)
                if not other.test_error < own.test_error:
                    return None
    except InputError:
        return None
    return boosted if differ(own, other, n) else None


def _may_try_boosting(study: Study) -> bool:
    data = study.problem.data
    audit = study.audit
    if any(is_given(study.options, name) for name in _OF_THE_MODEL):
        return False
    if not audit.is_table or audit.items or audit.streamed:
        return False
    is_light = data.task.outputs <= _MOST_TREES_A_STEP and data.given.shape[1] <= _MOST_COLUMNS
    return is_light and len(data) >= _FEWEST_ROWS


def lower_threshold(study: Study, plan: Plan) -> tuple[Finding, ...]:
    """Any recall can be had today. What labels buy is the precision that comes with it."""
    is_recall = plan.curve.scoring == "recall" and study.problem.task.has_two_classes
    if not (is_recall and 0 < plan.goal < 1) or plan.more == 0 or plan.curve.alarms:
        return ()
    scoring = f"precision@recall={plan.goal:g}"
    try:
        with holding_warnings():
            other = study.with_options(scoring=scoring)
            today, ahead = (other.planner.level(each.n) for each in (plan.today, plan.ahead))
    except InputError:  # The model gives no scores.
        return ()
    now, later = (other.problem.metric.number(each.error) for each in (today, ahead))
    finding = Finding(
        kind="threshold",
        text=f"A lower threshold gives {plan.curve.judge.goal_phrase(plan.goal)} today, at {now} "
        f"precision, which {ahead.n:,} labels would make about {later}",
        remedy=f"what follows is for the usual threshold, so to plan for that precision, add "
        f"--scoring {scoring} (in Python, scoring=)",
        rank="lead",
        acts=False,
    )
    return (finding,)
