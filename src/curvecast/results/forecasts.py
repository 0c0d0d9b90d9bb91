"""The `Curve` of a problem on real rows, whether it was forecast or trained."""

from typing import Any

from curvecast.problem import Problem
from curvecast.records.recipe import Recipe
from curvecast.results.curve import Curve


def curve_of(problem: Problem, method: str, **arrays: Any) -> Curve:
    data = problem.data
    metric = problem.metric
    if metric.scoring:
        arrays["score"] = metric.flipped(arrays["test_error"])
        if "low" in arrays:
            arrays["score_low"] = metric.flipped(arrays["high"])
            arrays["score_high"] = metric.flipped(arrays["low"])
    if data.groups is not None:
        arrays["groups"] = arrays["n"] * data.units / len(data)
    shape: Any = getattr(data.given, "shape", ())
    return Curve(
        task=problem.task.name,
        loss=problem.learner.name,
        classes=len(problem.task.classes) or None,
        metric=problem.metric.name,
        baseline=problem.baseline,
        method=method,
        scoring=metric.scoring,
        perfect=metric.perfect,
        rows=data.in_hand,
        test_rows=None if data.test is None or data.later else len(data.test),
        features=int(shape[1]) if len(shape) == 2 else None,
        recipe=Recipe.of(problem),
        **arrays,
    )
