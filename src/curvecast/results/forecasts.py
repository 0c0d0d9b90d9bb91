"""The `Curve` of a problem on real rows, whether it was forecast or trained."""

from typing import Any

from curvecast.learners.problem import Problem
from curvecast.results.curve import Curve
from curvecast.results.recipe import Recipe


def curve_of(problem: Problem, method: str, **arrays: Any) -> Curve:
    data = problem.data
    if score := problem.metric.score:
        arrays["score"] = score.flipped(arrays["test_error"])
        if "low" in arrays:
            arrays["score_low"] = score.flipped(arrays["high"])
            arrays["score_high"] = score.flipped(arrays["low"])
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
        scoring=score,
        rows=len(data),
        test_rows=None if data.test is None else len(data.test.targets),
        features=int(shape[1]) if len(shape) == 2 else None,
        recipe=Recipe.of(problem),
        **arrays,
    )
