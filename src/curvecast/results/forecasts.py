"""The `Curve` of a problem on real rows, whether it was forecast or trained."""

from typing import Any

from curvecast.metrics.metric import Metric
from curvecast.problem import Problem
from curvecast.records.recipe import Recipe
from curvecast.results.curve import Curve


def curve_of(problem: Problem, method: str, **arrays: Any) -> Curve:
    data = problem.data
    metric = problem.metric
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
        **score_columns(metric, arrays),
    )


def score_columns(metric: Metric, arrays: dict[str, Any]) -> dict[str, Any]:
    """These arrays, and with a scoring the errors among them as scores too."""
    pairs = {"score": "test_error", "score_low": "high", "score_high": "low"}
    known = {name: own for name, own in pairs.items() if metric.scoring and own in arrays}
    return arrays | {name: metric.flipped(arrays[own]) for name, own in known.items()}
