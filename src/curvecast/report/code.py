"""Python that trains the model of a forecast. Users' words appear only as literals."""

import json
from collections.abc import Mapping
from typing import Any

from curvecast.results.calls import Call
from curvecast.results.curve import Curve
from curvecast.results.plan import Plan
from curvecast.results.plan_words import rounded_total

_OWN_PREFIXES = {"curvecast": "cc.", "curvecast.features": "cc.features."}
_WIDTH = 80
_INDENT = "    "


def training_size(curve: Curve, plan: Plan | None) -> int:
    """That of the goal, or else the nearest to the labels in hand."""
    sizes = curve.between_sizes.n
    wanted = rounded_total(plan) if plan and plan.more else curve.rows
    return int(min(max(wanted or 0, sizes[0]), sizes[-1]))


def model_line(curve: Curve, n: int) -> str:
    steps = [_written(_name(call), [], call.arguments) for call in _calls(curve, n)]
    return steps[0] if len(steps) == 1 else f"make_pipeline({', '.join(steps)})"


def training_script(curve: Curve, n: int, path: str, reading: Mapping[str, Any]) -> str:
    """`path` and `reading` are the arguments of `read`."""
    calls = _calls(curve, n)
    imports = {(call.module, call.name) for call in calls if call.module not in _OWN_PREFIXES}
    weight_argument = "sample_weight"
    if len(calls) == 1:
        model = _wrapped(f"model = {_name(calls[0])}", [], calls[0].arguments)
    else:
        imports.add(("sklearn.pipeline", "make_pipeline"))
        steps = "".join(f"{_wrapped(_name(c), [], c.arguments, _INDENT)},\n" for c in calls)
        model = f"model = make_pipeline(\n{steps})"
        weight_argument = f"{calls[-1].name.lower()}__sample_weight"
    weights = f", {weight_argument}=rows.sample_weight" if "weight" in reading else ""
    forecast = curve.gauge.phrase(curve.between_sizes.error_at(n))
    return "\n".join(
        [
            "import curvecast as cc",
            *(f"from {module} import {name}" for module, name in sorted(imports)),
            "",
            _wrapped("rows = cc.read", [path], reading),
            "",
            f"# Set for {n:,} labelled rows, where the forecast is {forecast}.",
            model,
            f"model.fit(rows.X, rows.y{weights})",
        ]
    )


def _calls(curve: Curve, n: int) -> list[Call]:
    assert curve.recipe
    return curve.recipe.calls(n, curve.lam_at(n))


def _name(call: Call) -> str:
    return _OWN_PREFIXES.get(call.module, "") + call.name


def _arguments(values: list[Any], keywords: Mapping[str, Any]) -> list[str]:
    named = (f"{name}={_literal(value)}" for name, value in keywords.items())
    return [*map(_literal, values), *named]


def _written(start: str, values: list[Any], keywords: Mapping[str, Any]) -> str:
    return f"{start}({', '.join(_arguments(values, keywords))})"


def _wrapped(start: str, values: list[Any], keywords: Mapping[str, Any], indent: str = "") -> str:
    line = indent + _written(start, values, keywords)
    if len(line) <= _WIDTH:
        return line
    lines = (f"{indent}{_INDENT}{each},\n" for each in _arguments(values, keywords))
    return f"{indent}{start}(\n{''.join(lines)}{indent})"


def _literal(value: Any) -> str:
    if isinstance(value, str):
        # JSON's double quotes are Python's too, but it leaves some invisible characters raw.
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, Mapping):
        pairs = (f"{_literal(key)}: {_literal(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    return repr(value)
