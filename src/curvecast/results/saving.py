"""Results to JSON."""

import json
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from curvecast.errors import warn
from curvecast.records.calls import NotPlainError, encoded
from curvecast.records.comparison import ComparisonRecord
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.records.recipe import Recipe
from curvecast.records.trend import Trend
from curvecast.report.answer import Answer
from curvecast.results import schema


def as_json(result: Any, answer: Answer | None) -> str:
    stored: schema.StoredCurve | schema.StoredComparison
    if isinstance(result, ComparisonRecord):
        stored = _comparison(result)
    elif isinstance(result, PlanRecord):
        stored = _curve(result.curve, result)
    else:
        stored = _curve(result, None)
    if answer:
        stored.answer = schema.StoredAnswer(answer.state, answer.sentences())
    content = msgspec.json.encode(stored, enc_hook=lambda array: array.tolist())
    # In ASCII, which any terminal and any encoding can hold.
    return json.dumps(json.loads(content))


def _curve(curve: CurveRecord, plan: PlanRecord | None) -> schema.StoredCurve:
    return schema.StoredCurve(
        format=schema.FORMAT,
        baseline=curve.baseline,
        points=curve.points(),
        infinities=[
            schema.StoredInfinity(name, index, int(np.sign(column[index])))
            for name, column in curve.columns().items()
            if column.dtype.kind == "f"
            for index in np.flatnonzero(np.isinf(column)).tolist()
        ],
        alarms=[schema.StoredAlarm(each.text, each.remedy) for each in curve.alarms],
        findings=list(curve.findings),
        price=curve.price,
        scoring=schema.StoredScoring(curve.scoring, curve.perfect) if curve.scoring else None,
        trend=_trend(curve.trend) if curve.trend else None,
        model=_model(curve.recipe) if curve.recipe else None,
        plan=_plan(plan) if plan else None,
        alternative=_curve(other.curve, other) if (other := plan and plan.alternative) else None,
        **{key: getattr(curve, key) for key in schema.PLAIN_KEYS},
    )


def _trend(trend: Trend) -> dict[str, Any]:
    return {name: part for name, part in asdict(trend).items() if part is not None}


def _model(recipe: Recipe) -> dict[str, Any]:
    try:
        return {name: encoded(value) for name, value in recipe.as_dict().items()}
    except NotPlainError as part:
        warn(
            f"JSON cannot hold {part} in this model. All else is saved, but the loaded result "
            "will have no estimator(). To keep that too, use pickle."
        )
        return _model(recipe.without_model(str(part)))


def _plan(plan: PlanRecord) -> schema.StoredPlan:
    price = plan.curve.price
    return schema.StoredPlan(
        **plan.facts(),
        likely=plan.likely,
        today=schema.StoredLevel(**asdict(plan.today)),
        ahead=schema.StoredLevel(**asdict(plan.ahead)),
        odds=plan.odds,
        even=plan.even,
        next_look=schema.StoredLevel(**asdict(plan.next_look)) if plan.next_look else None,
        duplicates=plan.duplicates,
        saving=plan.saving,
        more_if_chosen=plan.more_if_chosen,
        cost=price.amount * plan.more if price and plan.more is not None else None,
    )


def _comparison(result: ComparisonRecord) -> schema.StoredComparison:
    """Names become text, as JSON's keys must."""

    def text(name: Any) -> str | None:
        return None if name is None else str(name)

    finish = result.finish
    return schema.StoredComparison(
        format=schema.FORMAT,
        curves={
            str(name): _curve(curve, result.plans.get(name))
            for name, curve in result.curves.items()
        },
        best=list(map(schema.StoredBest, result.n, map(text, result.best), result.clear)),
        crossings=[
            schema.StoredCrossing(n, str(before), str(after), clear)
            for n, before, after, clear in result.crossings
        ],
        rivals=[list(map(str, each)) for each in result.rivals],
        finish=finish
        and schema.StoredStanding(finish.n, text(finish.leader), list(map(str, finish.rivals))),
    )
