"""Results from JSON, of this release or an earlier one."""

import json
import math
from dataclasses import fields, replace
from os import PathLike
from typing import Any

import msgspec
import numpy as np

from curvecast.errors import InputError
from curvecast.records.calls import decoded
from curvecast.records.comparison import Crossing, Standing
from curvecast.records.curve import Level
from curvecast.records.recipe import Recipe
from curvecast.records.tabular import Columns
from curvecast.records.trend import Trend
from curvecast.replacing import as_path
from curvecast.results import schema
from curvecast.results.comparison import Comparison
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.results.upgrading import upgrade_comparison, upgrade_curve
from curvecast.words import Price

_REMEDY = "Give it a file from a result's save, or from the command's --json."
_NOT_FLOATS = ("n", "extrapolated", "converged", "regime")
_OF_FORECASTS = ("low", "high", "extrapolated")


def load(path: str | PathLike[str]) -> Curve | Plan | Comparison:
    """What `save` wrote, or the command's --json printed. It runs no code from the file."""
    file = as_path(path)
    try:
        # Unlike msgspec's parser, this one takes the UTF-16 that PowerShell redirects to.
        record = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{file} is not JSON. {_REMEDY}") from None
    if not (isinstance(record, dict) and "format" in record and {"points", "curves"} & set(record)):
        raise InputError(f"{file} holds no result. {_REMEDY}")
    if record["format"] != schema.FORMAT:
        raise InputError(
            f"{file} has the format {record['format']!r}, but this release reads {schema.FORMAT}. "
            "Upgrade curvecast."
        )
    try:
        if "curves" in record:
            return _comparison(msgspec.convert(record, schema.StoredComparison))
        curve, plan = _curve_and_plan(msgspec.convert(record, schema.StoredCurve))
    except (TypeError, ValueError, LookupError, StopIteration) as error:
        raise InputError(f"{file} is damaged ({error}). {_REMEDY}") from None
    return plan or curve


def _curve_and_plan(stored: schema.StoredCurve) -> tuple[Curve, Plan | None]:
    upgrade_curve(stored)
    given = {key: getattr(stored, key) for key in schema.PLAIN_KEYS}
    given = {key: value for key, value in given.items() if value is not None}
    if stored.scoring:
        given |= {"scoring": stored.scoring.name, "perfect": stored.scoring.perfect}
    if stored.model:
        given["recipe"] = Recipe(**{k: decoded(part) for k, part in _known(Recipe, stored.model)})
    given["baseline"] = _number(stored.baseline)
    curve = Curve(
        findings=tuple(stored.findings or ()),
        price=stored.price and Price(*stored.price),
        trend=_trend(stored.trend) if stored.trend else None,
        **given,
        **_columns(stored),
    )
    if checked := [point for point in stored.points if point.get("measured") is not None]:
        curve = replace(curve, measured=_measured(checked, given))
    if stored.plan is None:
        return curve, None
    alternative = _curve_and_plan(stored.alternative)[1] if stored.alternative else None
    return curve, replace(_plan(stored.plan, curve), alternative=alternative)


def _known(kind: Any, record: dict[str, Any]) -> list[tuple[str, Any]]:
    """Later releases may add keys."""
    return [(each.name, record[each.name]) for each in fields(kind) if each.name in record]


def _trend(parts: dict[str, Any]) -> Trend:
    arrays: dict[str, Any] = {
        name: np.array(part, float)[()] for name, part in _known(Trend, parts)
    }
    return Trend(**arrays)


def _column(points: list[dict[str, Any]], name: str) -> Any:
    return np.array([point[name] for point in points], None if name in _NOT_FLOATS else float)


def _columns(stored: schema.StoredCurve) -> dict[str, Any]:
    first = stored.points[0]
    names = {name for name, _ in _known(Curve, first)} - {"measured"}
    if "measured" in first:  # That one is of the real training, and not the curve's own.
        names.discard("standard_error")
    if first.get("extrapolated") is None:
        names.difference_update(_OF_FORECASTS)
    columns: Columns = {name: _column(stored.points, name) for name in names}
    for each in stored.infinities or ():
        columns[each.key][each.point] = each.sign * np.inf
    return columns


def _measured(points: list[dict[str, Any]], given: dict[str, Any]) -> Curve:
    given = given | {"method": "training"}
    return Curve(
        **given,
        **{name: _column(points, name) for name in ("n", "lam", "standard_error")},
        test_error=_column(points, "measured"),
        train_error=np.full(len(points), np.nan),
        converged=np.ones(len(points), bool),
    )


def _plan(stored: schema.StoredPlan, curve: Curve) -> Plan:
    assert stored.today
    assert stored.ahead
    return Plan(
        status=stored.status,
        goal=stored.goal,
        n=stored.n,
        low=_number(stored.low, math.inf),
        high=_number(stored.high, math.inf),
        floor=_number(stored.floor),
        floor_low=_number(stored.floor_low),
        floor_high=_number(stored.floor_high),
        curve=curve,
        likely=stored.likely,
        today=_level(stored.today),
        ahead=_level(stored.ahead),
        odds=stored.odds,
        even=stored.even,
        next_look=_level(stored.next_look) if stored.next_look else None,
        duplicates=stored.duplicates,
        saving=stored.saving,
    )


def _level(stored: schema.StoredLevel) -> Level:
    return Level(stored.n, *map(_number, (stored.error, stored.low, stored.high)))


def _number(value: schema.Number, if_null: float = math.nan) -> float:
    return if_null if value is None else value


def _comparison(stored: schema.StoredComparison) -> Comparison:
    upgrade_comparison(stored)
    loaded = {name: _curve_and_plan(each) for name, each in stored.curves.items()}
    finish = stored.finish
    return Comparison(
        curves={name: curve for name, (curve, _) in loaded.items()},
        plans={name: plan for name, (_, plan) in loaded.items() if plan},
        best=tuple(each.name for each in stored.best),
        rivals=tuple(map(tuple, stored.rivals or ())),
        crossings=tuple(Crossing(*msgspec.structs.astuple(each)) for each in stored.crossings),
        finish=Standing(finish.n, finish.name, tuple(finish.rivals)) if finish else None,
    )
