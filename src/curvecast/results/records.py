"""Results as plain records, for JSON and CSV."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from curvecast.errors import InputError, warn
from curvecast.replacing import write_text
from curvecast.results.calls import NotPlainError, encoded
from curvecast.results.comparison import Comparison, Standing
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.results.recipe import Recipe

Record: TypeAlias = dict[str, Any]

JSON_FORMAT = 1
OPTIONAL_FIELDS = ("rows", "test_rows", "features", "classes", "shows_learning", "in_percent")
_ALWAYS = ("n", "lam", "test_error", "low", "high", "extrapolated", "converged")


def points(curve: Curve, measured: Curve | None = None) -> list[Record]:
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


def curve_record(curve: Curve, measured: Curve | None = None) -> Record:
    optional = {name: getattr(curve, name) for name in OPTIONAL_FIELDS}
    record = {
        "format": JSON_FORMAT,
        "task": curve.task,
        "loss": curve.loss,
        "metric": curve.metric,
        **{name: value for name, value in optional.items() if value is not None},
        "method": curve.method,
        "baseline": curve.baseline,
        "points": points(curve, measured),
        "infinities": _infinities(curve),
        "alarms": [alarm._asdict() for alarm in curve.alarms],
    }
    if curve.scoring:
        record["scoring"] = curve.scoring._asdict()
    if curve.trend:
        record["trend"] = {
            each.name: np.asarray(getattr(curve.trend, each.name)).tolist()
            for each in fields(curve.trend)
        }
    if curve.recipe:
        record["model"] = _model_record(curve.recipe)
    return record


def _infinities(curve: Curve) -> list[Record]:
    """Among the points, null stands for these as for what is unknown."""
    return [
        {"key": name, "point": index, "sign": 1 if column[index] > 0 else -1}
        for name, column in curve.columns().items()
        if column.dtype.kind == "f"
        for index in np.flatnonzero(np.isinf(column)).tolist()
    ]


def _model_record(recipe: Recipe) -> Record:
    try:
        return {name: encoded(value) for name, value in recipe.as_dict().items()}
    except NotPlainError as part:
        warn(
            f"JSON cannot hold {part} in this model. All else is saved, but the loaded result "
            "will have no estimator(). To keep that too, use pickle."
        )
        return _model_record(recipe.without_model(str(part)))


def plan_record(plan: Plan, measured: Curve | None = None) -> Record:
    return curve_record(plan.curve, measured) | {"plan": _plan_facts(plan)}


def _plan_facts(plan: Plan) -> Record:
    return plan.facts() | {
        "likely": plan.likely,
        "today": plan.today and plan.today._asdict(),
        "next_look": plan.next_look and plan.next_look._asdict(),
        "duplicates": plan.duplicates,
    }


def comparison_record(
    result: Comparison, measured: Mapping[str, Curve | None] | None = None
) -> Record:
    """Names become text, as JSON's keys must."""
    curves = {}
    for name, curve in result.curves.items():
        curves[str(name)] = curve_record(curve, measured[name] if measured else None)
        if name in result.plans:
            curves[str(name)]["plan"] = _plan_facts(result.plans[name])
    sizes = result.n.tolist()
    rivals = {each.n: list(map(str, each.rivals)) for each in result.standings()}
    return {
        "format": JSON_FORMAT,
        "curves": curves,
        "best": [
            {"n": n, "name": None if name is None else str(name), "clear": clear}
            for n, name, clear in zip(sizes, result.best, result.clear.tolist(), strict=True)
        ],
        "rivals": [rivals[n] for n in sizes],
        "crossings": [
            {"n": n, "before": str(before), "after": str(after), "clear": clear}
            for n, before, after, clear in result.crossings
        ],
        "finish": result.finish and _standing_record(result.finish),
    }


def _standing_record(standing: Standing) -> Record:
    name = None if standing.leader is None else str(standing.leader)
    return {"n": standing.n, "name": name, "rivals": list(map(str, standing.rivals))}


def comparison_points(result: Comparison, measured: Mapping[str, Curve | None]) -> list[Record]:
    return [
        {"name": name, **point, "best": name == best, "clear": name == best and bool(clear)}
        for name, curve in result.curves.items()
        for point, best, clear in zip(
            points(curve, measured[name]), result.best, result.clear, strict=True
        )
    ]


def _with_nulls(value: Any) -> Any:
    """JSON has no infinity and no NaN."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(record: Record) -> str:
    return json.dumps(_with_nulls(record), allow_nan=False)


def save(path: str | PathLike[str], record: Record) -> None:
    write_text(as_path(path), as_json(record) + "\n")


def as_path(path: Any) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f'path must name a file, such as "plan.json", but it is {path!r}.')
    return Path(path)
