"""Python that trains the model of a forecast. Users' words appear only as literals."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from curvecast.data.rows import Origin
from curvecast.records.calls import Call, NotPlainError
from curvecast.records.curve import CurveRecord
from curvecast.records.plan import PlanRecord
from curvecast.report.plan_facts import rounded_total

_OWN_PREFIXES = {"curvecast": "cc.", "curvecast.features": "cc.features."}
_STAND_IN_FOR_A_PIPE = "data.csv"
_WIDTH = 80
_INDENT = "    "


def training_size(curve: CurveRecord, plan: PlanRecord | None) -> int | None:
    """That of the goal, or else the nearest to the labels in hand. None if no model is known."""
    sizes = curve.between_sizes.n
    wanted = rounded_total(plan) if plan and plan.more else curve.rows
    n = int(min(max(wanted or 0, sizes[0]), sizes[-1]))
    is_known = curve.recipe and not curve.recipe.lost
    return n if is_known and math.isfinite(curve.between_sizes.error_at(n)) else None


def model_line(curve: CurveRecord, n: int) -> str:
    steps = [_literal(part, set()) for part in _parts(curve, n)]
    return steps[0] if len(steps) == 1 else f"make_pipeline({', '.join(steps)})"


def training_script(
    curve: CurveRecord, n: int, origin: Origin | None, missing_labels: tuple[Any, ...]
) -> str:
    """Without a file to read, it trains on the X and y that the forecast was given."""
    assert curve.recipe
    imports: set[tuple[str, str]] = set()
    parts = _parts(curve, n)
    weight_argument = "sample_weight"
    if len(parts) == 1:
        model = _wrapped("model = ", parts[0], imports)
    else:
        imports.add(("sklearn.pipeline", "make_pipeline"))
        steps = "".join(f"{_wrapped(_INDENT, part, imports)},\n" for part in parts)
        model = f"model = make_pipeline(\n{steps})"
        last = parts[-1].name if isinstance(parts[-1], Call) else type(parts[-1]).__name__
        weight_argument = f"{last.lower()}__sample_weight"
    reading = []
    rows = ""
    if origin:
        path = _STAND_IN_FOR_A_PIPE if origin.path == "-" else origin.path
        read = Call("curvecast", "read", {"path": path, **origin.arguments})
        reading = [_wrapped("rows = ", read, imports).replace("path=", "", 1), ""]
        rows = "rows."
    chosen = ""
    if missing_labels:
        imports.add(("numpy", "isin"))
        reading += [f"labelled = ~isin({rows}y, {_literal(list(missing_labels), imports)})", ""]
        chosen = "[labelled]"
    arguments = [f"{rows}X{chosen}", f"{rows}y{chosen}"]
    if curve.recipe.has_weights:
        arguments.append(f"{weight_argument}={rows}sample_weight{chosen}")
    forecast = curve.judge.phrase(curve.between_sizes.error_at(n))
    return "\n".join(
        [
            "import curvecast as cc",
            *(f"from {module} import {name}" for module, name in sorted(imports)),
            "",
            *reading,
            f"# Set for {n:,} labelled rows, where the forecast is {forecast}.",
            model,
            f"model.fit({', '.join(arguments)})",
        ]
    )


def _parts(curve: CurveRecord, n: int) -> list[Any]:
    assert curve.recipe
    return curve.recipe.parts(n, curve.lam_at(n), curve.between_sizes.threshold_at(n))


def _wrapped(start: str, part: Any, imports: set[tuple[str, str]]) -> str:
    """On one line if it fits, and otherwise with a line for each argument."""
    line = start + _literal(part, imports)
    if len(line) <= _WIDTH or not isinstance(part, Call):
        return line
    indent = start if start.isspace() else ""
    lines = (f"{indent}{_INDENT}{each},\n" for each in _arguments(part, imports))
    return f"{start}{_name(part, imports)}(\n{''.join(lines)}{indent})"


def _name(call: Call, imports: set[tuple[str, str]]) -> str:
    if call.module not in _OWN_PREFIXES:
        imports.add((call.module, call.name))
    return _OWN_PREFIXES.get(call.module, "") + call.name


def _arguments(call: Call, imports: set[tuple[str, str]]) -> list[str]:
    return [f"{name}={_literal(value, imports)}" for name, value in call.arguments.items()]


def _literal(value: Any, imports: set[tuple[str, str]]) -> str:
    """It adds what the code needs to `imports`."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        with suppress(NotPlainError):
            value = Call.of(value)
    if isinstance(value, Call):
        return f"{_name(value, imports)}({', '.join(_arguments(value, imports))})"
    if isinstance(value, str):
        # JSON's double quotes are Python's too, but it leaves some invisible characters raw.
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, list | tuple):
        items = ", ".join(_literal(item, imports) for item in value)
        return f"({items})" if isinstance(value, tuple) and len(value) > 1 else f"[{items}]"
    if isinstance(value, Mapping):
        pairs = (f"{_literal(k, imports)}: {_literal(item, imports)}" for k, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    return repr(value)
