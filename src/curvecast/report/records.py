"""Results as plain records, for JSON and CSV."""

import math
from typing import Any

from curvecast.results.curve import Curve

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
            pair = map(float, next(trained)) if record["n"] in measured.n else (None, None)
            record["measured"], record["standard_error"] = pair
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


def with_nulls(value: Any) -> Any:
    """JSON has no infinity and no NaN."""
    if isinstance(value, dict):
        return {key: with_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
