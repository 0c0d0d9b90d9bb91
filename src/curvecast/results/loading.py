"""Results from the command's JSON, of this release or an earlier one."""

import json
import math
from dataclasses import fields
from os import PathLike
from typing import Any

import numpy as np

from curvecast.errors import InputError
from curvecast.metrics.scores import Score
from curvecast.results.calls import decoded
from curvecast.results.comparison import Comparison, Crossing, Standing
from curvecast.results.curve import Alarm, Curve
from curvecast.results.plan import Level, Plan
from curvecast.results.recipe import Recipe
from curvecast.results.records import JSON_FORMAT, OPTIONAL_FIELDS, Record, as_path
from curvecast.results.tabular import Columns
from curvecast.results.trend import Trend

_REMEDY = "Give it a file from a result's save, or from the command's --json."
_NOT_FLOATS = ("n", "extrapolated", "converged", "regime")
_OF_FORECASTS = ("low", "high", "extrapolated")


def load(path: str | PathLike[str]) -> Curve | Plan | Comparison:
    """What `save` wrote, or the command's --json printed. It runs no code from the file."""
    file = as_path(path)
    try:
        record = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{file} is not JSON. {_REMEDY}") from None
    if not (isinstance(record, dict) and "format" in record and {"points", "curves"} & set(record)):
        raise InputError(f"{file} holds no result. {_REMEDY}")
    if record["format"] != JSON_FORMAT:
        raise InputError(
            f"{file} has the format {record['format']!r}, but this release reads {JSON_FORMAT}. "
            "Upgrade curvecast."
        )
    try:
        if "curves" in record:
            return _comparison(record)
        curve = _curve(record)
        return _plan(record["plan"], curve) if "plan" in record else curve
    except KeyError as key:
        raise InputError(f"{file} lacks the key {key}. {_REMEDY}") from None
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        raise InputError(f"{file} is damaged ({error}). {_REMEDY}") from None


def _curve(record: Record) -> Curve:
    given: dict[str, Any] = {name: record[name] for name in OPTIONAL_FIELDS if name in record}
    if "scoring" in record:
        given["scoring"] = Score(**record["scoring"])
    if "trend" in record:
        parts = _known_to(Trend, record["trend"])
        arrays: dict[str, Any] = {name: np.array(part, float)[()] for name, part in parts.items()}
        given["trend"] = Trend(**arrays)
    if "model" in record:
        parts = _known_to(Recipe, record["model"])
        given["recipe"] = Recipe(**{name: decoded(part) for name, part in parts.items()})
    given.update(_columns(record))
    return Curve(
        task=record["task"],
        loss=record["loss"],
        metric=record["metric"],
        method=record["method"],
        baseline=_number(record["baseline"], math.nan),
        alarms=tuple(Alarm(each["finding"], each["remedy"]) for each in record.get("alarms", ())),
        **given,
    )


def _known_to(kind: Any, record: Record) -> Record:
    """Later releases may add keys."""
    return {each.name: record[each.name] for each in fields(kind) if each.name in record}


def _columns(record: Record) -> Columns:
    points = record["points"]
    names = set(_known_to(Curve, points[0]))
    if "measured" in points[0]:  # That one is of --check, and not the curve's own.
        names.discard("standard_error")
    if points[0].get("extrapolated") is None:
        names.difference_update(_OF_FORECASTS)
    columns = {
        name: np.array([point[name] for point in points], None if name in _NOT_FLOATS else float)
        for name in names
    }
    if "infinities" in record:
        for each in record["infinities"]:
            columns[each["key"]][each["point"]] = each["sign"] * np.inf
        return columns
    # The first release did not list them, but an error that converged is not unknown.
    for name in names & {"test_error", "low", "high"}:
        columns[name][np.isnan(columns[name]) & columns["converged"]] = np.inf
    return columns


def _plan(record: Record, curve: Curve) -> Plan:
    if record["status"] not in ("reachable", "below_floor", "cannot_tell"):
        raise ValueError(f"no plan has the status {record['status']!r}")
    return Plan(
        status=record["status"],
        goal=float(record["goal"]),
        n=record["n"],
        low=_number(record["low"], math.inf),
        high=_number(record["high"], math.inf),
        floor=_number(record["floor"], math.nan),
        floor_low=_number(record["floor_low"], math.nan),
        floor_high=_number(record["floor_high"], math.nan),
        curve=curve,
        likely=record.get("likely"),
        today=_level(record.get("today")),
        next_look=_level(record.get("next_look")),
        duplicates=record.get("duplicates", 0),
    )


def _level(record: Record | None) -> Level | None:
    if record is None:
        return None
    errors = (_number(record[name], math.nan) for name in ("error", "low", "high"))
    return Level(record["n"], *errors)


def _number(value: Any, if_null: float) -> float:
    if value is not None and not isinstance(value, int | float):
        raise ValueError(f"{value!r} is no number")
    return if_null if value is None else value


def _comparison(record: Record) -> Comparison:
    sets = record["curves"]
    curves = {name: _curve(each) for name, each in sets.items()}
    best = record["best"]
    clear = np.array([each["clear"] for each in best], bool)
    clear.flags.writeable = False
    finish = record.get("finish")
    return Comparison(
        curves=curves,
        plans={
            name: _plan(each["plan"], curves[name]) for name, each in sets.items() if "plan" in each
        },
        best=tuple(each["name"] for each in best),
        clear=clear,
        crossings=tuple(
            Crossing(*(each[name] for name in Crossing._fields)) for each in record["crossings"]
        ),
        rivals=tuple(map(tuple, record["rivals"])) if "rivals" in record else None,
        finish=finish and Standing(finish["n"], finish["name"], tuple(finish["rivals"])),
    )
