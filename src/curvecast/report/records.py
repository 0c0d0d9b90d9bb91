"""Results as plain records, for JSON and CSV."""

import math
from collections.abc import Mapping
from typing import Any

from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan

JSON_FORMAT = 1
_ALWAYS = ("n", "lam", "test_error", "low", "high", "extrapolated", "converged")


def points(curve: Curve, measured: Curve | None = None) -> list[dict[str, Any]]:
    columns = {name: column.tolist() for name, column in curve.columns().items()}
    names = columns if curve.method == "theory" else dict.fromkeys([*_ALWAYS, *columns])
    records = [
        {name: columns[name][index] if name in columns else None for name in names}
        for index in range(len(curve))
    ]
    if measured is not None and measured.standard_error is not None:
        # The sizes that were trained keep their order among the others.
        trained = iter(zip(measured.test_error, measured.standard_error, strict=True))
        for record in records:
            if record["n"] in measured.n:
                record["measured"], record["standard_error"] = map(float, next(trained))
            else:
                record.update(measured=None, standard_error=None)
    return records


def curve_record(curve: Curve, measured: Curve | None = None, **facts: Any) -> dict[str, Any]:
    return {
        "format": JSON_FORMAT,
        "task": curve.task,
        "loss": curve.loss,
        "metric": curve.metric,
        **facts,
        "method": curve.method,
        "baseline": curve.baseline,
        "points": points(curve, measured),
    }


def forecast_record(
    curve: Curve, measured: Curve | None, plan: Plan | None, shape: tuple[int, ...]
) -> dict[str, Any]:
    record = curve_record(curve, measured, rows=shape[0], features=shape[1])
    return record | {"plan": plan.facts()} if plan else record


def comparison_record(
    result: Comparison, measured: Mapping[str, Curve | None], shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, Any]:
    leaders = zip(result.n.tolist(), result.best, result.clear.tolist(), strict=True)
    return {
        "format": JSON_FORMAT,
        "curves": {
            name: forecast_record(curve, measured[name], result.plans.get(name), shapes[name])
            for name, curve in result.curves.items()
        },
        "best": [{"n": n, "name": name, "clear": clear} for n, name, clear in leaders],
        "crossings": [crossing._asdict() for crossing in result.crossings],
    }


def comparison_points(
    result: Comparison, measured: Mapping[str, Curve | None]
) -> list[dict[str, Any]]:
    return [
        {"name": name, **point, "best": name == best, "clear": name == best and bool(clear)}
        for name, curve in result.curves.items()
        for point, best, clear in zip(
            points(curve, measured[name]), result.best, result.clear, strict=True
        )
    ]


def with_nulls(value: Any) -> Any:
    """JSON has no infinity and no NaN."""
    if isinstance(value, dict):
        return {key: with_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
